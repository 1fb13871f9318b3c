"""Metrics, systems and tests in plain words, for the terminal and the report alike."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd

from ..common.supervision import Supervision
from ..config.labels import GIVEN_ROOT
from .scoring import Scoring
from .scoring.ceiling import CEILING

SIGNIFICANT = 0.05
METRIC_NAMES = {
    "uas": "UAS",
    "las": "LAS",
    "upos": "UPOS",
    "uuas": "UUAS",
    "ned": "NED",
    "root": "Root",
}
METRIC_MEANINGS = {
    "uas": "Unlabelled attachment score: words that got their gold head.",
    "las": "Labelled attachment score: words that got their gold head and relation.",
    "upos": "Words that got their gold word class.",
    "uuas": "Undirected UAS: gold arcs that were found, in either direction.",
    "ned": "Neutral edge direction: words under their gold head, child or grandparent.",
    "root": "Sentences whose gold root was found.",
}
_CONVENTIONS = {
    ("average", "sentences"): "Scores are means over sentences, not over words.",
    ("root", "numerator"): "In UAS and UUAS a correct root is a hit, but adds to no total.",
    ("undirected", "predicted"): "UUAS counts induced arcs that are gold in either direction.",
    ("heads", "function"): "Gold was converted so that function words are heads.",
}
_OFFSETS = {
    "fixed -1": "next word",
    "fixed +1": "previous word",
    "fixed -2": "two words ahead",
    "fixed +2": "two words back",
}
_MEANINGS = {  # of baselines and controls, by their keys
    "fixed -1": "Each word's head is the word after it.",
    "fixed +1": "Each word's head is the word before it.",
    "fixed -2": "Each word's head is the second word after it.",
    "fixed +2": "Each word's head is the second word before it.",
    "floating": "Reads each word's gold relation, and guesses its usual offset.",
    "random tree": "Words join the tree in random order, under random heads.",
    CEILING: "Reads gold: the best score possible without crossing arcs.",
    "same fit on layer 0": "The same fit on the model's input embeddings, which see no context.",
    "same fit from no-model trees": "The same fit, taught by trees that were made with no model.",
    "teacher": "The trees that taught the probe, before any fitting.",
    "priors, no model": "The method's built-in preferences alone, with the model taken out.",
    "distance, no model": "The same decoder with no model: nearer words are likelier heads.",
    "random weights": "The same method on the same architecture, untrained.",
}
_ANY_CONTROL = "A run that lacks what is being tested. Only the gain over it counts."
_FOLDERS = re.compile(r"""(?<![^\s=("'])(?:~?/|[A-Za-z]:\\)(?! )(?:[^/\\,()="']+[/\\]+)+""")


def system_name(system: str, keyed: bool = False) -> str:
    """`next word` for `fixed -1`. `keyed` adds the name that tables on disk use, in brackets."""
    titles = {
        key + note: title + f" ({key})" * keyed + note
        for key, title in _OFFSETS.items()
        for note in ("", GIVEN_ROOT)
    }
    return titles.get(system, system)


def system_meaning(key: str, kind: str) -> str:
    return _MEANINGS.get(key, _ANY_CONTROL if kind == "control" else "")


def conventions(scoring: Scoring) -> list[str]:
    """A sentence for each way in which the scores are not counted as usual."""
    return [text for (key, value), text in _CONVENTIONS.items() if getattr(scoring, key) == value]


def in_order(metrics: Iterable[str]) -> list[str]:
    """The order in which metrics are shown."""
    return sorted(metrics, key=[*METRIC_NAMES].index)


def main_metrics(metrics: Iterable[str]) -> list[str]:
    """Those of them that a short table shows."""
    return in_order({*metrics} - {"ned", "root"})


def supervision_text(supervision: Supervision) -> str:
    return f"Supervision: {supervision.level}. {supervision.text}"


def place(system: Any) -> str:
    """For an `Identity`, such as `layer 8, head 3`."""
    numbers = {"step": system.step, "layer": system.layer, "head": system.head}
    return ", ".join(f"{key} {number}" for key, number in numbers.items() if number is not None)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def percent(share: float) -> str:
    return "n/a" if pd.isna(share) else f"{100 * share:z.1f}"


def interval_text(value: float, *bounds: float) -> str:
    if pd.isna(value) or not bounds:
        return percent(value)
    return f"{percent(value)} ({', '.join(map(percent, bounds))})"


def p_text(p_value: float) -> str:
    """Resampling cannot tell smaller values apart."""
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def outcome(test: Any) -> str:
    """`ahead`, `behind` or `level`, for a row of `significance` or `compare`."""
    if not (test.p_value < SIGNIFICANT and abs(test.difference) > 0):
        return "level"
    return "ahead" if test.difference > 0 else "behind"


def verdict(test: Any, subject: str, rival: str) -> str:
    """One paired test as a sentence."""
    metric, result = METRIC_NAMES[test.metric], outcome(test)
    if pd.isna(test.difference):
        return f"There is nothing here for {metric} to count."
    scores = f"{percent(test.score)}% against {percent(test.against_score)}%"
    if result == "level":
        return f"In {metric}, {subject} is not clearly different from {rival}: " + (
            f"{scores} ({p_text(test.p_value)})."
        )
    sign, verb = (1, "beats") if result == "ahead" else (-1, "trails")
    low, high = map(percent, sorted((sign * test.low, sign * test.high)))
    return (
        f"In {metric}, {subject} {verb} {rival} by {percent(sign * test.difference)} points:"
        f" {scores} (gap {low} to {high}, {p_text(test.p_value)})."
    )


def without_folders(text: str) -> str:
    """Any absolute path in the text, cut down to its last part."""
    if re.match(r"~?/|[A-Za-z]:\\", text):
        return re.split(r"[/\\]", text.rstrip("/\\"))[-1]
    return _FOLDERS.sub("", text)


def short_names(paths: Iterable[str]) -> dict[str, str]:
    """For each path or hub name, as few of its last parts as tell it from the others."""
    parts = {path: [part for part in re.split(r"[/\\]", path) if part] for path in paths}
    names: dict[str, str] = {}
    for depth in range(1, max(map(len, parts.values()), default=0) + 1):
        endings = {path: "/".join(own[-depth:]) for path, own in parts.items()}
        uses = Counter(endings.values())
        names = {path: end for path, end in endings.items() if uses[end] == 1} | names
    return {path: names.get(path, "/".join(own)) for path, own in parts.items()}
