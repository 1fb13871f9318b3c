"""Writing CoNLL-U."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from conllu import Token, TokenList

from ..common.escaping import printable
from ..common.parse import Parse
from ..common.supervision import Level, Supervision
from .sentence import Sentence

READS_GOLD = "# spacy_probe_reads_gold = the decoder was given the gold root"
FITTED_TO_GOLD = "# spacy_probe_reads_gold = the probe was fitted to gold trees"
_OURS = "spacy_probe_"
_LEVEL, _TEXT = f"{_OURS}supervision", f"{_OURS}supervision_text"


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


def with_parse(sentence: Sentence, parse: Parse, supervision: Supervision) -> Sentence:
    """The sentence under an induced tree, with comments that say what supervision went into it."""
    relations = parse.relations or ["dep" if head else "root" for head in parse.heads]
    parsed = sentence.with_tree(parse.heads, relations).without_empty_nodes()
    tags = iter(parse.upos or ())
    rows = (row._replace(upos=next(tags, row.upos)) if row.is_word else row for row in parsed.rows)
    kept = [comment for comment in sentence.comments if not comment.startswith(f"# {_OURS}")]
    marks = (f"# {_LEVEL} = {supervision.level}", f"# {_TEXT} = {printable(supervision.text)}")
    return replace(parsed, rows=tuple(rows), comments=(*kept, *marks))


def stated_supervision(sentence: Sentence) -> Supervision | None:
    """What `with_parse` wrote, if it did."""
    level = sentence.comment(_LEVEL)
    return Supervision(Level(level), sentence.comment(_TEXT) or "") if level in [*Level] else None
