"""Scores within groups of words, for the model and every baseline. Each word counts once."""

import numpy as np
import pandas as pd

from ..run import Run
from ..scoring import Scoring
from ..scoring.metrics import PUNCTUATION
from .headline import shared_metrics

_ARC_LENGTHS = {"root": 0, "1": 1, "2": 2, "3": 3, "4": 4, "5-6": 6, "7-9": 9, "10+": np.inf}
_SENTENCE_LENGTHS = {"1-10": 10, "11-20": 20, "21-30": 30, "31-40": 40, "41+": np.inf}


def by_relation(run: Run) -> pd.DataFrame:
    """By the dependent's full gold relation."""
    return _breakdown(run, "relation", pd.Categorical(run.gold.relation))


def by_arc_length(run: Run) -> pd.DataFrame:
    """By the distance from a word to its gold head."""
    lengths = np.abs(run.gold.id - run.gold.head) * ~run.gold.is_root
    return _breakdown(run, "arc_length", _bins(lengths, _ARC_LENGTHS))


def by_direction(run: Run) -> pd.DataFrame:
    """By the side on which the gold head lies, in reading order."""
    sides = np.where(run.gold.head < run.gold.id, "head before", "head after")
    return _breakdown(run, "direction", pd.Categorical(np.where(run.gold.is_root, "root", sides)))


def by_sentence_length(run: Run) -> pd.DataFrame:
    """By the number of words in the sentence."""
    lengths = run.gold.sizes[run.gold.sentence]
    return _breakdown(run, "sentence_length", _bins(lengths, _SENTENCE_LENGTHS))


def _bins(values: np.ndarray, upper_bounds: dict[str, float]) -> pd.Categorical:
    return pd.cut(values, [-1, *upper_bounds.values()], labels=list(upper_bounds))


def _breakdown(run: Run, name: str, groups: pd.Categorical) -> pd.DataFrame:
    gold, scoring = run.gold, Scoring(undirected=run.scoring.undirected)

    def sums(values: np.ndarray) -> np.ndarray:
        return np.bincount(groups.codes, values, len(groups.categories))

    frames = []
    for punctuation in PUNCTUATION:
        counted = {m: scoring.counted(m, gold, punctuation)[1] for m in shared_metrics(run)}
        for system in run.systems:
            columns = {
                "system": system.name,
                "punctuation": punctuation,
                name: groups.categories,
                "words": sums(counted["uas"]).astype(int),
            }
            for metric in filter(counted.__contains__, system.metrics(gold)):
                hits, words = system.hits(metric, gold, scoring), counted[metric]
                with np.errstate(invalid="ignore"):
                    columns[metric] = sums(hits & words) / sums(words)
            frames.append(pd.DataFrame(columns))
    table = pd.concat(frames)
    return table[table["words"] > 0].reset_index(drop=True)
