"""What a file of predicted trees holds: its parses, and the supervision that went into them."""

from collections.abc import Sequence

from ..common.parse import Parse
from ..common.supervision import Level, Supervision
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
    return Supervision(level, " ".join(one.text for one in stated))
