"""Making short sentences out of long ones, each with the part of the tree that it inherits.

The teacher is at its worst in a sentence of a few words, where every word attends to every other:
it hangs an article on the verb. In treebanks, so short a sentence is often a title with no verb.
Either way, a student learns about short clauses best from pieces of long sentences.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..common.parse import head_places
from ..common.words import Text, is_punctuation
from .corpus import Corpus

Measure = Callable[[Sequence[Text], np.ndarray], Corpus]  # from sentences and their languages

_LEAST_SOURCE = 10  # words in a sentence that is cropped
_LONGEST_PHRASE = 4
_SURE = 20.0  # the log score of an inherited arc, which no student outvotes


class Crop(NamedTuple):
    text: Text
    heads: np.ndarray  # as in CoNLL-U
    source: int  # the number of the sentence that it came from
    kept: list[int]  # its words' places in that sentence

    def scores(self) -> np.ndarray:
        """(words, words), in place of a teacher's."""
        return _SURE * np.eye(len(self.heads), dtype=np.float32)[head_places(self.heads)]


def measured_crops(
    corpus: Corpus, trees: Sequence[np.ndarray], measure: Measure, seed: int
) -> tuple[list[Corpus], list[Crop]]:
    """The corpus, followed by a second one of its crops if it gives any; and those crops."""
    short = list(crops(corpus.texts, trees, seed))
    languages = corpus.languages[[crop.source for crop in short]]
    added = [measure([crop.text for crop in short], languages)] if short else []
    return [corpus, *added], short


def crops(texts: Sequence[Text], trees: Sequence[np.ndarray], seed: int) -> Iterator[Crop]:
    """From each long sentence: its root, one or two of its short phrases, and its closing mark."""
    random = np.random.default_rng(seed)
    for number, (text, heads) in enumerate(zip(texts, trees, strict=True)):
        phrases = _short_phrases(text, heads) if len(text) >= _LEAST_SOURCE else []
        if phrases:
            chosen = random.permutation(len(phrases))[: random.integers(1, 3)]
            kept = {int(heads.argmin()), *(word for at in chosen for word in phrases[at])}
            if is_punctuation(text[-1]) and heads[-1] == heads.argmin() + 1:
                kept.add(len(text) - 1)
            yield _cropped(text, heads, sorted(kept), number)


def _short_phrases(text: Text, heads: np.ndarray) -> list[list[int]]:
    """The words of each dependent of the root that has a few words and no punctuation."""
    root, phrases = heads.argmin() + 1, dict[int, list[int]]()
    for word in np.flatnonzero(heads).tolist():
        top = word
        while heads[top] != root:
            top = heads[top] - 1
        phrases.setdefault(top, []).append(word)
    return [
        words
        for words in phrases.values()
        if 1 < len(words) <= _LONGEST_PHRASE and not any(is_punctuation(text[at]) for at in words)
    ]


def _cropped(text: Text, heads: np.ndarray, kept: list[int], source: int) -> Crop:
    words = [text[at] for at in kept]
    if text[0][0].isupper():
        words[0] = words[0][0].upper() + words[0][1:]
    spaces = [*(text.spaces[following - 1] for following in kept[1:]), False]
    new_id = {0: 0} | {at + 1: number for number, at in enumerate(kept, start=1)}
    return Crop(Text.of(words, spaces), np.array([new_id[heads[at]] for at in kept]), source, kept)
