"""Telling a full stop that shortens a word from one that ends a sentence.

There is no list here: spaCy's tokenizers know their languages' abbreviations and ordinals, and its
stop words are those with which a sentence may start, but a name hardly does.
"""

import re
from collections.abc import Sequence
from unicodedata import category, east_asian_width

from .languages import ANY_LANGUAGE
from .tokenizing import blank

_ORDINAL = re.compile(r"\d{1,3}\.")  # a longer number is more often a year


def is_abbreviation(word: str, following: Sequence[str], lang: str) -> bool:
    """Whether the sentence goes on after `word`, as in `M. Dupont` and `19. Jahrhundert`."""
    if len(word) < 2 or not word.endswith(".") or not following:
        return False
    if following[0][0].islower():  # Croatian `1. svibnja`, Russian `т. е. явления`
        return word[-2].isdigit() or len(word) == 2 or _is_known(word, lang)
    if _is_initial(word[:-1]):
        name_goes_on = len(following) > 1 and following[1][0].isupper()  # M. Le Pen
        return name_goes_on or not _is_stop_word(following[0], lang)
    return _is_known(word, lang) and not _is_stop_word(following[0], lang)


def _is_initial(letters: str) -> bool:
    """A capital; or in a script without capitals, a letter with its vowel signs, as Tamil ரூ."""
    first, *rest = map(category, letters)
    is_whole_word = east_asian_width(letters[0]) == "W"  # as a Hangul syllable may be
    return first in ("Lu", "Lo") and not is_whole_word and all(kind[0] == "M" for kind in rest)


def _is_known(word: str, lang: str) -> bool:
    tokenizer = blank(lang).tokenizer
    if _ORDINAL.fullmatch(word):
        return len(tokenizer(word)) == 1
    return word in getattr(tokenizer, "rules", ())


def _is_stop_word(word: str, lang: str) -> bool:
    """For a text in any language they are English, as are the rules of sentencex."""
    return blank("en" if lang == ANY_LANGUAGE else lang)(word)[0].is_stop
