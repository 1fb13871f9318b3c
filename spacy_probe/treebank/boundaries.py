"""Sentence boundaries in one passage of running text.

sentencex knows each language's stops and abbreviations. But it ends no sentence between paired
marks, so one long quotation or stray quote would swallow a paragraph. It therefore reads the text
without them, and each mark then joins the sentence that it opens or closes.
"""

import re
from collections.abc import Iterator
from unicodedata import category

import sentencex

from .abbreviations import is_abbreviation

# Every substitution keeps the text's length, and so its offsets.
_SPACE = re.compile(r"\s")
_APOSTROPHE = re.compile(r"(?<=[^\W_])['’`](?=[a-zà-ÿа-я])")
_PAIRED = re.compile("[\"'`“”„‟‘’‚‛«»‹›()\\[\\]<>（）「」『』《》〈〉【】]")
# sentencex takes these English words for abbreviations, even before a capital.
_WHOLE_WORD = re.compile(r"\b([Mm]ay|[Nn]o|[Ff]ed|OK|ok|me|art|ill|miss)(?=\. +[A-Z])")
_BULLET = re.compile("[•◦▪▫‣⁃●○■□]")  # sentencex ends no sentence inside an item of a list
_ASIDE = re.compile(r"[(\[（《][^()\[\]（）《》]{1,100}[)\]）》]")
_IDEOGRAPHIC_STOP = re.compile("[。！？]+ *")  # sentencex passes over one that a digit follows
_TWO_WORDS = 40  # characters
_NEVER_FIRST = ".!?,;:。！？，、；："
_QUOTATIVES = "とっ"  # 「はい。」と言った is one sentence, as is "Yes!" she said


def sentence_starts(passage: str, lang: str) -> Iterator[int]:
    """The offsets at which the second and later sentences start."""
    passage = _SPACE.sub(" ", passage)
    bare = _PAIRED.sub(" ", _APOSTROPHE.sub("a", passage))
    bare = _WHOLE_WORD.sub(lambda word: "z" * len(word[0]), bare)
    bare = _BULLET.sub("Z", bare)
    first_words = {match.end() for match in _IDEOGRAPHIC_STOP.finditer(bare)}
    for found in sentencex.get_sentence_boundaries(lang, bare):
        first_words.add(found["end_index"] - len(found["text"].lstrip()))
    in_asides = {i for aside in _ASIDE.finditer(passage) for i in range(*aside.span())}

    for word in sorted(first_words - {len(passage)}):
        gap = word  # where the spaces and marks before the word begin
        while gap and bare[gap - 1] == " ":
            gap -= 1
        start = next((i for i in range(gap, word) if _opens(passage, i)), word)
        follows_quotation = bool(passage[gap:start].strip())
        goes_on = passage[start].islower() or passage[start] in _QUOTATIVES
        is_inside = gap - 1 in in_asides and word in in_asides and not follows_quotation
        if not gap or is_inside or bare[word] in _NEVER_FIRST or follows_quotation and goes_on:
            continue
        before = bare[max(gap - _TWO_WORDS, 0) : gap].rpartition(" ")[2]
        after = passage[word : word + _TWO_WORDS].split()
        if passage[gap:word].strip() or not is_abbreviation(before, after, lang):
            yield start


def _opens(text: str, at: int) -> bool:
    """Whether the mark opens. Most quotes open in one language and close in another."""
    mark, after_space, before_space = text[at], text[at - 1] == " ", text[at + 1] == " "
    if mark == " " or category(mark) == "Pe":
        return False
    if category(mark) == "Ps" or (mark == "«" and after_space):
        return True
    return not before_space and (after_space or category(mark) == "Pi")
