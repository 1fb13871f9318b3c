"""Does a finding belong to the model or to the decoder? Decode the same matrices many ways."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from ...common.impact import Impact
from ...common.matrices import closeness
from ...common.parse import Parse
from ...decoders import Decoder, decode_many, reads_gold
from ...decoders.eisner import Eisner
from ...decoders.wu import SoftmaxEisner
from ...treebank.sentence import main_relation
from ..run import Run
from ..scoring import METRICS
from .shift import PHENOMENA, shift_summary, words

_EMBEDDED_CLAUSES = ("ccomp", "xcomp", "advcl", "acl", "conj", "parataxis")
_POSSESSOR = "nmod:poss"


def audit(run: Run) -> pd.DataFrame:
    """A row per matrix and decoder, with the scores and the paper's claims as shares.

    The `distance` matrix knows no word: it is the run's mean impact of a neighbour, divided by
    the distance. The last row is the gold trees. docs/replication.md defines the columns.
    """
    impacts = run.require_impacts()
    neighbour = np.concatenate([i.matrix.diagonal(k) for i in impacts for k in (-1, 1)]).mean()
    matrices = {
        "model": impacts,
        "distance": [Impact(neighbour * closeness(len(impact.matrix))) for impact in impacts],
    }
    decoders: dict[tuple[str, str], Decoder] = {
        (root, softmax): SoftmaxEisner(root, softmax)
        for root, softmax in product(("gold", "none", "random"), ("released", "row"))
    }
    decoders["none", "none: default eisner"] = Eisner()
    texts, roots = [s.words for s in run.sentences], [s.root for s in run.sentences]
    rows = []
    for (name, given), ((root, softmax), decoder) in product(matrices.items(), decoders.items()):
        heads, told = decode_many(decoder, given, texts, roots), []
        if isinstance(decoder, SoftmaxEisner) and root != "none":
            told = [*map(decoder.told_root, texts, roots)]
        labels = {"matrix": name, "root": root, "softmax": softmax}
        marks = {"reads_gold": reads_gold(decoder) or run.fitted_to_gold}
        rows.append(labels | marks | _findings(run, heads, np.array(told)))
    truth = {"matrix": "gold trees", "root": "", "softmax": "", "reads_gold": True}
    return pd.DataFrame([*rows, truth | _findings(run, run.gold.split(run.gold.head), np.zeros(0))])


def _findings(run: Run, trees: list[np.ndarray], told_roots: np.ndarray) -> dict[str, object]:
    run = replace(run, parses=[*map(Parse, trees)], controls={})
    gold, heads = run.gold, run.model.heads
    table = words(run).assign(
        under_root=gold.at(gold.is_root, heads, False),
        under_told=heads == told_roots[gold.sentence] + 1 if len(told_roots) else np.nan,
        under_grandparent=heads == gold.at(gold.head, gold.head, -1),
        flipped=gold.at(heads, gold.head, -1) == gold.id,
    )
    table = table[table["analysed"]]
    arguments = table[table["dep"].isin(PHENOMENA["argument structure"])]
    embedded = arguments[arguments["h_u"].map(main_relation).isin(_EMBEDDED_CLAUSES)]
    markers = table[table["dep"] == "case"]
    prepositions = markers[markers["h_u"] != _POSSESSOR]
    summary = shift_summary(run).iloc[0]
    return {
        **{metric: run.scoring.tally(metric, gold, heads, "with").score for metric in METRICS},
        "shifted": summary["shifted"],
        "shifts_to_root": summary["shifts_to_root"],
        "under_gold_root": table["under_root"].mean(),
        "under_told_root": table["under_told"].mean(),
        "main_arguments_shifted": arguments.loc[arguments["h_u"] == "root", "shifted"].mean(),
        "embedded_arguments_shifted": embedded["shifted"].mean(),
        "embedded_arguments_climb": embedded["under_root"].mean(),
        "prepositions_flip": prepositions["flipped"].mean(),
        "prepositions_climb": prepositions["under_grandparent"].mean(),
        "possessives_flip": markers.loc[markers["h_u"] == _POSSESSOR, "flipped"].mean(),
        "determiners_flip": table.loc[table["dep"] == "det", "flipped"].mean(),
    }
