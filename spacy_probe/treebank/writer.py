"""Writing CoNLL-U."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from conllu import Token, TokenList

from .sentence import Sentence

READS_GOLD = "# spacy_probe_reads_gold = the decoder was given the gold root"
FITTED_TO_GOLD = "# spacy_probe_reads_gold = the probe was fitted to gold trees"


def to_conllu(sentences: Iterable[Sentence]) -> str:
    return "".join(
        "".join(f"{comment}\n" for comment in sentence.comments)
        + TokenList([Token(row._asdict()) for row in sentence.rows]).serialize()
        for sentence in sentences
    )


def with_induced_heads(
    sentence: Sentence, heads: np.ndarray, given_root: bool = False, fitted_to_gold: bool = False
) -> Sentence:
    """Induced arcs have no labels, so every relation becomes `root` or `dep`."""
    relations = ["dep" if head else "root" for head in heads]
    induced = sentence.with_tree(heads, relations).without_empty_nodes()
    marks = {READS_GOLD: given_root, FITTED_TO_GOLD: fitted_to_gold}
    kept = [comment for comment in sentence.comments if comment not in marks]
    return replace(induced, comments=(*kept, *(mark for mark in marks if marks[mark])))
