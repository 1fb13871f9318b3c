"""Reading CoNLL-U and CoNLL-X, with every fault reported by file and line."""

import hashlib
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NoReturn

from conllu.exceptions import ParseException
from conllu.parser import parse_id_value

from ..common.files import StrPath
from ..errors import ProbeError, require_positive
from .languages import file_language, language_code, shared_language
from .plus import in_standard_columns
from .sentence import Row, Sentence
from .sources import Source, read_sources

_TAGS_OF_UNDERSCORES = ("PUNCT", "SYM", "X", "_")
_HEAD = re.compile("_|0|-?[1-9][0-9]*")


@dataclass(frozen=True)
class Treebank:
    sentences: list[Sentence]
    path: str
    md5: str  # the file's; for a folder, that of its files' checksums in order
    lang: str  # as given, else from the files' names, else "xx"

    @classmethod
    def of(
        cls, sentences: list[Sentence], path: StrPath, sources: Sequence[Source], lang: str
    ) -> "Treebank":
        """`sources` must have been read to their ends."""
        digests = "".join(source.md5 for source in sources)
        if len(sources) > 1:
            digests = hashlib.md5(digests.encode(), usedforsecurity=False).hexdigest()
        return cls(sentences, str(path), digests, lang)

    def sample(self, limit: int | None = None, every: int = 1) -> "Treebank":
        """Every `every`th sentence, and of those the first `limit`."""
        return replace(self, sentences=list(sampled(self.sentences, limit, every)))

    def annotated(self) -> "Treebank":
        """The sentences in which every word has a head. There may be none."""
        return replace(self, sentences=[s for s in self.sentences if s.heads is not None])

    def require_heads(self, role: str = "gold") -> "Treebank":
        for sentence in self.sentences:
            if sentence.heads is None:
                word = [row.head for row in sentence.word_rows].index("_")
                raise ProbeError(
                    f"{sentence.place(word)}: HEAD is _, so there is no {role} tree to score."
                    " `spacy probe parse` needs none."
                )
        return self


def sampled(sentences: Iterable[Sentence], limit: int | None, every: int) -> Iterator[Sentence]:
    require_positive("every", every)
    if limit is not None:
        require_positive("limit", limit)
    return islice(islice(sentences, None, None, every), limit)


def read_treebank(
    path: StrPath,
    lang: str | None = None,
    *,
    allow_cycles: bool = False,
    allow_masked: bool = False,
) -> Treebank:
    """Read a file, a `.gz`, a folder or `-`. Predictions may have cycles; gold may not.

    A treebank that is distributed without its words is of use only where no model reads it.
    """
    sources = read_sources(path)
    shared = shared_language(
        language_code(lang) if lang else file_language(s.name) for s in sources
    )
    sentences = conll_sentences(sources, allow_cycles)
    return Treebank.of(
        [*(sentences if allow_masked else unmasked(sentences))], path, sources, shared
    )


def conll_sentences(sources: Sequence[Source], allow_cycles: bool) -> Iterator[Sentence]:
    """Each sentence as soon as it is read and checked, numbered over all the sources."""
    number = 0
    for source in sources:
        for comments, rows, line in _blocks(source):
            number += 1
            sentence = Sentence(tuple(rows), tuple(comments), number, source.name, line)
            _check(sentence, allow_cycles)
            yield sentence
    if not number:
        refuse_empty(sources[0])


def refuse_empty(source: Source) -> NoReturn:
    raise ProbeError(f"{source.name}, line 1: there are no sentences in it.")


