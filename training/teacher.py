"""Fit a teacher's weights to gold trees, and write them to configs/teachers.

    python training/teacher.py masked | english | causal | no-model

This is the only place where the self-trained probes meet gold. The steps are:

1. Fit a weight for each candidate term by the likelihood of the gold heads.
2. Correct those for self-training, which exaggerates whatever the teacher prefers: train a student,
   and move the weights so that the terms sum to the same over its trees as over gold.
3. Drop the terms that matter least, and correct the rest again.
4. Choose the temperature that calibrates the student's probabilities best.
"""

import argparse
import json
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import torch
from material import XLM_R, Material, mean, print_row
from torch import Tensor
from treebanks import FILES, ROOT

from spacy_probe.decoders.chart import best_projective
from spacy_probe.fitting import recipe
from spacy_probe.fitting.counts import no_model_signals
from spacy_probe.fitting.cues import fit_teacher, teacher_scores, teacher_signals
from spacy_probe.fitting.self_training import joint_scores, self_train
from spacy_probe.fitting.targets import Targets
from spacy_probe.methods.fitted.readout import Readout
from spacy_probe.methods.fitted.teacher import NEVER, Signals, Teacher, Term, factors, term_values

_CANDIDATES = """
    link, distance, verb link, function link, verb_between, name,
    head_common, content head_receives, content head_gives, content head_aloof, head_unlike,
    function head_receives, function head_gives, function head_verbness, function likeness,
    content likeness, content likeness_to_earlier,
    function side, function side opens, function side prepositions, function side verb_final,
    content side, content side leans, content side prepositions, content side premodifiers,
    root, root head_common, root head_function, root head_verbness, root head_far,
    root head_punctuated, root head_unlike, root head_late verb_final
"""
CANDIDATES = [term.split() for term in _CANDIDATES.split(",")]
TERMS = 24  # with the temperature, that makes 25 settings
TUNING_WORDS = 45_000  # in equal shares for the languages
_ALL_WORDS = 50_000  # no language has more
_ON_ENGLISH = {
    recipe.ENGLISH: "google-bert/bert-base-cased",
    recipe.CAUSAL: "openai-community/gpt2",
}
_OF_THE_LANGUAGE = ("prepositions", "premodifiers", "verb_final")
_RIDGE = 1e-3
_TEMPERATURES = np.arange(2.6, 5.3, 0.2).round(1)


class Design:
    """Every candidate's value for every pair of words. Pairs run through all sentences in turn."""

    def __init__(self, material: Material, signals: Iterable[Signals]) -> None:
        sizes, self.material, blocks = material.corpus.sizes, material, []
        for each, size in zip(signals, sizes, strict=True):
            known = factors(each)
            block = [term_values(names, known, size).ravel() for names in CANDIDATES]
            blocks.append(np.array(block, np.float32))
        self.values = torch.from_numpy(np.hstack(blocks))  # (candidates, pairs)
        marks = [
            np.tile(material.corpus.punctuation[span], span.stop - span.start)
            for span in material.corpus.spans
        ]
        self.barred = -NEVER * torch.from_numpy(np.concatenate(marks)).float()
        choices = np.repeat(sizes, sizes)  # (words,): how many heads each word can take
        self.first_pair = torch.from_numpy(np.cumsum(choices) - choices)
        self.word_of_pair = torch.from_numpy(np.repeat(np.arange(len(choices)), choices))
        self.root_pairs = self.first_pair + torch.from_numpy(material.corpus.positions)
        self.sentence_of_word = torch.from_numpy(np.repeat(np.arange(len(sizes)), sizes))
        self.gold = self.pairs_of(material.trees)

    def pairs_of(self, trees: Sequence[np.ndarray]) -> Tensor:
        return self.first_pair + Targets.of_trees(trees).heads

    def scores(self, weights: Tensor) -> list[np.ndarray]:
        sizes = self.material.corpus.sizes
        flat = np.split((weights.float() @ self.values + self.barred).numpy(), np.cumsum(sizes**2))
        return [scores.reshape(size, size) for scores, size in zip(flat, sizes, strict=False)]

    def slopes(self, weights: Tensor) -> tuple[Tensor, Tensor]:
        """The gradient and curvature of the log likelihood of each head, and of each root."""
        scores, roots = weights.float() @ self.values + self.barred, self.root_pairs
        of_heads = _slopes(self.values, scores, self.word_of_pair, self.gold)
        gold_roots = torch.nonzero(self.gold == roots)[:, 0]
        of_roots = _slopes(self.values[:, roots], scores[roots], self.sentence_of_word, gold_roots)
        gradient, curvature = (
            (a + b).double() / len(roots) for a, b in zip(of_heads, of_roots, strict=True)
        )
        return gradient, curvature + _RIDGE * torch.eye(len(weights))

    def shortfall(self, trees: Sequence[np.ndarray]) -> Tensor:
        """(candidates,): each term's mean over the gold arcs, less that over these trees' arcs."""
        is_word = torch.from_numpy(~self.material.corpus.punctuation)  # marks are placed by rule
        gold, found = (
            self.values[:, pairs[is_word]] for pairs in (self.gold, self.pairs_of(trees))
        )
        return (gold - found).mean(dim=1).double()


