"""Choose the supervised probe's settings by leaving languages out.

    python training/supervised.py

The languages are dealt into three groups. Each candidate is fitted to two groups and scored on the
third, so that every score is of a language that the probe never saw. The shipped shape then goes on
to learn from a few trees of each such language, and is scored on other sentences.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from material import Material, groups, mean, print_row
from treebanks import FILES

from spacy_probe.decoders.chart import best_projective
from spacy_probe.decoders.mst import best_tree
from spacy_probe.fitting.recipe import CONTINUED, SUPERVISED, Schedule
from spacy_probe.fitting.supervised import fit_to_gold
from spacy_probe.fitting.targets import LabelSet, gold_targets
from spacy_probe.methods.fitted import Weights
from spacy_probe.methods.fitted.labels import word_labels
from spacy_probe.methods.fitted.weights import STUDENT
from spacy_probe.treebank.sentence import main_relation

SHIPPED = "hidden layer of 768"
SHAPES = {"linear": SUPERVISED, SHIPPED: replace(SUPERVISED, hidden_layer=768)}
FEW_TREES = {
    "1 tree": (1, CONTINUED),
    "10 trees": (10, CONTINUED),
    "20 trees": (20, CONTINUED),
    "20 trees, half the rate": (20, replace(CONTINUED, learning_rate=CONTINUED.learning_rate / 2)),
    "20 trees, twice the rate": (20, replace(CONTINUED, learning_rate=CONTINUED.learning_rate * 2)),
    "20 trees, half the steps": (20, replace(CONTINUED, least_steps=CONTINUED.least_steps // 2)),
    "50 trees": (50, CONTINUED),
    "100 trees": (100, CONTINUED),
}
_WORDS, _SCORED_WORDS = 9000, 2000  # of each language
_TEMPERATURES = (1.0, 1.25, 1.5, 1.75, 2.0, 2.25)

Decode = Callable[[Sequence[np.ndarray]], list[np.ndarray]]
Table = dict[str, dict[str, float]]  # by row, then by language


def fitted(material: Material, schedule: Schedule, start: Weights | None = None) -> Weights:
    known = LabelSet(*(start.record[key] for key in LabelSet._fields if start))
    targets, labels = gold_targets(material.sentences, known, subtypes=len(material.codes) == 1)
    first = start.readouts[STUDENT] if start else None
    readout = fit_to_gold(material.corpus, material.states, targets, labels, schedule, 0, first)
    return Weights.of(labels._asdict(), readout.arrays(STUDENT))


def with_crossing_arcs(sentences: Sequence[np.ndarray]) -> list[np.ndarray]:
    """`best_tree` scores every root arc as zero, so each word's arcs are set against its own."""
    return [best_tree(scores - scores.diagonal()[:, None]) for scores in sentences]


def score(
    table: Table, row: str, weights: Weights, test: Material, decode: Decode = best_projective
) -> None:
    readout = weights.readouts[STUDENT]
    trees = decode(test.scores(readout))
    labels = word_labels(weights, STUDENT, test.features(readout), trees, test.corpus.texts)
    hits = defaultdict(list)
    for gold, heads, (relations, upos) in zip(test.sentences, trees, labels, strict=True):
        ours, theirs = ([*map(main_relation, each or ())] for each in (relations, gold.relations))
        hits["UAS"].append(heads == gold.heads)
        hits["LAS"].append(hits["UAS"][-1] & (np.array(ours) == theirs))
        hits["UPOS"].append(np.array(upos) == [word.upos for word in gold.word_rows])
    for metric, right in hits.items():
        table[f"{row}: {metric}"] |= test.by_language(right)


def main() -> None:
    material, table = Material.of(FILES, _WORDS), defaultdict[str, dict[str, float]](dict)
    is_scored = material.words_before < _SCORED_WORDS
    for group in groups(material.codes):
        is_out = np.isin(material.languages, group)
        test = material.among(is_out & is_scored)
        probes = {
            name: fitted(material.among(~is_out & ~is_scored), shape)
            for name, shape in SHAPES.items()
        }
        for name, weights in probes.items():
            score(table, name, weights, test)
        shipped = probes[SHIPPED]
        score(table, f"{SHIPPED}, crossing arcs", shipped, test, with_crossing_arcs)
        for name, part in {"unseen": test, "seen": material.among(~is_out & is_scored)}.items():
            scores = part.scores(shipped.readouts[STUDENT])
            for temperature in _TEMPERATURES:
                table[f"{name}, error at {temperature}"] |= part.calibration(scores, temperature)
        for code in group:
            spare = (material.languages == code) & ~is_scored
            for name, (count, schedule) in FEW_TREES.items():
                few = material.among(spare & (np.cumsum(spare) <= count))
                own_test = test.among(test.languages == code)
                score(table, name, fitted(few, schedule.for_trees(count), shipped), own_test)
        print(
            f"Left out {' '.join(group)}: LAS {mean(table[f'{SHIPPED}: LAS']):.1f} so far",
            flush=True,
        )
    for row, by_language in table.items():
        print_row(row, dict(sorted(by_language.items())))


if __name__ == "__main__":
    main()
