"""Counting the words that a model cannot read, because its vocabulary lacks their characters."""

from dataclasses import dataclass

import numpy as np

from ..errors import ProbeError
from ..models import Checkpoint
from ..models.pieces import NO_WORD
from .gathering import Prepared

# Below either of these, unknown words may be one odd sentence at the start of a long text.
_LEAST_SENTENCES, _LEAST_WORDS = 2, 10


@dataclass(frozen=True)
class Unknown:
    """A word is unknown if one of its pieces is the tokenizer's token for unknown text."""

    words: int = 0
    out_of: int = 0
    sentences: int = 0  # in which most words are unknown
    example: str = ""
    model: str = ""

    @classmethod
    def among(cls, prepared: Prepared, checkpoint: Checkpoint) -> "Unknown":
        token, words, out_of, sentences, example = checkpoint.vocabulary.unknown, 0, 0, 0, ""
        for text, windows in prepared.windows.items():
            found: set[int] = set()
            for window in windows:
                if token in window.ids:
                    owners = window.owners[window.ids == token]
                    found.update(window.first + np.unique(owners[owners != NO_WORD]))
            times = len(prepared.places[text])
            words += times * len(found)
            out_of += times * len(text)
            sentences += times * (2 * len(found) > len(text))
            example = example or (text[min(found)] if found else "")
        return cls(words, out_of, sentences, example, checkpoint.name)

    def __add__(self, other: "Unknown") -> "Unknown":
        return Unknown(
            self.words + other.words,
            self.out_of + other.out_of,
            self.sentences + other.sentences,
            self.example or other.example,
            other.model,
        )

    @property
    def is_most(self) -> bool:
        return 2 * self.words > self.out_of

    def refuse_if_widespread(self) -> None:
        if self.is_most and self.sentences >= _LEAST_SENTENCES and self.words >= _LEAST_WORDS:
            raise self.refusal()

    def report(self) -> str:
        return (
            f"{self.words:,} of {self.out_of:,} words ({self.words / self.out_of:.1%}) are unknown"
            f" to {self.model}, such as {self.example[:30]!r}."
        )

    def refusal(self) -> ProbeError:
        return ProbeError(
            f"{self.report()} It reads them all as one token, so its results would mean nothing."
            " Choose a model whose vocabulary covers this script."
        )
