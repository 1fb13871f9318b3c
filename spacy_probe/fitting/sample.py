"""Choosing the sentences that a probe is fitted to."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..common.words import Text, is_punctuation, visible
from ..errors import ProbeError, require_positive
from ..treebank import Sentence, Treebank

SHORTEST, LONGEST = 2, 60  # words in a sentence; longer ones cost much and teach little
LONGEST_GOLD = 250  # a corrected tree is too precious to leave out, up to here
MAX_WORDS = 100_000  # by default; it bounds a fit's time and memory
LEAST_WORDS = 1000
LEAST_PER_LANGUAGE = 300  # below this, counts say little about function words and word order


@dataclass(frozen=True)
class Sample:
    """Distinct sentences, by language. Inputs of unknown language count as one language each."""

    languages: dict[str, list[Sentence]]
    gold: bool = False  # whether their trees are to be read
    seed: int = 0
    max_words: int = MAX_WORDS

    @classmethod
    def of(
        cls, treebanks: Sequence[Treebank], max_words: int, seed: int, gold: bool = False
    ) -> "Sample":
        """Too much text is sampled down, the largest languages first."""
        require_positive("max_words", max_words)
        if type(seed) is not int or not 0 <= seed < 2**63:
            raise ProbeError(f"seed must be a whole number from 0 up, not {seed!r}.")
        usable: dict[str, dict[tuple[str, ...], Sentence]] = defaultdict(dict)
        for treebank in treebanks:
            distinct = usable[treebank.path if treebank.lang == "xx" else treebank.lang]
            for sentence in filter(_is_learnable if gold else _is_readable, treebank.sentences):
                distinct.setdefault(sentence.written.words, sentence)
        languages = {name: list(distinct.values()) for name, distinct in usable.items()}
        if not gold:
            _require_enough(languages, max_words)
        room, by_size = max_words, sorted(languages, key=lambda name: _count(languages[name]))
        for done, name in enumerate(by_size):
            languages[name] = _at_most(languages[name], room // (len(by_size) - done), seed)
            room -= _count(languages[name])
        if not any(languages.values()):
            files = ", ".join(treebank.path for treebank in treebanks) or "no input"
            raise ProbeError(
                f"There is no tree to fit to in {files}: no sentence has a head for every word,"
                f" and at most {min(LONGEST_GOLD, max_words)} words."
            )
        return cls({name: own for name, own in languages.items() if own}, gold, seed, max_words)

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for sentences in self.languages.values() for sentence in sentences]

    @property
    def texts(self) -> list[Text]:
        return [sentence.written for sentence in self.sentences]

    @property
    def language_numbers(self) -> np.ndarray:
        """(sentences,)"""
        return np.repeat(np.arange(len(self.languages)), [*map(len, self.languages.values())])

    def describe(self) -> list[dict[str, Any]]:
        described = []
        for name, sentences in self.languages.items():
            lines = "\n".join(" ".join(sentence.words) for sentence in sentences)
            sizes = {"sentences": len(sentences), "words": _count(sentences)}
            checksum = hashlib.sha256(lines.encode()).hexdigest()
            files = list(dict.fromkeys(Path(sentence.source).name for sentence in sentences))
            described.append(
                {"language": Path(name).name, "files": files, **sizes, "words_sha256": checksum}
            )
        return described


def _is_readable(sentence: Sentence) -> bool:
    return SHORTEST <= len(visible(sentence.words)) <= LONGEST


def _is_learnable(sentence: Sentence) -> bool:
    """The model is shown no blank word, so a tree that has one cannot be learnt."""
    words = sentence.words
    return sentence.heads is not None and len(visible(words)) == len(words) <= LONGEST_GOLD


def _count(sentences: list[Sentence]) -> int:
    return sum(len(sentence.words) for sentence in sentences)


def _at_most(sentences: list[Sentence], words: int, seed: int) -> list[Sentence]:
    order = np.random.default_rng(seed).permutation(len(sentences))
    fits = np.cumsum([len(sentences[index].words) for index in order]) <= words
    return [sentences[index] for index in np.sort(order[fits])]


def _require_enough(languages: dict[str, list[Sentence]], max_words: int) -> None:
    counted = f"words in distinct sentences of {SHORTEST} to {LONGEST} words"
    total = sum(map(_count, languages.values()))
    if total < LEAST_WORDS:
        raise ProbeError(
            f"Too little text to fit a probe: {total:,} {counted}. It takes at least"
            f" {LEAST_WORDS:,}, and does much better with 10,000."
        )
    for name, sentences in languages.items():
        if _count(sentences) < LEAST_PER_LANGUAGE:
            raise ProbeError(
                f"Too little text in {name}: {_count(sentences)} {counted}, and each language"
                f" needs {LEAST_PER_LANGUAGE}. If the inputs are in one language, give --lang."
            )
        if all(is_punctuation(word) for sentence in sentences for word in sentence.words):
            raise ProbeError(f"The text in {name} is all punctuation, so there is nothing to fit.")
    least = max(LEAST_WORDS, LEAST_PER_LANGUAGE * len(languages))
    if max_words < least:
        raise ProbeError(f"max_words must be at least {least:,} for this text, not {max_words}.")
