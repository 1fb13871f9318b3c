"""The PUD tables of docs/self-trained.md and docs/supervised.md.

    python benchmarks/fitted.py [FOLDER...]

It scores the shipped probes and any fitted folders on all of PUD: those of XLM-R in four languages,
and the others in English. The probes of one model share one pass, which is all that sets this apart
from `spacy probe evaluate`.
"""

import sys
from pathlib import Path

import pandas as pd
from calibration import calibration, judged_arcs

from spacy_probe import Probe, Run, Runner, format_table, scores
from spacy_probe.evaluation.probing import parse_gold
from spacy_probe.methods.fitted import Weights
from spacy_probe.methods.fitted.shipped import shipped
from spacy_probe.treebank import read_treebank

ASSETS = Path(__file__).parent.parent / "assets"
DEFAULT = "FacebookAI/xlm-roberta-base"
PUD = ("en", "fr", "ar", "zh")


def rows(probe: Probe, run: Run) -> pd.DataFrame:
    """The probe, its controls and the next word, in percent. UUAS leaves punctuation out."""
    table = scores(run).set_index("system")
    whole, bare = (table[table.punctuation == each] for each in ("with", "without"))
    columns = [name for name in ("uas", "uas_low", "uas_high", "las", "upos") if name in table]
    shown = whole[columns].assign(uuas=bare.uuas).loc[["model", *run.controls, "fixed -1"]]
    shown.loc["model", "ece"] = calibration(judged_arcs(probe, run.sentences, run.parses))["ECE"]
    return (100 * shown).round(1).reset_index()


def main(folders: list[str]) -> None:
    runner = Runner(verbose=False)
    named = {f"{weights.model['name']}, {weights.kind}": weights for weights in shipped()}
    named |= {folder: Weights.load(folder) for folder in folders}
    for lang in PUD:
        sentences = read_treebank(ASSETS / f"{lang}_pud-r2.9.conllu").sentences
        probes = {
            name: Probe.of(lang, runner, fitted=weights)
            for name, weights in named.items()
            if lang == "en" or weights.model == {"name": DEFAULT}
        }
        controls = {name: probe.controls() for name, probe in probes.items()}
        every = [*probes.values(), *(one for own in controls.values() for one in own.values())]
        parsed = dict(zip(every, parse_gold(every, sentences), strict=True))
        for name, probe in probes.items():
            beside = {key: parsed[control].sentences for key, control in controls[name].items()}
            run = Run(name, sentences, parsed[probe].sentences, controls=beside)
            print(f"{lang} PUD: {name}\n{format_table(rows(probe, run), 'text')}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
