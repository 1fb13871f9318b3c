"""Where sentences start. The component and the commands share this one splitter."""

import re
from itertools import pairwise

from spacy.tokens import Doc, Span

from ..common.words import is_blank
from ..errors import ProbeError
from .boundaries import sentence_starts
from .languages import language_code
from .lines import passage_starts
from .tokenizing import SEGMENTED
from .unspaced import UNSPACED, is_unsegmented

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")


def split_sentences(doc: Doc, lang: str = "xx", lines: str = "auto") -> list[Span]:
    """Sentences that cover the Doc. Blank tokens have no say, and join the words before them.

    `lines` says what a line end means: see `passage_starts`.
    """
    text, code = _INVISIBLE.sub(" ", doc.text), language_code(lang, strict=False)
    passages = [line.start for line in passage_starts(text, lines)]
    offsets = set(passages)
    if lines != "whole":
        for start, end in pairwise([*passages, len(text)]):
            offsets.update(start + offset for offset in sentence_starts(text[start:end], code))

    starts, is_due = [], False
    for token in doc if len(offsets) > 1 else ():
        word = token.text
        # A start inside a token, as in a URL, is no start, unless only blanks come before it.
        hidden = len(word) - len(_INVISIBLE.sub(" ", word).lstrip())
        is_due = is_due or token.idx + hidden in offsets
        if is_due and not is_blank(word):
            starts.append(token.i)
            is_due = False
    return [doc[start:end] for start, end in pairwise([0, *starts[1:], len(doc)]) if start < end]


def require_words(doc: Doc, lang: str) -> None:
    """Refuse Chinese, Japanese, Thai and the like whose words the tokenizer did not find."""
    if language_code(lang, strict=False) in SEGMENTED or not UNSPACED.search(doc.text):
        return
    for sentence in split_sentences(doc, lang):
        if is_unsegmented([token.text for token in sentence]):
            raise ProbeError(
                f"{sentence.text.strip()[:30]!r} is written without spaces, and the tokenizer for"
                f' {lang!r} cannot find its words. Name its language, as in spacy.blank("zh")'
                " (also ja and th), or put spaces between the words."
            )
