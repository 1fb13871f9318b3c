"""Reading the record of a fitted probe in format 1."""

from typing import Any

_NINE = "de_gsd en_ewt es_gsd fa_seraji ja_gsd ko_gsd ru_gsd tr_boun zh_gsd"
# What its teachers were tuned on, which it did not record.
FIRST_TUNING = {"settings": 25, "files": [f"{name}-dev-r2.9.conllu" for name in _NINE.split()]}
# Format 1 named each of the teacher's terms. These are their factors.
_FACTORS = {
    "link": "link",
    "distance": "distance",
    "punctuation_distance": "punctuation distance",
    "likeness": "content likeness",
    "likeness_to_earlier": "content likeness_to_earlier",
    "function_on_verb": "function head_verbness",
    "function_side": "function side",
    "content_side": "content side",
    "root_late": "root head_late verb_final",
    **{f"head_{cue}": f"head_{cue}" for cue in ("common", "receives", "gives", "aloof", "unlike")},
    **{f"function_side_{cue}": f"function side {cue}" for cue in ("opens", "prepositions")},
    **{
        f"content_side_{cue}": f"content side {cue}"
        for cue in ("leans", "prepositions", "premodifiers")
    },
    **{
        f"root_{cue}": f"root head_{cue}"
        for cue in ("common", "receives", "gives", "far", "punctuated", "unlike")
    },
}


def from_version_1(record: dict[str, Any]) -> dict[str, Any]:
    """The record in format 2. The arrays stay as they are: maps with no labels and no scaling."""
    settings = dict(record["settings"])
    if weights := settings.pop("teacher_weights", None):
        settings["teacher_terms"] = [
            {"factors": _FACTORS[name].split(), "weight": weight}
            for name, weight in weights.items()
        ]
    return record | {
        "format_version": 2,
        "settings": settings | {"temperature": 1.0, "teacher_layers": settings["layers"]},
        "tuning": FIRST_TUNING,
        "decoder": {"@probe_decoders": "rooted_eisner", "final_punctuation": True},
    }
