"""What `parse` and `fit` read: CoNLL-U or plain text, told from each other and from tables."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import takewhile

from ..common.files import StrPath
from ..errors import ProbeError
from .languages import ANY_LANGUAGE, file_language, has_tokenizer, language_code, shared_language
from .reader import Treebank, conll_sentences, read_treebank, refuse_empty, unmasked
from .sentence import Sentence
from .sources import CONLL_SUFFIXES, Source, input_files, read_sources, suffix
from .text import TextRules
from .unspaced import LETTERS

_CONLL_COMMENT = re.compile(r"# ?(sent_id|global\.columns) ?=")
_CONLL_ROW = re.compile(r"\d+([-.]\d+)?(\s.*\s_(\s|$)|(?=.*[^\W\d])(\t[^\t]*){9}$)")
_TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl")
# In prose, a comma with no space after it stands in a number, or in a script without spaces.
_DELIMITER = re.compile(rf'\t|(?<![\d{LETTERS}])[,;](?="?\w)|(?<=\d)[,;](?="?[^\W\d{LETTERS}])')
_ROWS_TO_TELL = 50


def read_each(
    path: StrPath,
    lang: str | None = None,
    lines: str = "auto",
    words: str = "auto",
    *,
    gold: bool = False,
) -> list[Treebank]:
    """A treebank for each file of a folder, with the file's own language; or for the one file.

    With `gold`, the files are CoNLL-U whose heads form no cycle.
    """
    files = [path] if str(path) == "-" else input_files(path)
    if gold:
        return [read_treebank(file, lang) for file in files]
    return [Input(file, lang, lines, words).treebank() for file in files]


class Input:
    """A file, a folder or `-`. It is CoNLL-U by its extension or by its lines, else plain text."""

    def __init__(
        self, path: StrPath, lang: str | None = None, lines: str = "auto", words: str = "auto"
    ) -> None:
        self.path, self.sources = path, read_sources(path)
        self.is_conll = any(map(_is_conll, self.sources))
        self._rules = [
            TextRules(language_code(lang) if lang else self._language(source), lines, words)
            for source in self.sources
        ]
        self.lang = shared_language(rules.lang for rules in self._rules)
        for source in () if self.is_conll else filter(_is_table, self.sources):
            raise ProbeError(
                f"{source.name} is a table, not CoNLL-U or plain text. Save its sentences in a"
                " .txt file, one on each line, or give the table to `spacy probe stimuli` or"
                " `spacy probe pairs`."
            )

    def sentences(self) -> Iterator[Sentence]:
        """One at a time, so that the input may be of any size."""
        if self.is_conll:
            yield from unmasked(conll_sentences(self.sources, allow_cycles=True))
            return
        done = 0
        for source, rules in zip(self.sources, self._rules, strict=True):
            for sentence in rules.sentences(source.lines, source.name, done + 1):
                done = sentence.number
                yield sentence
        if not done:
            refuse_empty(self.sources[0])

    def check(self) -> None:
        """Raise now what `sentences` would raise hours into a run. A pipe cannot be read twice."""
        if all(source.can_reread for source in self.sources):
            lines = (line for source in self.sources for line in source.lines)
            deque(self.sentences() if self.is_conll else lines, maxlen=0)

    def treebank(self) -> Treebank:
        return Treebank.of(list(self.sentences()), self.path, self.sources, self.lang)

    def _language(self, source: Source) -> str:
        """For text only spaCy's languages count, so that `my_notes.txt` is not Burmese."""
        code = file_language(source.name)
        return code if self.is_conll or has_tokenizer(code) else ANY_LANGUAGE


def _is_conll(source: Source) -> bool:
    """By its extension, by the comments that open it, or because most of its lines are rows."""
    if (kind := suffix(source.name)) in (*CONLL_SUFFIXES, *_TABLE_SUFFIXES):
        return kind in CONLL_SUFFIXES
    lines = _filled_lines(source)
    if any(map(_CONLL_COMMENT.match, takewhile(lambda line: line[0] == "#", lines))):
        return True
    are_rows = [bool(_CONLL_ROW.match(line)) for line in lines if line[0] != "#"]
    return 2 * sum(are_rows) > len(are_rows)


def _is_table(source: Source) -> bool:
    """By its extension, or by rows that all have the same number of fields."""
    if suffix(source.name) in _TABLE_SUFFIXES:
        return True
    rows = _filled_lines(source)[:_ROWS_TO_TELL]
    if len(rows) < 2 or not (delimiter := _DELIMITER.search(rows[0])):
        return False
    try:
        widths = {len(row) for row in csv.reader(rows, delimiter=delimiter[0])}
    except csv.Error:  # a field longer than any table's
        return False
    return len(widths) == 1 and widths != {1}


def _filled_lines(source: Source) -> list[str]:
    return list(filter(None, map(str.strip, source.opening())))
