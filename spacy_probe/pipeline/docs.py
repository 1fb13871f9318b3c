"""Between CoNLL-U sentences and Docs."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from ..common.files import StrPath, write_file
from ..errors import ProbeError
from ..treebank import Sentence, Treebank, read_treebank, to_conllu, with_parse
from ..treebank.languages import shared_language
from ..treebank.sentence import Row
from ..treebank.text import span_words
from .extensions import register_extensions
from .filling import has_own_parse
from .storage import GOLD, Record, offsets, probe_names, set_parse, store, stored_tree, stored_trees
from .trees import PARSER, Tree, default_name, find_trees, require_name, words_of


def read_conllu(path: StrPath, vocab: Vocab, *, bare: bool = False) -> Iterator[Doc]:
    """One Doc per sentence, with a token per syntactic word. The whole file is checked first.

    A `bare` Doc has its gold under `._` only, so that a trained pipeline starts from the words.
    """
    return (sentence_doc(sentence, vocab, bare) for sentence in read_treebank(path).sentences)


def sentence_doc(sentence: Sentence, vocab: Vocab, bare: bool = False) -> Doc:
    register_extensions()
    rows, heads = sentence.word_rows, sentence.heads
    tags: dict[str, Any] = {
        "lemmas": [_value(row.lemma) for row in rows],
        "pos": [row.upos if row.upos in UNIVERSAL_TAGS else "" for row in rows],
        "tags": [_value(row.xpos) for row in rows],
        "morphs": [row.feats if _is_ud_features(row.feats) else "" for row in rows],
    }
    doc = Doc(
        vocab,
        words=sentence.words,
        spaces=sentence.spaces,
        sent_starts=[row is rows[0] for row in rows],
        **({} if bare else tags),
    )
    extras: list[Record] = [
        {"dep": None if heads is None else dep, "upos": row.upos}
        for dep, row in zip(sentence.relations, rows, strict=True)
    ]
    extras[0] |= {
        "bare": bare,
        "comments": list(sentence.comments),
        "rows": ["\t".join(r) for r in sentence.rows],
    }
    store(doc[:], GOLD, "gold", heads, extras)
    if heads is not None and not bare:
        set_parse(doc, offsets(heads), sentence.relations)
    return doc


def _value(cell: str) -> str:
    return "" if cell == "_" else cell


def _is_ud_features(cell: str) -> bool:
    return all(feature.count("=") == 1 for feature in cell.split("|"))


def write_conllu(docs: Doc | Iterable[Doc], path: StrPath, heads: str | None = None) -> None:
    """`heads` is a probe's name, "parser" for a trained pipeline's `token.head`, or "gold".

    By default it is the first of these that a Doc has, and of several probes the latest.
    """
    sentences = _sentences(each_doc(docs), lambda doc: heads or default_name(doc))
    write_file(path, to_conllu(sentences))


def docs_treebank(docs: Doc | Iterable[Doc], heads: str | None = "gold") -> Treebank:
    """Docs as a treebank, with `heads` as in `write_conllu`, but that None never means gold.

    A Doc that does not come from `read_conllu` has its gold in `token.head`, as in a spaCy corpus.
    """
    given = each_doc(docs)
    sentences = _sentences(given, lambda doc: _scored_name(doc, heads))
    if not sentences:
        raise ProbeError("There are no sentences in these Docs.")
    digest = hashlib.md5(to_conllu(sentences).encode(errors="replace"), usedforsecurity=False)
    lang = shared_language(doc.lang_ or "xx" for doc in given)
    return Treebank(sentences, "<docs>", digest.hexdigest(), lang)


def each_doc(docs: Doc | Iterable[Doc]) -> list[Doc]:
    given = [docs] if isinstance(docs, Doc) else [*docs]
    for doc in given:
        if not isinstance(doc, Doc):
            raise ProbeError(f"Expected Docs, not {type(doc).__name__}.")
    return given


def _scored_name(doc: Doc, heads: str | None) -> str:
    if heads == "gold" and not find_trees(doc, "gold") and has_own_parse(doc):
        return PARSER
    return heads or [PARSER, *probe_names(doc)][-1]


def _sentences(docs: list[Doc], name_for: Callable[[Doc], str]) -> list[Sentence]:
    sentences: list[Sentence] = []
    for doc in filter(len, docs):
        name = name_for(doc)
        for tree in _whole_trees(doc, name):
            if words_of(tree.span):
                sentences.append(_with_tree(tree, name, len(sentences) + 1))
    return sentences


def _whole_trees(doc: Doc, name: str) -> list[Tree]:
    trees = find_trees(doc, name)
    if name == "gold" and not trees:  # a file without heads is written back as it was
        stored = (tree for tree in stored_trees(doc, GOLD) if tree.is_whole)
        trees = [Tree(tree.span, [], stored=tree) for tree in stored]
    if sum(len(tree.span) for tree in trees if tree.is_whole) < len(doc):
        require_name(doc, name, "heads")
        raise ProbeError(
            f"The Doc {doc.text[:40]!r} has no whole {name} tree: some word was never given a"
            " head, or the Doc was retokenised or cut since."
        )
    return trees


def span_sentence(span: Span, number: int) -> tuple[Sentence, list[Token]]:
    """The CoNLL-U that the span was read from, or else its words; and each word's token."""
    read = stored_tree(span[0], GOLD)
    if read and read.is_whole and (read.span.start, read.span.end) == (span.start, span.end):
        rows = tuple(Row(*line.split("\t")) for line in read.records[0]["rows"])
        return Sentence(rows, tuple(read.records[0]["comments"]), number), [*span]
    sentence, tokens = Sentence.from_words(*span_words(span), number), words_of(span)
    return replace(sentence, rows=tuple(map(_with_tags, sentence.rows, tokens))), tokens


def _with_tree(tree: Tree, name: str, number: int) -> Sentence:
    sentence, tokens = span_sentence(tree.span, number)
    if name == "gold":
        return sentence
    return with_parse(sentence, tree.parse(tokens), tree.supervision, seen=tree.was_seen)


def _with_tags(row: Row, token: Token) -> Row:
    """What a trained pipeline or a spaCy corpus knows of a word."""
    known = {"lemma": token.lemma_, "upos": token.pos_, "xpos": token.tag_, "feats": token.morph}
    return row._replace(**{key: " ".join(str(v).split()) or "_" for key, v in known.items()})
