"""The merged relation table and the corpus statistics of the 2022 gradient-saliency thesis."""

import numpy as np
import pandas as pd

from ...treebank.sentence import main_relation
from ..run import Run
from ..scoring.baselines import floating_offsets
from .breakdown import by_relation

_EXTREMES = 10


def merged_relations(run: Run, more_than: int = 30) -> pd.DataFrame:
    """Directed accuracy per main relation, as the unweighted mean over its subtypes.

    The root and relations with `more_than` words or fewer drop out. `group` marks each system's
    top and bottom ten. `mean_distance` is the floating baseline's offset for the merged relation.
    """
    full = by_relation(run).query("punctuation == 'with' and relation != 'root'")
    merged = (
        full.assign(relation=full["relation"].map(main_relation))
        .groupby(["system", "relation"], sort=False, as_index=False)
        .agg(words=("words", "sum"), accuracy=("uas", "mean"))
    )
    merged = merged[merged["words"] > more_than]
    relations = np.array([main_relation(relation) for relation in run.gold.relation], object)
    offsets = floating_offsets(relations, run.gold.id - run.gold.head)
    per_system = merged.groupby("system", sort=False)
    rank = per_system["accuracy"].rank(method="first", ascending=False).astype(int)
    from_bottom = per_system["accuracy"].transform("size") - rank
    merged = merged.assign(
        mean_distance=merged["relation"].map(offsets),
        frequency_rank=per_system["words"].rank(method="first", ascending=False).astype(int),
        rank=rank,
        group=np.select([rank <= _EXTREMES, from_bottom < _EXTREMES], ["top", "bottom"], "middle"),
    )
    return merged.iloc[np.lexsort([rank, per_system.ngroup()])].reset_index(drop=True)


def corpus_statistics(run: Run) -> pd.DataFrame:
    """Branching and distance in gold; per system, undirected over directed and frequency ranks."""
    distances = run.gold.id - run.gold.head
    rows: list[tuple[str, str, float]] = [
        ("left-branching words", "gold", (distances < 0).sum()),
        ("right-branching words, roots included", "gold", (distances > 0).sum()),
        ("summed ID - HEAD, roots included", "gold", distances.sum()),
        ("summed ID - HEAD, roots excluded", "gold", distances[~run.gold.is_root].sum()),
    ]
    merged = merged_relations(run)
    for system in run.systems:
        directed, undirected = (
            run.scoring.tally(metric, run.gold, system.heads, "with").score
            for metric in ("uas", "uuas")
        )
        rows.append(("undirected / directed", system.name, undirected / (directed or np.nan)))
        own = merged[merged["system"] == system.name]
        for group in ("top", "bottom"):
            ranks = own.loc[own["group"] == group, "frequency_rank"]
            rows.append((f"mean frequency rank, {group} ten", system.name, ranks.mean()))
    return pd.DataFrame(rows, columns=["statistic", "system", "value"])
