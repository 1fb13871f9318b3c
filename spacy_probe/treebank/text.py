"""Plain text as sentences, and telling it from CoNLL-U."""

import re
from collections.abc import Iterable
from dataclasses import replace
from importlib.util import find_spec
from itertools import pairwise

import spacy
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span

from ..common.files import StrPath
from ..common.words import visible
from ..errors import ProbeError
from .reader import Treebank, parse_sources
from .sentence import Sentence
from .sources import CONLL_SUFFIXES, Source, read_sources, suffix

_CONLL_LINE = re.compile(r"\d+(\t[^\t]*){4}|# ?sent_id ?=|1 .* _ +_")


def split_sentences(doc: Doc) -> list[Span]:
    """Split at sentence-final punctuation. Blank tokens have no say, and join the words before."""
    shown = visible([token.text for token in doc])
    (is_start,) = Sentencizer().predict([Doc(doc.vocab, [doc[i].text for i in shown])])
    starts = [position for position, start in zip(shown, is_start, strict=True) if start][1:]
    return [doc[start:end] for start, end in pairwise([0, *starts, len(doc)]) if start < end]


def span_sentence(span: Span, number: int) -> Sentence:
    """The span without its whitespace tokens, which CoNLL-U has no place for."""
    tokens = [token for token in span if not token.is_space]
    spaces = [bool(t.whitespace_) or t.i == span.end - 1 or t.nbor().is_space for t in tokens]
    return Sentence.from_words([" ".join(token.text.split()) for token in tokens], spaces, number)


def text_sentences(lines: Iterable[str], lang: str, source: str = "text") -> list[Sentence]:
    """Tokenize with spaCy's rules for the language. No sentence runs over a line end."""
    try:
        has_rules = lang.isidentifier() and find_spec(f"spacy.lang.{lang}")
        nlp = spacy.blank(lang if has_rules else "xx")
    except ImportError as error:
        raise ProbeError(f"Cannot tokenize {lang!r} text: {error}") from None
    sentences: list[Sentence] = []
    for number, line in enumerate(lines, start=1):
        for span in split_sentences(nlp.tokenizer(line.strip())):
            sentence = span_sentence(span, len(sentences) + 1)
            sentences.append(replace(sentence, source=source, line=number))
    return sentences


def read_conllu_or_text(path: StrPath, lang: str | None) -> Treebank:
    """CoNLL-U by its extension or by its lines, and anything else as plain text."""
    sources = read_sources(path)
    if any(map(_is_conll, sources)):
        return parse_sources(path, sources, allow_cycles=True)
    lines = [line for source in sources for line in source.lines]
    return Treebank.of(text_sentences(lines, lang or "xx", str(path)), path, sources)


def _is_conll(source: Source) -> bool:
    return suffix(source.name) in CONLL_SUFFIXES or any(map(_CONLL_LINE.match, source.lines))
