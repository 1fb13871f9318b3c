"""Reading CoNLL-U and CoNLL-X, with every fault reported by file and line."""

import hashlib
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from conllu.exceptions import ParseException
from conllu.parser import parse_id_value, parse_int_value

from ..common.files import StrPath
from ..errors import ProbeError, require_positive
from .languages import ANY_LANGUAGE, file_language, language_code
from .plus import with_standard_columns
from .sentence import Row, Sentence
from .sources import Source, read_sources

_TAGS_OF_UNDERSCORES = ("PUNCT", "SYM", "X", "_")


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
        if not sentences:
            raise ProbeError(f"{sources[0].name}, line 1: there are no sentences in it.")
        digests = "".join(source.md5 for source in sources)
        if len(sources) > 1:
            digests = hashlib.md5(digests.encode(), usedforsecurity=False).hexdigest()
        return cls(sentences, str(path), digests, lang)

    def sample(self, limit: int | None = None, every: int = 1) -> "Treebank":
        """Every `every`th sentence, and of those the first `limit`."""
        require_positive("every", every)
        if limit is not None:
            require_positive("limit", limit)
        return replace(self, sentences=self.sentences[::every][:limit])

    def require_heads(self, role: str = "gold") -> "Treebank":
        for sentence in self.sentences:
            if sentence.heads is None:
                word = [row.head for row in sentence.word_rows].index("_")
                raise ProbeError(
                    f"{sentence.place(word)}: HEAD is _, so there is no {role} tree to score."
                    " `spacy probe parse` needs none."
                )
        return self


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
    return parse_sources(path, read_sources(path), lang, allow_cycles, allow_masked)


def parse_sources(
    path: StrPath,
    sources: Sequence[Source],
    lang: str | None,
    allow_cycles: bool = False,
    allow_masked: bool = False,
) -> Treebank:
    sentences: list[Sentence] = []
    for source in sources:
        for comments, rows, line in _blocks(with_standard_columns(source)):
            sentence = Sentence(tuple(rows), tuple(comments), len(sentences) + 1, source.name, line)
            _check(sentence, allow_cycles)
            sentences.append(sentence)
    if not allow_masked:
        _refuse_masked(sentences)
    languages = {language_code(lang) if lang else file_language(s.name) for s in sources}
    shared = languages.pop() if len(languages) == 1 else ANY_LANGUAGE
    return Treebank.of(sentences, path, sources, shared)


def _refuse_masked(sentences: list[Sentence]) -> None:
    """Some treebanks mask one genre only. A line of real underscores is not tagged as words."""
    wordless = [
        s for s in sentences if "_" in s.words and not any(map(str.isalnum, "".join(s.words)))
    ]
    for sentence in wordless:
        tags = (row.upos for row in sentence.word_rows if row.form == "_")
        if 2 * len(wordless) > len(sentences) or any(t not in _TAGS_OF_UNDERSCORES for t in tags):
            raise ProbeError(
                f"{sentence.place()}: the words are masked as _, so a model has nothing to read."
                " Restore them from the licensed text, as the treebank's README explains."
            )


def _blocks(source: Source) -> Iterator[tuple[list[str], list[Row], int]]:
    """A sentence ends where the next begins, at a comment or at word 1, blank line or not."""
    comments: list[str] = []
    rows: list[Row] = []
    first = words = 0
    for number, line in enumerate(source.lines, start=1):
        line = line.strip(" \t")
        if not line.strip():
            continue
        is_comment = line.startswith("#")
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
        words += row.is_word
    if rows and not words:
        raise ProbeError(f"{source.name}, line {first}: this sentence has no words.")
    if rows:
        yield comments, rows, first


def _row(line: str, words_before: int) -> Row:
    cells = [sys.intern(cell.strip(" ") or cell) for cell in line.split("\t")]
    if len(cells) != len(Row._fields):
        spaced = len(line.split()) >= len(Row._fields) > len(cells) and line[0].isdigit()
        hint = " It has spaces where tabs belong." if spaced else ""
        raise ParseException(f"expected 10 tab-separated columns, found {len(cells)}.{hint}")
    if "" in cells:
        name = Row._fields[cells.index("")].upper()
        raise ParseException(f"the {name} column is empty. Write _ for no value.")
    row = Row(*cells)
    identifier, following = parse_id_value(row.id), words_before + 1
    if isinstance(identifier, tuple):
        in_place = identifier[0] == (following if identifier[1] == "-" else words_before)
    else:
        in_place = identifier == following
    if not in_place:
        raise ParseException(f"the ID is {row.id}, where word {following} comes next.")
    try:
        parse_int_value(row.head)
    except ParseException:
        raise ParseException(f"HEAD must be a number or _, not {row.head!r}.") from None
    # CoNLL-X ends in a second, projective head and relation.
    return row._replace(deps="_", misc="_") if row.deps.isdigit() else row


def _check(sentence: Sentence, allow_cycles: bool) -> None:
    size = len(sentence.words)
    for offset, row in enumerate(sentence.rows):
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
