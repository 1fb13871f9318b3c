"""The numbers of a fit. docs/self-trained.md says how they were chosen on the dev treebanks."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Schedule:
    dimensions: int = 256  # the principal components of the states that a student sees
    rank: int = 12
    rounds: int = 10  # of decoding trees and training on them
    epochs: int = 1  # in each round, unless that makes too few steps
    least_steps: int = 30
    batch_words: int = 512
    learning_rate: float = 0.0012
    weight_decay: float = 0.1
    dropout: float = 0.2
    shared_dropout: bool = False  # whether all words of a sentence lose the same dimensions
    hidden_layer: int = 0
    temperature: float = 1.0  # divides the finished probe's arc scores, to calibrate them

    def for_words(self, words: int) -> "Schedule":
        """On little text, a student of full size would learn its teacher's mistakes by heart."""
        return replace(self, dimensions=min(self.dimensions, max(112, words // 80)))


SELF_TRAINING = Schedule()
SUPERVISED = Schedule(
    rank=32, rounds=1, epochs=6, least_steps=300, learning_rate=0.002, dropout=0.3,
    shared_dropout=True, temperature=1.5,
)  # fmt: skip
CONTINUED = replace(SUPERVISED, epochs=10, least_steps=30, learning_rate=0.0007, batch_words=256)
DECODER = {"@probe_decoders": "rooted_eisner", "final_punctuation": True}
GOLD_DECODER = {"@probe_decoders": "rooted_eisner"}
GOLD_TUNING = {"settings": 0, "files": []}


def for_gold(continued: bool, hidden_layer: int) -> Schedule:
    return CONTINUED if continued else replace(SUPERVISED, hidden_layer=hidden_layer)


def teacher_weights(causal: bool) -> tuple[dict[str, float], dict]:
    names = "de_gsd en_ewt es_gsd fa_seraji ja_gsd ko_gsd ru_gsd tr_boun zh_gsd"
    files = [f"{name}-dev-r2.9.conllu" for name in names.split()]
    return CAUSAL if causal else MASKED, {"settings": 25, "files": files}


# The weights of the teacher's terms: one set for every language and masked model.
MASKED = {
    "link": 0.45,
    "distance": 0.5,
    "punctuation_distance": 0.5,
    "likeness": 1.1,
    "likeness_to_earlier": 3.0,
    "head_common": -0.5,
    "head_receives": 0.3,
    "head_gives": 0.45,
    "head_aloof": 0.4,
    "head_unlike": -0.3,
    "function_on_verb": -0.35,
    "function_side": -1.0,
    "function_side_opens": 2.5,
    "function_side_prepositions": 2.6,
    "content_side": 0.5,
    "content_side_leans": 0.9,
    "content_side_prepositions": -1.25,
    "content_side_premodifiers": 3.75,
    "root_common": -0.45,
    "root_receives": 0.5,
    "root_gives": 1.0,
    "root_far": 0.2,
    "root_punctuated": 0.6,
    "root_unlike": 0.5,
    "root_late": 1.4,
}
# In a causal model, the attention that a word receives mostly tells its position, and every word
# leans to the left. These were chosen with GPT-2, on English alone.
CAUSAL = MASKED | {
    "link": 0.2,
    "distance": 0.1,
    "punctuation_distance": 0.9,
    "head_common": -0.7,
    "head_receives": 0.0,
    "head_gives": 0.2,
    "head_aloof": 0.3,
    "head_unlike": -0.15,
    "function_on_verb": 0.2,
    "content_side": 1.35,
    "root_common": 0.0,
    "root_receives": 0.0,
    "root_gives": 0.5,
    "root_far": 0.7,
    "root_punctuated": 0.0,
    "root_unlike": 1.1,
}
# The control's teacher, which has only distance and counts. It was tuned as the others were.
NO_MODEL = dict.fromkeys(MASKED, 0.0) | {
    "distance": -0.4,
    "punctuation_distance": 0.85,
    "head_common": -0.75,
    "function_side": -0.15,
    "function_side_opens": 0.75,
    "function_side_prepositions": 1.5,
    "content_side": 0.5,
    "content_side_prepositions": -0.95,
    "root_common": 0.25,
    "root_late": 0.75,
}