def unmasked(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Some treebanks mask one genre only. A line of real underscores is not tagged as words."""
    first_wordless, surplus = None, 0  # of wordless sentences over the others
    for sentence in sentences:
        is_wordless = "_" in sentence.words and not any(map(str.isalnum, "".join(sentence.words)))
        surplus += 1 if is_wordless else -1
        if is_wordless:
            first_wordless = first_wordless or sentence
            if any(r.form == "_" and r.upos not in _TAGS_OF_UNDERSCORES for r in sentence.rows):
                _refuse_masked(sentence)
        yield sentence
    if first_wordless and surplus > 0:
        _refuse_masked(first_wordless)


def _refuse_masked(sentence: Sentence) -> NoReturn:
    raise ProbeError(
        f"{sentence.place()}: the words are masked as _, so a model has nothing to read."
        " Restore them from the licensed text, as the treebank's README explains."
    )


def _blocks(source: Source) -> Iterator[tuple[list[str], list[Row], int]]:
    """A sentence ends where the next begins, at a comment or at word 1, blank line or not."""
    comments: list[str] = []
    rows: list[Row] = []
    first = words = 0
    for number, line in enumerate(in_standard_columns(source), start=1):
        line = line.strip(" \t")
        if not line or line.isspace():
            continue
        is_comment = line[0] == "#"
        if words and (is_comment or line.startswith(("1\t", "1-", "0."))):
            yield comments, rows, first
            comments, rows, words = [], [], 0
        if is_comment:
            comments.append(line)
            continue
        try:
            row = _row(line, words)
        except ParseException as error:
            raise ProbeError(f"{source.name}, line {number}: {error}") from None
        first = first if rows else number
        if number != first + len(rows):
            raise ProbeError(f"{source.name}, line {number - 1}: a blank line splits a sentence.")
        rows.append(row)
        words += row.id.isdigit()
    if rows and not words:
        raise ProbeError(f"{source.name}, line {first}: this sentence has no words.")
    if rows:
        yield comments, rows, first


def _row(line: str, words_before: int) -> Row:
    cells = [*map(sys.intern, line.split("\t"))]
    if " " in line:
        cells = [cell.strip(" ") or cell for cell in cells]
    if len(cells) != len(Row._fields):
        spaced = len(line.split()) >= len(Row._fields) > len(cells) and line[0].isdigit()
        hint = " It has spaces where tabs belong." if spaced else ""
        raise ParseException(f"expected 10 tab-separated columns, found {len(cells)}.{hint}")
    if "" in cells:
        name = Row._fields[cells.index("")].upper()
        raise ParseException(f"the {name} column is empty. Write _ for no value.")
    row = Row._make(cells)
    if row.id != str(words_before + 1):
        _check_other_id(row.id, words_before)
    if not _HEAD.fullmatch(row.head):
        raise ParseException(f"HEAD must be a number or _, not {row.head!r}.")
    # CoNLL-X ends in a second, projective head and relation.
    return row._replace(deps="_", misc="_") if row.deps.isdigit() else row


def _check_other_id(cell: str, words_before: int) -> None:
    """A multiword token starts at the next word, and an empty node follows the last."""
    parts, following = parse_id_value(cell), words_before + 1
    if not isinstance(parts, tuple) or parts[0] != (following if "-" in cell else words_before):
        raise ParseException(f"the ID is {cell}, where word {following} comes next.")


def _check(sentence: Sentence, allow_cycles: bool) -> None:
    size = len(sentence.words)
    for offset, row in enumerate(sentence.rows if len(sentence.rows) > size else ()):
        if "-" in row.id and int(row.id.partition("-")[2]) > size:
            place = f"{sentence.source}, line {sentence.line + offset}"
            raise ProbeError(f"{place}: the token {row.id} runs past the last word, {size}.")
    heads = [0 if row.head == "_" else int(row.head) for row in sentence.word_rows]
    for word, head in enumerate(heads):
        if not 0 <= head <= size:
            raise ProbeError(
                f"{sentence.place(word)}: HEAD {head} is out of range for {size} words."
            )
    if not allow_cycles and (word_in_cycle := _find_cycle(heads)) is not None:
        raise ProbeError(
            f"{sentence.place(word_in_cycle)}: the heads form a cycle through word"
            f" {word_in_cycle + 1}, and gold must be a tree."
        )


def _find_cycle(heads: list[int]) -> int | None:
    """The position of a word on a cycle."""
    reached_from = [0] * len(heads)
    for start in range(1, len(heads) + 1):
        word = start
        while word and not reached_from[word - 1]:
            reached_from[word - 1] = start
            word = heads[word - 1]
        if word and reached_from[word - 1] == start:
            return word - 1
    return None
