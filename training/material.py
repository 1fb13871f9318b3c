"""What the scripts here share: the model's states for the treebanks, and scores by language."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from spacy_probe import Probe, Runner
from spacy_probe.decoders.chart import best_projective, projective_marginals
from spacy_probe.decoders.sentences import chosen
from spacy_probe.fitting import Sample
from spacy_probe.fitting.corpus import Corpus, measured_corpus
from spacy_probe.fitting.self_training import student_scores
from spacy_probe.methods.fitted.passes import INPUTS, KeptEvidence, Layers, middle_layers
from spacy_probe.methods.fitted.readout import Readout
from spacy_probe.treebank import Sentence, read_treebank

XLM_R = "FacebookAI/xlm-roberta-base"
BINS = 10  # of probabilities, for the calibration error


@dataclass(frozen=True)
class Material:
    """Sentences with their gold trees, and what the model gave for them."""

    corpus: Corpus
    sentences: list[Sentence]
    languages: np.ndarray  # (sentences,) codes
    layers: Layers

    @classmethod
    def of(cls, files: Iterable[Path], words: int, model: str = XLM_R) -> "Material":
        """About `words` words of each language, in random order. The pass is cached."""
        treebanks = [*map(read_treebank, files)]
        whole = Sample.of(treebanks, max_words=10**9, seed=0)
        sentences, codes = [], []
        for code, own in whole.languages.items():
            shuffled = [own[at] for at in np.random.default_rng(0).permutation(len(own))]
            count = np.searchsorted(np.cumsum([len(one.words) for one in shuffled]), words, "right")
            sentences += shuffled[:count]
            codes += [code] * min(int(count), len(own))
        probe = Probe.of("xx", Runner(verbose=False), model=model)
        layers, numbers = middle_layers(probe.encoder.layers), np.unique(codes, return_inverse=True)
        evidence, texts = KeptEvidence((INPUTS, layers), layers), [one.written for one in sentences]
        with measured_corpus(probe.encoder, probe.runner, texts, numbers[1], evidence) as corpus:
            return cls(corpus.among(np.ones(len(texts), bool)), sentences, np.array(codes), layers)

    @property
    def states(self) -> np.ndarray:
        return self.corpus.states[self.layers]

    @property
    def codes(self) -> list[str]:
        return list(dict.fromkeys(self.languages.tolist()))

    @cached_property
    def trees(self) -> list[np.ndarray]:
        return [np.asarray(sentence.heads) for sentence in self.sentences]

    @cached_property
    def words_before(self) -> np.ndarray:
        """(sentences,): how many words of its language come before each sentence."""
        starts = np.cumsum(self.corpus.sizes) - self.corpus.sizes
        firsts = {code: starts[self.languages == code][0] for code in self.codes}
        return starts - np.array([firsts[code] for code in self.languages])

    def among(self, mask: np.ndarray) -> "Material":
        sentences = [self.sentences[at] for at in np.flatnonzero(mask)]
        return Material(self.corpus.among(mask), sentences, self.languages[mask], self.layers)

    def features(self, readout: Readout) -> torch.Tensor:
        return readout.features(readout.standardised(torch.from_numpy(self.states).float()))

    def scores(self, readout: Readout) -> list[np.ndarray]:
        return student_scores(readout, self.corpus, self.states)

    def by_language(self, right: Sequence[np.ndarray]) -> dict[str, float]:
        """From each sentence's (words,) hits, the percentage in each language."""
        hits, codes = np.concatenate(right), np.repeat(self.languages, self.corpus.sizes)
        return {code: 100 * float(hits[codes == code].mean()) for code in self.codes}

    def uas(self, scores: Sequence[np.ndarray]) -> dict[str, float]:
        return self.by_language([*map(np.equal, best_projective(scores), self.trees)])

    def calibration(self, scores: Sequence[np.ndarray], temperature: float) -> dict[str, float]:
        """In each language: the mean gap between the chosen arcs' probability and accuracy."""
        gaps: dict[str, np.ndarray] = {code: np.zeros(BINS) for code in self.codes}
        results = projective_marginals([own.astype(float) / temperature for own in scores])
        for (marginals, _), found, gold, code in zip(
            results, best_projective(scores), self.trees, self.languages, strict=True
        ):
            probability = chosen(marginals, found)
            bins = np.minimum(probability * BINS, BINS - 1).astype(int)
            gaps[code] += np.bincount(bins, probability - (found == gold), BINS)
        words = {code: self.corpus.sizes[self.languages == code].sum() for code in gaps}
        return {code: 100 * float(np.abs(gaps[code]).sum() / words[code]) for code in gaps}

    def best_temperature(self, scores: Sequence[np.ndarray], among: Iterable[float]) -> float:
        """By the mean error without the two hardest languages, which no one temperature suits."""
        errors = {float(each): self.calibration(scores, each) for each in among}
        for temperature, error in errors.items():
            print_row(f"calibration error at {temperature}", error)
        easier = {
            each: sorted(error.values())[: max(1, len(error) - 2)] for each, error in errors.items()
        }
        return min(easier, key=lambda each: np.mean(easier[each]))


def mean(scores: dict[str, float]) -> float:
    return float(np.mean(list(scores.values())))


def print_row(name: str, scores: dict[str, float]) -> None:
    cells = " ".join(f"{code} {score:.1f}" for code, score in scores.items())
    print(f"{name:34} mean {mean(scores):.1f} | {cells}", flush=True)


def groups(codes: Sequence[str]) -> list[list[str]]:
    """The languages dealt into three groups, to be left out in turn."""
    return [sorted(codes)[first::3] for first in range(3)]
