"""Scripts that are written without spaces, and finding their words."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

_HAN = "\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_KANA = "\u3041-\u30ff\uff66-\uff9f"
_THAI_LAO_BURMESE_KHMER = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"
LETTERS = _HAN + _KANA + _THAI_LAO_BURMESE_KHMER
UNSPACED = re.compile(f"[{LETTERS}]")

_WIDE_MARKS = "、。〈〉《》「」『』【】〔〕！（），：；？"
_RUN = re.compile(f"[{LETTERS}]+")
_RUN_OR_MARK = re.compile(f"([{LETTERS}]+|[{_WIDE_MARKS}])")
_SPACE_BETWEEN = re.compile(rf"(?<=[{LETTERS}])\s+(?=[{LETTERS}{_WIDE_MARKS}])")
_LETTERS_PER_SYLLABLE = {_HAN: 1, _KANA: 2, _THAI_LAO_BURMESE_KHMER: 3}
_SPACED_LETTER = re.compile(rf"[^\W\d{LETTERS}]")
_SPACED_LETTERS_PER_SYLLABLE = 3
_CLAUSE = 3  # syllables; the words of Chinese and Japanese treebanks average under 2


def segment(line: str, tokenize: Callable[[str], Iterable[str]]) -> Iterator[str]:
    """ICU's dictionaries cut runs of unspaced letters, and `tokenize` cuts all else.

    A line whose writer set the words apart is left to `tokenize` alone. That shows in its having
    at least as many spaces between such letters as ICU would add.
    """
    from icu4py.breakers import WordBreaker

    runs = _RUN.findall(line)
    words = {run: [*WordBreaker(run, "und")] for run in runs}
    if len(_SPACE_BETWEEN.findall(line)) >= max(1, sum(len(words[run]) - 1 for run in runs)):
        yield from tokenize(line)
        return
    for part in filter(None, _RUN_OR_MARK.split(line)):
        yield from words.get(part) or tokenize(part)


def is_unsegmented(words: Sequence[str]) -> bool:
    """Whether the sentence is mostly in such a script, with "words" as long as clauses."""
    text = "".join(words)
    syllables = sum(
        len(re.findall(f"[{script}]", text)) / letters
        for script, letters in _LETTERS_PER_SYLLABLE.items()
    )
    spaced_syllables = len(_SPACED_LETTER.findall(text)) / _SPACED_LETTERS_PER_SYLLABLE
    unspaced_words = sum(bool(UNSPACED.search(word)) for word in words)
    return syllables > spaced_syllables and syllables >= _CLAUSE * unspaced_words
