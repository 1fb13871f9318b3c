"""Plain text as sentences."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

from spacy.tokens import Span

from ..common.words import is_blank
from ..errors import require_choice
from .lines import LINE_MODES, passage_starts
from .sentence import Sentence
from .splitting import split_sentences
from .tokenizing import WORD_MODES, tokenize

_BLOCK = 100_000  # characters that are split at a time
# spaCy leaves a sentence's stop on its last word in scripts that it does not know, as in Georgian.
_JOINED_STOP = re.compile(r"(?<=[\u0300-\u036f\u0530-\u1fff])[.։]$")


def span_words(span: Span) -> tuple[list[str], list[bool]]:
    """The words, and whether a space follows each. CoNLL-U has no place for whitespace tokens."""
    words: list[str] = []
    spaces: list[bool] = []
    for token in span:
        if word := " ".join(token.text.split()):
            words.append(word)
            spaces.append(bool(token.whitespace_))
        elif spaces:
            spaces[-1] = True
    return words, [*spaces[:-1], True] if words else []


class _Found(NamedTuple):
    span: Span
    line: int  # the number of the one that it starts in
    opens_line: bool


def text_sentences(
    text: str, lang: str, lines: str = "auto", words: str = "auto"
) -> list[Sentence]:
    """Tokenize and split a text as the component does. See `TextRules`."""
    rules = TextRules(lang, lines, words)
    return list(rules.sentences(normalize("NFC", text).split("\n"), "text"))


@dataclass(frozen=True)
class TextRules:
    """How a text is cut into sentences and words."""

    lang: str
    lines: str = "auto"  # what a line end means: see `passage_starts`
    words: str = "auto"  # or "spaces": a word is what stands between spaces

    def __post_init__(self) -> None:
        require_choice("lines", self.lines, LINE_MODES)
        require_choice("words", self.words, WORD_MODES)

    def sentences(self, lines: Iterable[str], source: str, first: int = 1) -> Iterator[Sentence]:
        """Sentences, numbered from `first`. Only a block of the lines is held at a time."""
        for number, (span, line, _) in enumerate(self._in_blocks(lines), start=first):
            yield Sentence.from_words(*self._words(span), number, source=source, line=line)

    def _in_blocks(self, lines: Iterable[str]) -> Iterator[_Found]:
        """A block ends with a paragraph, or else where a sentence and a line start together."""
        block: list[str] = []
        size, most, first_line = 0, 2 * _BLOCK, 1
        for line in lines:
            block.append(line)
            size += len(line) + 1
            ends_passage = not line.strip() or (len(line) > _BLOCK and self.lines != "join")
            if ends_passage and size > _BLOCK:
                yield from self._split(block, first_line)
                next_line = first_line + len(block)
            elif size > most:
                found = list(self._split(block, first_line))
                next_line = max((one.line for one in found if one.opens_line), default=first_line)
                yield from (one for one in found if one.line < next_line)
            else:
                continue
            block, first_line = block[next_line - first_line :], next_line
            size = sum(len(kept) + 1 for kept in block)
            most = 2 * max(_BLOCK, size)
        yield from self._split(block, first_line)

    def _split(self, block: list[str], line: int) -> Iterator[_Found]:
        """The sentences of some lines, of which the first has the number `line`."""
        text, counted = "\n".join(block), 0
        starts = [passage.start for passage in passage_starts(text, self.lines)]
        for start, end in pairwise([*starts, len(text)]):
            for span, offset in self._of_passage(text[start:end].rstrip()):
                since_last = text[counted : start + offset]
                line, counted = line + since_last.count("\n"), start + offset
                if not all(is_blank(token.text) for token in span):
                    yield _Found(span, line, since_last.rstrip(" \t").endswith("\n"))

    def _of_passage(self, passage: str) -> Iterator[tuple[Span, int]]:
        """Each sentence and its offset. A long passage is tokenized a window at a time."""
        start, width = 0, _BLOCK
        while start < len(passage):
            doc = tokenize(passage[start : start + width], self.lang)
            spans = split_sentences(doc, self.lang, "whole" if self.lines == "whole" else "join")
            # The window's edge may cut the last sentence, and hide what ends the one before it.
            sure = len(spans) if start + width >= len(passage) else max(len(spans) - 2, 0)
            yield from ((span, start + span.start_char) for span in spans[:sure])
            start += spans[sure].start_char if sure < len(spans) else width
            width = _BLOCK if sure else 2 * width

    def _words(self, span: Span) -> tuple[list[str], list[bool]]:
        if self.words == "spaces":
            words = span.text.split()
            return words, [True] * len(words)
        words, spaces = span_words(span)
        if _JOINED_STOP.search(last := words[-1]):
            return [*words[:-1], last[:-1], last[-1]], [*spaces[:-1], False, True]
        return words, spaces
