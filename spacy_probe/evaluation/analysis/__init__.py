"""Analyses of a `Run`, each a function that returns a DataFrame."""

from .breakdown import by_arc_length, by_direction, by_relation, by_sentence_length
from .changes import agreement, compare_relations
from .decoder_audit import audit
from .headline import compare, scores, significance
from .shift import examples, shift_phenomena, shift_summary, shifts, words
from .thesis import corpus_statistics, merged_relations

__all__ = [
    "agreement",
    "audit",
    "by_arc_length",
    "by_direction",
    "by_relation",
    "by_sentence_length",
    "compare",
    "compare_relations",
    "corpus_statistics",
    "examples",
    "merged_relations",
    "scores",
    "shift_phenomena",
    "shift_summary",
    "shifts",
    "significance",
    "words",
]
