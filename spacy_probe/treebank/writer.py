"""Writing CoNLL-U, with comments that say where an induced tree came from; and reading those."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..common.escaping import printable
from ..common.parse import Parse
from ..common.supervision import Level, Supervision
from .sentence import Row, Sentence

_OURS = "spacy_probe_"
_LEVEL, _TEXT = f"{_OURS}supervision", f"{_OURS}supervision_text"
_PREDICTED, _UNCHECKED = f"{_OURS}predicted", f"{_OURS}unchecked"
_CONFIDENCE, _HEAD_CONFIDENCE = f"{_OURS}confidence", "HeadConfidence="
SEEN_IN_FIT = f"# {_OURS}seen = the probe was fitted to this sentence's gold tree"
# All that version 0.2 said of a tree's supervision, in files and in Docs.
FITTED_TO_GOLD = Supervision(Level.FITTED, "The probe's weights were fitted to gold trees.")
_RELEASED = {
    f"# {_OURS}reads_gold = the decoder was given the gold root": Supervision(
        Level.ORACLE, "The decoder was given the gold root of every sentence."
    ),
    f"# {_OURS}reads_gold = the probe was fitted to gold trees": FITTED_TO_GOLD,
}


def to_conllu(sentences: Iterable[Sentence]) -> str:
    return "".join(
        "\n".join([*sentence.comments, *map("\t".join, sentence.rows), "\n"])
        for sentence in sentences
    )


def with_parse(
    sentence: Sentence,
    parse: Parse,
    supervision: Supervision | None,
    *,
    seen: bool = False,
    confidence: np.ndarray | None = None,
) -> Sentence:
    """The sentence under a predicted tree, as valid CoNLL-U that says where the tree came from.

    `seen`: the probe was fitted to this sentence's gold tree. `confidence` is (words,), the
    probability of each head. The old tree's enhanced graph goes, and its empty nodes with it.
    """
    heads = parse.heads.tolist()
    relations = parse.relations or ["dep" if head else "root" for head in heads]
    tags = parse.upos or ["X" if row.upos == "_" else row.upos for row in sentence.word_rows]
    sure = [None] * len(heads) if confidence is None else confidence.tolist()
    predictions = zip(map(str, heads), relations, tags, sure, strict=True)
    rows = []
    for row in sentence.rows:
        if row.is_word:
            head, relation, tag, probability = next(predictions)
            misc = _with_confidence(row.misc, probability)
            rows.append(Row._make((*row[:3], tag, *row[4:6], head, relation, "_", misc)))
        elif "-" in row.id:
            rows.append(row._replace(head="_", deprel="_", deps="_"))

    given = {"HEAD": heads, "DEPREL": parse.relations, "UPOS": parse.upos}
    marks = {
        _LEVEL: supervision and supervision.level,
        _TEXT: supervision and printable(supervision.text),
        _PREDICTED: " ".join(column for column, values in given.items() if values is not None),
        _CONFIDENCE: None if confidence is None else f"{confidence.mean():.3f}",
        _UNCHECKED: _digest(rows),
    }
    comments = [
        *_users_comments(sentence),
        *(f"# {key} = {value}" for key, value in marks.items() if value),
        *[SEEN_IN_FIT] * seen,
    ]
    return replace(sentence, rows=tuple(rows), comments=tuple(comments))


def stated_supervision(sentence: Sentence) -> Supervision | None:
    """What our comments say, if there are any."""
    if (level := sentence.comment(_LEVEL) or "") in [*Level]:
        return Supervision(Level(level), sentence.comment(_TEXT) or "")
    return next((said for mark, said in _RELEASED.items() if mark in sentence.comments), None)


def stated_parse(sentence: Sentence) -> Parse:
    """The predictions in a sentence that has heads.

    Our own output says which columns were predicted, since it passes the input's UPOS on. In any
    other, each column that is filled counts.
    """
    rows = sentence.word_rows
    filled = {"DEPREL": {row.deprel for row in rows}, "UPOS": {row.upos for row in rows}}
    predicted = [column for column, values in filled.items() if values != {"_"}]
    if stated := sentence.comment(_PREDICTED):
        predicted = stated.split()
    elif any(mark in sentence.comments for mark in _RELEASED):
        predicted = []
    return Parse(
        np.asarray(sentence.heads),
        relations=[row.deprel for row in rows] if "DEPREL" in predicted else None,
        upos=[row.upos for row in rows] if "UPOS" in predicted else None,
    )


def is_uncorrected(sentence: Sentence) -> bool:
    """Whether it is our output, and nobody has changed a head, a relation or a word class since."""
    return sentence.comment(_UNCHECKED) == _digest(sentence.rows)


def is_finished(sentence: Sentence) -> bool:
    """Whether every word has a head, and the tree is somebody's own or was corrected."""
    return sentence.heads is not None and not is_uncorrected(sentence)


def _digest(rows: Sequence[Row]) -> str:
    tree = " ".join([f"{row.head} {row.deprel} {row.upos}" for row in rows if row.is_word])
    return f"{zlib.crc32(tree.encode(errors='replace')):08x}"


def _users_comments(sentence: Sentence) -> list[str]:
    """With the two that UD requires, where they are missing."""
    comments = [line for line in sentence.comments if not line.startswith(f"# {_OURS}")]
    if not sentence.comment("sent_id"):
        comments.append(f"# sent_id = {sentence.id}")
    if not sentence.comment("text"):
        comments.append(f"# text = {sentence.text}")
    return comments


def _with_confidence(misc: str, probability: float | None) -> str:
    """An earlier parse's figure goes in any case."""
    if probability is None and _HEAD_CONFIDENCE not in misc:
        return misc
    kept = [
        part for part in misc.split("|") if part != "_" and not part.startswith(_HEAD_CONFIDENCE)
    ]
    new = [] if probability is None else [f"{_HEAD_CONFIDENCE}{probability:.3f}"]
    return "|".join([*new, *kept]) or "_"
