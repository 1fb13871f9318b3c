"""Between CoNLL-U sentences and Docs."""

from collections.abc import Iterable, Iterator

import numpy as np
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..common.files import StrPath, write_file
from ..errors import ProbeError, require_choice
from ..treebank import Sentence, read_treebank, to_conllu, with_induced_heads
from ..treebank.sentence import Row
from ..treebank.text import span_sentence
from .extensions import register_extensions
from .storage import (
    GOLD,
    PROBES,
    Record,
    StoredTree,
    offsets,
    probe_names,
    set_parse,
    store,
    stored_tree,
    stored_trees,
)

register_extensions()


def read_conllu(path: StrPath, vocab: Vocab) -> Iterator[Doc]:
    """One Doc per sentence, with a token per syntactic word. The whole file is checked first."""
    return (sentence_doc(sentence, vocab) for sentence in read_treebank(path).sentences)


def sentence_doc(sentence: Sentence, vocab: Vocab) -> Doc:
    rows, heads = sentence.word_rows, sentence.heads
    doc = Doc(
        vocab,
        words=sentence.words,
        spaces=sentence.spaces,
        lemmas=[_value(row.lemma) for row in rows],
        pos=[row.upos if row.upos in UNIVERSAL_TAGS else "" for row in rows],
        tags=[_value(row.xpos) for row in rows],
        morphs=[row.feats if _is_ud_features(row.feats) else "" for row in rows],
        sent_starts=[row is rows[0] for row in rows],
    )
    extras: list[Record] = [{"dep": None if heads is None else dep} for dep in sentence.relations]
    extras[0] |= {
        "comments": list(sentence.comments),
        "rows": ["\t".join(r) for r in sentence.rows],
    }
    store(doc[:], GOLD, "gold", heads, extras)
    if heads is not None:
        set_parse(doc, offsets(heads), sentence.relations)
    return doc


def _value(cell: str) -> str:
    return "" if cell == "_" else cell


def _is_ud_features(cell: str) -> bool:
    return all(feature.count("=") == 1 for feature in cell.split("|"))


def source_sentence(span: Span, number: int) -> Sentence:
    """The CoNLL-U that a span was read from; failing that, its words without whitespace."""
    tree = stored_tree(span[0], GOLD)
    if not (tree and tree.is_whole and (tree.span.start, tree.span.end) == (span.start, span.end)):
        return span_sentence(span, number)
    rows = tuple(Row(*line.split("\t")) for line in tree.records[0]["rows"])
    return Sentence(rows, tuple(tree.records[0]["comments"]), number)


def heads_without_spaces(tree: StoredTree) -> np.ndarray:
    """The tree's heads, renumbered for its sentence without whitespace tokens."""
    kept = np.array([not token.is_space for token in tree.span])
    return np.r_[0, np.cumsum(kept)][np.asarray(tree.heads())[kept]]


def write_conllu(docs: Iterable[Doc], path: StrPath, heads: str | None = None) -> None:
    """`heads` is "gold" or a probe's name. By default it is the latest probe, or else gold."""
    sentences: list[Sentence] = []
    for doc in docs:
        names = ["gold", *probe_names(doc)]
        name = heads or names[-1]
        trees = list(stored_trees(doc, GOLD if name == "gold" else PROBES, name))
        if sum(len(tree.span) for tree in trees if tree.is_whole) < len(doc):
            require_choice("heads", name, names)
            raise ProbeError(
                f"The Doc {doc.text[:40]!r} has no whole {name} tree: it was never given one, or"
                " was retokenised or cut since."
            )
        for tree in trees:
            sentence = source_sentence(tree.span, len(sentences) + 1)
            if name != "gold":
                all_kept = len(sentence.words) == len(tree.span)
                induced = tree.heads() if all_kept else heads_without_spaces(tree)
                sentence = with_induced_heads(sentence, np.asarray(induced))
            if sentence.words:
                sentences.append(sentence)
    write_file(path, to_conllu(sentences))
