"""Scripts that are written without spaces, and telling whether their words were found."""

import re
from collections.abc import Sequence

_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_KANA = "\u3041-\u30ff\uff66-\uff9f"
_THAI_LAO_BURMESE_KHMER = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"
LETTERS = _HAN + _KANA + _THAI_LAO_BURMESE_KHMER
UNSPACED = re.compile(f"[{LETTERS}]")

_LETTERS_PER_SYLLABLE = {_HAN: 1, _KANA: 2, _THAI_LAO_BURMESE_KHMER: 3}
_SPACED_LETTER = re.compile(rf"[^\W\d{LETTERS}]")
_SPACED_LETTERS_PER_SYLLABLE = 3
_CLAUSE = 3  # syllables; the words of Chinese and Japanese treebanks average under 2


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
