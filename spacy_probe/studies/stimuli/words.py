"""The words that a table's cells were taken to name, so that a slip can be seen."""

from collections.abc import Sequence

import pandas as pd

from ...treebank.stimuli import Stimulus
from ...treebank.stimuli.sentences import WORD_ROLES

_SHOWN = 4


def named_words(stimuli: Sequence[Stimulus]) -> pd.DataFrame:
    """A row for each, with `target_id`, `target_word` and so on for the roles in use."""
    has_arcs = any(one.target for one in stimuli)
    has_critical = any(one.critical for one in stimuli)
    columns = {}
    for role in WORD_ROLES[:3] * has_arcs + WORD_ROLES[3:] * has_critical:
        words = [getattr(one, role) for one in stimuli]
        columns[f"{role}_id"] = pd.array(words, "Int64")
        columns[f"{role}_word"] = [*map(Stimulus.form, stimuli, words)]
    return pd.DataFrame(columns)


def first_words(stimuli: Sequence[Stimulus]) -> str:
    """The first few rows, to be shown before a model loads."""
    lines = [f"The words that were found, in {min(_SHOWN, len(stimuli))} of {len(stimuli)} rows:"]
    for one in stimuli[:_SHOWN]:
        named = {role: getattr(one, role) for role in WORD_ROLES}
        found = [f"{role} {one.form(word)!r}" for role, word in named.items() if word is not None]
        written = "".join(w + " " * s for w, s in zip(one.text, one.text.spaces, strict=True))
        lines.append(f"  {written.strip()!r}: {', '.join(found)}")
    return "\n".join(lines)
