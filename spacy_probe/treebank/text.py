"""Plain text as sentences."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from unicodedata import normalize

from spacy.tokens import Span

from ..common.words import is_blank
from ..errors import require_choice
from .lines import LINE_MODES, passage_starts
from .sentence import Sentence
from .splitting import split_sentences
from .tokenizing import WORD_MODES, tokenize

_BLOCK = 100_000  # characters that are split at a time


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
        block: list[str] = []
        size, wanted, lines_done = 0, _BLOCK, 0
        for line in chain(lines, [None]):
            if line is not None:
                block.append(line)
                size += len(line) + 1
            is_whole = line is None or (size >= _BLOCK and not line.strip())
            if not is_whole and size < 2 * wanted:
                continue
            found = list(self._split("\n".join(block)))
            # A paragraph that goes on is cut where a sentence and a line start together.
            cuts = [(index, at) for index, (_, at, opens) in enumerate(found) if opens]
            taken, used = (len(found), len(block)) if is_whole else cuts[-1] if cuts else (0, 0)
            for number, (span, at, _) in enumerate(found[:taken], start=first):
                place = {"source": source, "line": lines_done + at + 1}
                yield Sentence.from_words(*self._words(span), number, **place)
            first, lines_done, block = first + taken, lines_done + used, block[used:]
            size = sum(len(kept) + 1 for kept in block)
            wanted = max(_BLOCK, size)

    def _split(self, text: str) -> Iterator[tuple[Span, int, bool]]:
        """Each sentence, the line that it starts in (from 0), and whether it opens that line."""
        starts = [line.start for line in passage_starts(text, self.lines)]
        line = counted = 0
        for start, end in zip(starts, [*starts[1:], len(text)], strict=False):
            doc = tokenize(text[start:end].rstrip(), self.lang)
            for span in split_sentences(
                doc, self.lang, "whole" if self.lines == "whole" else "join"
            ):
                at = start + span.start_char
                if not is_blank(text[at : start + span.end_char]):
                    line, counted = line + text.count("\n", counted, at), at
                    yield span, line, not text[text.rfind("\n", 0, at) + 1 : at].strip()

    def _words(self, span: Span) -> tuple[list[str], list[bool]]:
        if self.words == "auto":
            return span_words(span)
        words = span.text.split()
        return words, [True] * len(words)
