"""A sentence cut only where the model's own pieces are.

Probes need a state for each word, so they give GPT-2 `ca`, `n` and `'t`. No text that it was
trained on reads so. A probability means something only for the pieces `can` and `'t`.
"""

from itertools import accumulate, pairwise
from typing import NamedTuple

from ..common.words import Text, is_blank
from .vocabulary import Vocabulary


class Written(NamedTuple):
    text: Text  # the same characters, in units that are whole pieces
    units: list[int | None]  # each word's unit; None if it is blank, or no piece starts in it


def as_written(text: Text, vocabulary: Vocabulary) -> Written:
    """A piece that spans two words goes to the first."""
    forms: list[str] = []
    spaces: list[bool] = []
    units: list[int | None] = [None] * len(text)
    for run in _unspaced_runs(text):
        parts = [text[word] for word in run]
        if len(parts) > 1 and vocabulary.spacing == "natural":
            parts = _recut(parts, vocabulary, opens=not forms)
        for word, part in zip(run, parts, strict=True):
            if part:
                units[word] = len(forms)
                forms.append(part)
                spaces.append(False)
        spaces[-1] = True
    return Written(Text(tuple(forms), tuple(spaces)), units)


def _unspaced_runs(text: Text) -> list[list[int]]:
    """The visible words, grouped from one space to the next."""
    runs: list[list[int]] = [[]]
    for position, (word, space) in enumerate(zip(text, text.spaces, strict=True)):
        if not is_blank(word):
            runs[-1].append(position)
        if space or (is_blank(word) and any(map(str.isspace, word))):
            runs.append([])
    return [run for run in runs if run]


def _recut(words: list[str], vocabulary: Vocabulary, opens: bool) -> list[str]:
    """Each word starts at its first character where a cut changes no piece, or else is empty."""
    written, before = "".join(words), () if opens else ("a",)

    def pieces(*parts: str) -> list[int]:
        text = Text((*before, *parts), (True,) * len(before) + (False,) * len(parts))
        return [piece for own in vocabulary.by_word(text) for piece in own]

    whole = pieces(written)
    if pieces(*words) == whole:
        return words
    starts = [len(written)]  # from the last word back
    for first, end in reversed([*pairwise(accumulate(map(len, words)))]):
        harmless = (at for at in range(first, end) if pieces(written[:at], written[at:]) == whole)
        starts.append(next(harmless, starts[-1]))
    parts = [written[start:end] for start, end in pairwise([0, *reversed(starts)])]
    is_faithful = pieces(*filter(None, parts)) == whole
    return parts if is_faithful else [written, *[""] * (len(words) - 1)]