def _slopes(values: Tensor, scores: Tensor, group: Tensor, gold: Tensor) -> tuple[Tensor, Tensor]:
    """For a softmax over the `scores` of each `group`, of which `gold` are the right choices."""
    groups = int(group[-1]) + 1
    most = torch.full((groups,), -torch.inf).scatter_reduce(0, group, scores, "amax")
    odds = (scores - most[group]).exp()
    weighted = values * (odds / torch.zeros(groups).index_add(0, group, odds)[group])
    expected = torch.zeros(len(values), groups).index_add(1, group, weighted)
    return values[:, gold].sum(1) - expected.sum(1), weighted @ values.T - expected @ expected.T


def _newton_step(curvature: Tensor, gradient: Tensor, kept: Tensor) -> Tensor:
    step = torch.zeros_like(gradient)
    step[kept] = torch.linalg.solve(curvature[kept][:, kept], gradient[kept])
    return step


def by_likelihood(design: Design, kept: Tensor) -> Tensor:
    weights = torch.zeros(len(CANDIDATES), dtype=torch.float64)
    for _ in range(8):
        gradient, curvature = design.slopes(weights)
        step = _newton_step(curvature, gradient, kept)
        weights = weights + step * min(1.0, 0.7 / float(step @ gradient + 1e-12) ** 0.5)
    return weights


def student_scores(design: Design, weights: Tensor) -> list[np.ndarray]:
    material = design.material
    schedule = replace(recipe.SELF_TRAINING, rounds=5, dimensions=256)
    teacher = design.scores(weights)
    return material.scores(self_train(material.corpus, material.states, teacher, schedule, seed=0))


def corrected(design: Design, weights: Tensor, kept: Tensor, steps: int, size: float) -> Tensor:
    """The weights whose student scores best, on the way towards the sums that gold has."""
    curvature, tried = design.slopes(weights)[1], []
    for number in range(steps + 1):
        student = student_scores(design, weights)
        print_row(
            f"{int(kept.sum())} terms, correction {number}", uas := design.material.uas(student)
        )
        tried.append((mean(uas), weights))
        trees = best_projective(joint_scores(design.scores(weights), student))
        weights = weights + size * _newton_step(curvature, design.shortfall(trees), kept)
    return max(tried, key=lambda pair: pair[0])[1]


def pruned(design: Design, weights: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Drop one term after another, each time the one that the rest can best make up for."""
    inverse, kept = design.slopes(weights)[1].inverse(), torch.ones(len(weights), dtype=torch.bool)
    while kept.sum() > count:
        least = int(torch.where(kept, weights**2 / inverse.diagonal(), torch.inf).argmin())
        weights = weights - weights[least] / inverse[least, least] * inverse[least]
        inverse = inverse - torch.outer(inverse[least], inverse[least]) / inverse[least, least]
        kept[least] = False
    return weights * kept, kept & (weights.abs() >= 0.005)


def tuned_terms(
    material: Material, count: int = TERMS, model: bool = True, without: Sequence[str] = ()
) -> Tensor:
    """The candidates' weights, of which `count` are not zero. Without `model`, the control's.

    Terms that have one of the factors in `without` are never used.
    """
    corpus, states = material.corpus, material.states
    if model:
        design = Design(material, teacher_signals(fit_teacher(corpus, states, []), corpus, states))
    else:
        design = Design(material, no_model_signals(corpus))
    usable = torch.tensor([set(names).isdisjoint(without) for names in CANDIDATES])
    weights = corrected(design, by_likelihood(design, usable), usable, steps=4, size=0.3)
    return corrected(design, *pruned(design, weights, count), steps=2, size=0.2)


def as_terms(weights: Tensor) -> list[Term]:
    rounded = zip(CANDIDATES, weights.numpy().round(2).tolist(), strict=True)
    return [Term(names, weight) for names, weight in rounded if weight]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("teacher", choices=[recipe.MASKED, *_ON_ENGLISH, recipe.NO_MODEL])
    name = parser.parse_args().teacher
    files = [file for file in FILES if file.name.startswith("en_") or name not in _ON_ENGLISH]
    whole = Material.of(files, _ALL_WORDS, _ON_ENGLISH.get(name, XLM_R))
    material = whole.among(whole.words_before < min(TUNING_WORDS // len(whole.codes), 25_000))
    without = _OF_THE_LANGUAGE if name == recipe.ENGLISH else ()
    weights = tuned_terms(material, model=name != recipe.NO_MODEL, without=without)
    terms = as_terms(weights)
    stored = {
        "terms": [term._asdict() for term in terms],
        "temperature": 1.0 if name == recipe.NO_MODEL else best_temperature(whole, terms),
        "files": [file.name for file in files],
    }
    (ROOT / "configs" / "teachers" / f"{name}.json").write_text(json.dumps(stored, indent=1) + "\n")


def student_of(material: Material, terms: Sequence[Term]) -> tuple[Teacher, Readout]:
    """What `fit --start none` makes of this text with these terms, but for its short sentences."""
    corpus, states = material.corpus, material.states
    teacher, schedule = (
        fit_teacher(corpus, states, terms),
        recipe.SELF_TRAINING.for_words(len(states)),
    )
    return teacher, self_train(
        corpus, states, teacher_scores(teacher, corpus, states), schedule, seed=0
    )


def best_temperature(material: Material, terms: Sequence[Term]) -> float:
    part = material.among(material.words_before < max(1500, 8000 // len(material.codes)))
    scores = part.scores(student_of(material, terms)[1])
    print_row("student of all the text", part.uas(scores))
    return part.best_temperature(scores, _TEMPERATURES)


if __name__ == "__main__":
    main()
