"""Sentences of our own in the layouts of SAP's garden paths and of BLiMP, which do not ship."""

import json

import pandas as pd

_ITEMS = [
    ("cook", "stirred", "soup", "boiled"),
    ("pilot", "landed", "plane", "shook"),
    ("choir", "sang", "hymn", "echoed"),
]


def write_sap(path):
    """Two sentences to a row, each with the position of its critical word between spaces."""
    rows = []
    for item, (who, did, what, then) in enumerate(_ITEMS, start=1):
        end = f"the {what} {then} for a while."
        rows += [
            (item, "NPS_UAMB", 7, f"The {who} knew that {end}", 6, f"The {who} knew {end}"),
            (item, "NPZ_UAMB", 7, f"As the {who} {did}, {end}", 7, f"As the {who} {did} {end}"),
        ]
    names = "item condition disambPositionUnamb unambiguous disambPositionAmb ambiguous"
    pd.DataFrame(rows, columns=names.split()).to_csv(path, index=False)
    return path


def write_blimp(folder):
    sets = {
        "number": [(f"The {who} isn't late.", f"The {who} aren't late.") for who, *_ in _ITEMS],
        "order": [(f"The {w} {d}.", f"{w.title()} the {d}.") for _, _, w, d in _ITEMS],
    }
    folder.mkdir()
    for name, pairs in sets.items():
        shared = {"field": "syntax", "UID": name, "simple_LM_method": True}
        records = (
            {"sentence_good": good, "sentence_bad": bad, **shared, "pairID": str(number)}
            for number, (good, bad) in enumerate(pairs)
        )
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
    return folder


def write_stand_ins(assets):
    write_sap(assets / "sap_garden_paths.csv")
    write_blimp(assets / "blimp")
