"""CoNLL-U in and out. Only plain text needs spaCy."""

from .function_heads import promote_function_words
from .reader import Treebank, read_treebank
from .sentence import Sentence
from .writer import to_conllu, with_parse

__all__ = [
    "Sentence",
    "Treebank",
    "promote_function_words",
    "read_treebank",
    "to_conllu",
    "with_parse",
]
