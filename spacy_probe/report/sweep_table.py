"""A sweep's table made fit to show, and the rows that stand for each model and method."""

import pandas as pd

from ..evaluation import wording

KEYS = ["treebank", "model", "method", "decoder", "step", "layer", "head"]
READS_GOLD = "given the gold root|fitted to gold"  # finds the marks in a recipe
_WHOLE_NUMBERS = ("step", "layer", "head")


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """The table with short names for paths, and every optional column present.

    `recipe` names a row's method and, if that matters, its decoder. `line` adds its model.
    """
    table = table.reset_index(drop=True)
    missing = {
        name: None for name in (*_WHOLE_NUMBERS, "control_of", "chosen_on") if name not in table
    }
    table = table.assign(**missing).astype(dict.fromkeys(_WHOLE_NUMBERS, "Int64"))
    if "kind" not in table:  # then only its name marks a control
        table["control_of"] = table["method"].str.extract(r"^(.*): .*no model$")[0]
        table["kind"] = table["control_of"].notna().map({True: "control", False: "model"})
    table["degenerate"] = table.get("degenerate", False)
    if "depth" not in table:
        last = table.groupby("model")["layer"].transform("max").clip(lower=1)
        table["depth"] = (table["layer"] / last).astype(float)
    table["treebank"] = table["treebank"].map(wording.short_names(table["treebank"]))
    table["model"] = _model_names(table["model"])
    for name in ("method", "decoder", "control_of", "chosen_on"):
        table[name] = table[name].fillna("").astype(str).map(wording.without_folders)
    decoders = table["decoder"]
    named = decoders.groupby(table["method"]).transform("nunique").gt(1) | decoders.str.contains(
        "gold"
    )
    table["recipe"] = table["method"] + (", " + decoders).where(named, "")
    return table.assign(line=table["model"] + ", " + table["recipe"])


def _model_names(models: pd.Series) -> pd.Series:
    """Options, which follow a name in brackets, may hold paths of their own."""
    parts = models.str.extract(r"^(.*?)( \(.*\))?$").fillna("")
    return parts[0].map(wording.short_names(parts[0])) + parts[1].map(wording.without_folders)


def best_rows(table: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Of a `readable` table, a row per treebank, line and step.

    It is the one chosen on a dev treebank if there is one, and else the best by `metric`. Then
    `picked_on_test` says whether there were others to pick from.
    """
    keys = ["treebank", "line", "step"]
    chosen = table["chosen_on"] != ""
    several = table.groupby(keys, dropna=False)["line"].transform("size") > 1
    ranked = table.assign(picked_on_test=several & ~chosen, chosen=chosen)
    ranked = ranked.sort_values(["chosen", metric], ascending=False, kind="stable")
    return ranked.drop_duplicates(keys).drop(columns="chosen").sort_index()


def last_step(table: pd.DataFrame) -> pd.DataFrame:
    """Without the earlier checkpoints of each model."""
    last = table.groupby(["treebank", "model"])["step"].transform("max")
    return table[(table["step"] == last).fillna(True).astype(bool)]
