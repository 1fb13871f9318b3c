"""The tables of docs/self-trained.md: the shipped probes, their controls and their ceilings.

python benchmarks/self_trained.py [MODEL...]

Every system of one model is read off the pass that fitting uses, so each sentence is run once.
Its states are float16, which can move a score by a tenth from that of `spacy probe evaluate`.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from torch import Tensor

from spacy_probe import Probe, Runner, scores
from spacy_probe.common.words import Words
from spacy_probe.evaluation.probing import evaluate_probe
from spacy_probe.fitting import Sample
from spacy_probe.methods.fitted import Fitted, Weights
from spacy_probe.methods.fitted.passes import Evidence
from spacy_probe.methods.fitted.weights import ON_INPUTS, TEACHER, sentence_digest, shipped
from spacy_probe.methods.passes import Arrays, Passes
from spacy_probe.treebank import Treebank, read_treebank

ASSETS = Path(__file__).parent.parent / "assets"
DEFAULT = "FacebookAI/xlm-roberta-base"
PUD = ("en", "fr", "zh", "ar")
EVERY = 4  # of a dev treebank's sentences are scored; the ceiling is fitted to the others


class OnEvidence(Fitted):
    def passes(self) -> tuple[Passes, ...]:
        return (Evidence(self.weights.layers),)

    def scores(self, arrays: Arrays, words: Words) -> Tensor:
        if self.part != TEACHER:
            matrix = self.weights.projection.maps[self.part]
            states = arrays["inputs" if self.part == ON_INPUTS else "states"].astype(np.float32)
            arrays = {self.part: states @ matrix[:-1] + matrix[-1]}
        return super().scores(arrays, words)


def run_of(probe: Probe, treebank: Treebank) -> pd.DataFrame:
    """Per system: UAS over all words with its interval, and UUAS without punctuation."""
    run = evaluate_probe(probe.but(method=OnEvidence().holding(probe.fitted[0])), treebank)
    table = scores(run).set_index("system")
    table[table.filter(like="uas").columns] *= 100
    with_marks, others = (table[table.punctuation == each] for each in ("with", "without"))
    return with_marks.assign(uuas=others.uuas)


def row(name: str, treebank: Treebank, probe: Probe, ceiling: Probe) -> None:
    own, best = run_of(probe, treebank), run_of(ceiling, treebank).iloc[0]
    top, controls = own.iloc[0], own[own.kind == "control"].iloc[:3]
    cells = [f"**{top.uas:.1f}** ({top.uas_low:.1f}, {top.uas_high:.1f}) / {top.uuas:.1f}"]
    cells += [f"{each.uas:.1f} / {each.uuas:.1f}" for each in (*controls.itertuples(), best)]
    cells.insert(-1, f"{own.uas[['fixed -1', 'fixed +1']].max():.1f}")
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def without(treebank: Treebank, scored: list[Treebank]) -> Treebank:
    digests = {sentence_digest(sentence.words) for each in scored for sentence in each.sentences}
    others = [each for each in treebank.sentences if sentence_digest(each.words) not in digests]
    return replace(treebank, sentences=others)


def fitted_text(weights: Weights) -> list[Treebank]:
    """The sentences whose words the shipped probe read."""
    whole = [read_treebank(ASSETS / each["files"][0]) for each in weights.record["data"]]
    settings = weights.record["settings"]
    sample = Sample.of(whole, settings["max_words"], settings["seed"])
    return [replace(each, sentences=sample.languages[each.lang]) for each in whole]


def main(models: list[str]) -> None:
    runner = Runner(verbose=False)
    for weights in shipped():
        name = weights.model["name"]
        if models and name not in models:
            continue
        print(name)
        dev = fitted_text(weights)
        samples = [treebank.sample(every=EVERY) for treebank in dev] if name == DEFAULT else []
        probe = Probe.of("xx", runner, fitted=weights)
        ceiling = probe.fit([without(each, samples) for each in dev], gold=True)
        for lang in PUD if name == DEFAULT else PUD[:1]:
            row(f"{lang} PUD", read_treebank(ASSETS / f"{lang}_pud-r2.9.conllu"), probe, ceiling)
        for sample in samples:
            row(f"{sample.lang} dev", sample, probe, ceiling)


if __name__ == "__main__":
    main(sys.argv[1:])
