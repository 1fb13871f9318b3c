"""Plain text as sentences, and telling it from CoNLL-U and from tables."""

import csv
import re
from dataclasses import replace
from itertools import islice
from unicodedata import normalize

from spacy.tokens import Span

from ..common.files import StrPath
from ..common.words import is_blank
from ..errors import ProbeError, require_choice
from .languages import ANY_LANGUAGE, file_language, has_tokenizer, language_code, tokenizer
from .lines import LINE_MODES, passage_starts
from .reader import Treebank, parse_sources
from .sentence import Sentence
from .sources import CONLL_SUFFIXES, Source, read_sources, suffix
from .splitting import require_words, split_sentences
from .unspaced import LETTERS

__all__ = [
    "read_conllu_or_text",
    "require_words",
    "span_sentence",
    "split_sentences",
    "text_sentences",
]

_CONLL_LINE = re.compile(r"\d+(\t[^\t]*){4}|# ?(sent_id|global\.columns) ?=|1 .* _ +_")
_TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl")
# In prose, a comma with no space after it stands in a number, or in a script without spaces.
_DELIMITER = re.compile(rf'\t|(?<![\d{LETTERS}])[,;](?="?\w)|(?<=\d)[,;](?="?[^\W\d{LETTERS}])')
_ROWS_TO_TELL = 50


def span_sentence(span: Span, number: int) -> Sentence:
    """The span without its whitespace tokens, which CoNLL-U has no place for."""
    tokens = [token for token in span if not token.text.isspace()]
    spaces = [bool(t.whitespace_) or t.i == span.end - 1 or t.nbor().text.isspace() for t in tokens]
    return Sentence.from_words([" ".join(token.text.split()) for token in tokens], spaces, number)


def text_sentences(
    text: str, lang: str, lines: str = "auto", source: str = "text", first: int = 1
) -> list[Sentence]:
    """Tokenize and split a text as the component does. Sentences are numbered from `first`."""
    text, tokenize = normalize("NFC", text), tokenizer(lang)
    sentences: list[Sentence] = []
    starts = passage_starts(text, lines)
    for line, end in zip(starts, [*(line.start for line in starts[1:]), len(text)], strict=False):
        doc, number = tokenize(text[line.start : end].rstrip()), line.number
        try:
            require_words(doc, lang)
        except ProbeError as error:
            raise ProbeError(f"{source}, line {number}: {error}") from None
        for span in split_sentences(doc, lang, "whole" if lines == "whole" else "join"):
            if not is_blank(span.text):
                sentence = span_sentence(span, first + len(sentences))
                sentences.append(replace(sentence, source=source, line=number))
            number += span.text.count("\n")
    return sentences


def read_conllu_or_text(path: StrPath, lang: str | None = None, lines: str = "auto") -> Treebank:
    """CoNLL-U by its extension or by its lines, and anything else but a table as plain text."""
    require_choice("lines", lines, LINE_MODES)
    sources = read_sources(path)
    if any(map(_is_conll, sources)):
        return parse_sources(path, sources, lang, allow_cycles=True)
    sentences: list[Sentence] = []
    languages = set()
    for source in sources:
        if _is_table(source):
            raise ProbeError(
                f"{source.name} is a table, not CoNLL-U or plain text. Save its sentences in a"
                " .txt file, one on each line, or give the table to `spacy probe stimuli`."
            )
        code = language_code(lang) if lang else _text_language(source)
        languages.add(code)
        text = "\n".join(source.lines)
        sentences += text_sentences(text, code, lines, source.name, len(sentences) + 1)
    shared = languages.pop() if len(languages) == 1 else ANY_LANGUAGE
    return Treebank.of(sentences, path, sources, shared)


def _text_language(source: Source) -> str:
    """Only spaCy's languages count here, so that `my_notes.txt` is not taken for Burmese."""
    code = file_language(source.name)
    return code if has_tokenizer(code) else ANY_LANGUAGE


def _is_conll(source: Source) -> bool:
    kind = suffix(source.name)
    has_rows = kind not in _TABLE_SUFFIXES and any(map(_CONLL_LINE.match, source.lines))
    return kind in CONLL_SUFFIXES or has_rows


def _is_table(source: Source) -> bool:
    """By its extension, or by rows that all have the same number of fields."""
    if suffix(source.name) in _TABLE_SUFFIXES:
        return True
    rows = list(islice(filter(None, map(str.strip, source.lines)), _ROWS_TO_TELL))
    if len(rows) < 2 or not (delimiter := _DELIMITER.search(rows[0])):
        return False
    try:
        widths = {len(row) for row in csv.reader(rows, delimiter=delimiter[0])}
    except csv.Error:  # a field longer than any table's
        return False
    return len(widths) == 1 and widths != {1}
