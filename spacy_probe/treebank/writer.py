"""Writing CoNLL-U."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from conllu import Token, TokenList

from .sentence import Sentence

READS_GOLD = "# spacy_probe_reads_gold = the decoder was given the gold root"


def to_conllu(sentences: Iterable[Sentence]) -> str:
    return "".join(
        "".join(f"{comment}\n" for comment in sentence.comments)
        + TokenList([Token(row._asdict()) for row in sentence.rows]).serialize()
        for sentence in sentences
    )


def with_induced_heads(sentence: Sentence, heads: np.ndarray, reads_gold: bool = False) -> Sentence:
    """Induced arcs have no labels, so every relation becomes `root` or `dep`."""
    induced = sentence.with_tree(heads, ["dep" if head else "root" for head in heads])
    comments = [comment for comment in sentence.comments if comment != READS_GOLD]
    return replace(induced, comments=(*comments, *[READS_GOLD] * reads_gold))
