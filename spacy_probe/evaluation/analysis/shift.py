"""The shift analysis of Buder-Gröndahl (2024). A word shifts if its two heads differ.

`dep` is a word's gold relation, `h_u` that of its gold head, and `h_b` that of its induced head.
Head 0 counts as `root`.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...errors import require_choice
from ..run import Run

KEYS = ("dep", "h_u", "h_b")
PHENOMENA = {
    "argument structure": ("nsubj", "nsubj:pass", "obj"),
    "noun phrases": ("det", "nmod:poss", "nummod"),
    "modifiers": ("amod", "advmod", "nmod"),
    "prepositional phrases": ("case", "obl"),
}
_EXAMPLES = 3


def words(run: Run) -> pd.DataFrame:
    """A row per word. `analysed` is false where the run's protocol keeps it out of the shifts."""
    gold, heads = run.gold, run.model.heads
    skipping = run.scoring.shifts == "without_empty_nodes"
    skipped = np.array([skipping and sentence.has_empty_nodes for sentence in run.sentences])
    return pd.DataFrame(
        {
            "system": run.model.name,
            "sentence": gold.sentence,
            "sent_id": np.array([s.id for s in run.sentences], object)[gold.sentence],
            "id": gold.id,
            "form": [word for sentence in run.sentences for word in sentence.words],
            "gold_head": gold.head,
            "induced_head": heads,
            "dep": gold.relation,
            "h_u": gold.at(gold.relation, gold.head, "root"),
            "h_b": gold.at(gold.relation, heads, "root"),
            "shifted": heads != gold.head,
            "analysed": ~skipped[gold.sentence],
        }
    )


def shifts(run: Run, by: str | Sequence[str] = KEYS, min_count: int = 1) -> pd.DataFrame:
    """Shifts per value of one or more of `dep`, `h_u` and `h_b`, the commonest first.

    `ratio` is the share of such words that shift. `examples` names some of their sentences;
    the function `examples` gives all.
    """
    keys = [by] if isinstance(by, str) else list(by)
    for key in keys:
        require_choice("shift key", key, KEYS)
    analysed = words(run).query("analysed")
    moved = analysed[analysed["shifted"]]
    table = moved.groupby(keys).size().to_frame("count")
    table["ratio"] = table["count"] / analysed.groupby(keys).size().reindex(table.index)
    if "h_b" not in keys:
        tallies = moved.groupby([*keys, "h_b"]).size().sort_values(ascending=False, kind="stable")
        commonest = tallies.reset_index(name="n").drop_duplicates(keys).set_index(keys)
        table["commonest_h_b"], table["commonest_h_b_count"] = commonest["h_b"], commonest["n"]
    table = table[table["count"] >= min_count]
    some = moved.drop_duplicates([*keys, "sentence"]).groupby(keys).head(_EXAMPLES)
    table["examples"] = some.groupby(keys)["sent_id"].agg(" ".join).reindex(table.index)
    table = table.sort_values("count", ascending=False, kind="stable").reset_index()
    table.insert(0, "system", run.model.name)
    return table


def shift_phenomena(run: Run, min_count: int = 20) -> pd.DataFrame:
    """`dep` and `h_u` pairs for arguments, noun phrases, modifiers and prepositional phrases."""
    pairs = shifts(run, ["dep", "h_u"], min_count)
    listed = [(name, dep) for name, deps in PHENOMENA.items() for dep in deps]
    return pd.DataFrame(listed, columns=["phenomenon", "dep"]).merge(pairs)


def shift_summary(run: Run) -> pd.DataFrame:
    """One row: how much shifts, where to, and how long the arcs are."""
    table = words(run).query("analysed")
    row = {
        "system": run.model.name,
        "sentences": table["sentence"].nunique(),
        "words": len(table),
        "shifted": table["shifted"].mean(),
        "shifts_to_root": (table.loc[table["shifted"], "h_b"] == "root").mean(),
        "relations_mostly_shifted": (table.groupby("dep")["shifted"].mean() > 0.5).mean(),
    }
    for side in ("gold", "induced"):
        heads = table[f"{side}_head"]
        lengths = (table["id"] - heads).abs()
        row[f"{side}_length_with_root"] = lengths.mean()
        row[f"{side}_length"] = lengths[heads > 0].mean()
    return pd.DataFrame([row])


def examples(
    run: Run, dep: str | None = None, h_u: str | None = None, h_b: str | None = None
) -> pd.DataFrame:
    """The shifted words behind a row of any shift table, each with its sentence."""
    table = words(run).query("analysed and shifted").drop(columns=["analysed", "shifted"])
    for key, value in zip(KEYS, (dep, h_u, h_b), strict=True):
        if value is not None:
            table = table[table[key] == value]
    texts = [run.sentences[index].text for index in table["sentence"]]
    return table.assign(text=texts).reset_index(drop=True)
