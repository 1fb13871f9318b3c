"""Are arc probabilities calibrated, and do they tell right arcs from wrong ones?

    python benchmarks/calibration.py assets/en_ewt-dev-r2.9.conllu --words 750 --longest 15

The sample is a seeded draw of sentences with 5 to `--longest` words, until `--words` is reached.
"""

import argparse

import numpy as np
import pandas as pd

from spacy_probe.common.parse import Parse
from spacy_probe.decoders import arc_probabilities_many, chosen
from spacy_probe.evaluation.tables import format_table
from spacy_probe.probe import Probe
from spacy_probe.treebank import Sentence, Treebank, read_treebank

SHORTEST, BINS = 5, 10


def sample(treebank: Treebank, words: int, longest: int) -> list[Sentence]:
    fitting = [s for s in treebank.sentences if SHORTEST <= len(s.words) <= longest]
    drawn = [fitting[index] for index in np.random.default_rng(0).permutation(len(fitting))]
    totals = np.cumsum([len(sentence.words) for sentence in drawn])
    return drawn[: np.searchsorted(totals, words, side="right")]


def judged_arcs(probe: Probe, sentences: list[Sentence], parses: list[Parse]) -> pd.DataFrame:
    """For each word's chosen arc: its probability, its length, and whether it is gold."""
    texts, frames = [sentence.written for sentence in sentences], []
    impacts = [parse.impact for parse in parses if parse.impact]
    probabilities = arc_probabilities_many(probe.settings.decoder, impacts, texts)
    for sentence, parse, marginals in zip(sentences, parses, probabilities, strict=True):
        heads = parse.heads
        lengths = np.where(heads > 0, np.abs(heads - np.arange(1, len(heads) + 1)), np.inf)
        columns = {"probability": chosen(marginals, heads), "length": lengths}
        frames.append(pd.DataFrame(columns | {"correct": heads == sentence.heads}))
    return pd.concat(frames, ignore_index=True)


def area_under_curve(confidence: pd.Series, correct: pd.Series) -> float:
    """The chance that a right arc has more confidence than a wrong one; ties count half."""
    right, wrong = correct.sum(), (~correct).sum()
    return (confidence.rank()[correct].sum() - right * (right + 1) / 2) / (right * wrong)


def calibration(arcs: pd.DataFrame) -> dict[str, float]:
    probability, correct = arcs["probability"], arcs["correct"]
    bins = np.minimum(probability * BINS // 1, BINS - 1)
    thirds = correct.groupby(pd.qcut(probability.rank(method="first"), 3, labels=False)).mean()
    return {
        "words": len(arcs),
        "UAS": correct.mean(),
        "mean probability": probability.mean(),
        "ECE": (probability - correct).groupby(bins).sum().abs().sum() / len(arcs),
        "UAS, least sure third": thirds[0],
        "UAS, surest third": thirds[2],
        "AUC": area_under_curve(probability, correct),
        "AUC of shortness": area_under_curve(-arcs["length"], correct),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", nargs="+")
    parser.add_argument("--protocol", help="Default: saliency, decoded by eisner.")
    parser.add_argument("--words", type=int, default=750)
    parser.add_argument("--longest", type=int, default=15)
    options = parser.parse_args()
    rows = []
    for path in options.treebanks:
        treebank = read_treebank(path).require_heads()
        probe = Probe.of(treebank.lang, protocol=options.protocol)
        sentences = sample(treebank, options.words, options.longest)
        arcs = judged_arcs(probe, sentences, probe.parse([one.written for one in sentences]))
        rows.append({"language": treebank.lang, "probe": probe.label} | calibration(arcs))
    print(format_table(pd.DataFrame(rows), "text"))


if __name__ == "__main__":
    main()
