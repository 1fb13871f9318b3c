"""The numbers of a fit. docs/self-trained.md says how they were chosen on the dev treebanks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    dimensions: int = 256  # the principal components of the states that a student sees
    rank: int = 12
    rounds: int = 8  # of decoding trees and training on them
    epochs: int = 1  # in each round, unless that makes too few steps
    least_steps: int = 60
    batch_words: int = 512
    learning_rate: float = 0.002
    weight_decay: float = 0.1
    dropout: float = 0.3


SELF_TRAINING = Schedule()
SUPERVISED = Schedule(dimensions=768, rank=32, rounds=1, epochs=10, least_steps=300, dropout=0.2)

# The weights of the teacher's terms: one set for every language and masked model.
MASKED = {
    "link": 0.35,
    "distance": 0.3,
    "punctuation_distance": 0.5,
    "likeness": 1.2,
    "likeness_to_earlier": 2.0,
    "head_common": -0.55,
    "head_receives": 0.25,
    "head_gives": 0.45,
    "head_aloof": 0.4,
    "head_unlike": -0.3,
    "function_on_verb": -0.3,
    "function_side": -0.75,
    "function_side_opens": 1.5,
    "function_side_prepositions": 1.9,
    "content_side": 0.7,
    "content_side_leans": 0.7,
    "content_side_prepositions": -1.1,
    "content_side_premodifiers": 3.0,
    "root_common": -0.4,
    "root_receives": 0.4,
    "root_gives": 1.1,
    "root_far": 0.3,
    "root_punctuated": 0.7,
    "root_unlike": 0.3,
    "root_late": 0.9,
}
# In a causal model, the attention that a word gives and receives mostly tells its position.
CAUSAL = MASKED | {}
# The control's teacher, which has only distance and counts, so that all other terms are zero.
NO_MODEL = MASKED | {"link": 0.0, "distance": -1.0}
