"""What a file of predicted trees holds: its parses, and the supervision that went into them."""

from collections.abc import Sequence

from ..common.parse import Parse
from ..common.supervision import Level, Supervision
from ..config.tuning import tuning_files
from ..treebank import Sentence
from ..treebank.writer import stated_parse, stated_supervision
from .run import UNSTATED
from .scoring.gold import are_labelled


def predicted_parses(sentences: Sequence[Sentence]) -> list[Parse]:
    """A file whose only relations are `root` and `dep` has bare trees, and its input's UPOS."""
    parses = [*map(stated_parse, sentences)]
    if are_labelled(relation for parse in parses for relation in parse.relations or ()):
        return parses
    return [Parse(parse.heads) for parse in parses]


def predicted_supervision(sentences: Sequence[Sentence]) -> Supervision:
    """The highest level that any sentence states, with each different text."""
    stated = dict.fromkeys(stated_supervision(sentence) or UNSTATED for sentence in sentences)
    level = Level.highest(one.level for one in stated)
    text = " ".join(one.text for one in stated)
    if level == Level.TUNED and (met := tuning_files([one.words for one in sentences])):
        # `parse` could not know what its output would be scored on.
        text += f" Some of this package's settings were tuned on {', '.join(sorted(met))}, which"
        text += " these sentences come from."
    return Supervision(level, text)
