"""A table's rows as sentences: with words of interest, or as minimal pairs."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from unicodedata import normalize

from ...common.words import Text, is_blank
from ...errors import ProbeError
from ..languages import ANY_LANGUAGE
from ..text import text_sentences
from .naming import find_word
from .table import Layout, Mention, Table, read_table

WORD_ROLES = ("target", "expected", "distractor", "critical")
_ARC, _STEERING = ("sentence", "target", "expected"), ("distractor", "critical", "foil")
_PAIRS = (("good", "bad"), ("sentence_good", "sentence_bad"))  # the latter are BLiMP's
_JOINED = re.compile(r"\w['\u2019-]\w")  # languages differ on whether this is one word


class Stimulus(NamedTuple):
    """Words are numbered as in CoNLL-U: from 1, with 0 for the root."""

    place: str
    text: Text
    target: int | None = None
    expected: int | None = None
    distractor: int | None = None
    critical: int | None = None
    foil: str | None = None

    def form(self, word: int | None) -> str | None:
        return None if word is None else ["root", *self.text][word]


class Pair(NamedTuple):
    place: str
    good: str
    bad: str


def read_stimuli(
    source: Any,
    layout: Layout,
    lang: str,
    words: str | None = None,
    steering: bool = False,
    foil: str | None = None,
) -> tuple[Table, list[Stimulus]]:
    """One for each row. A row names an arc, or a critical word, or for `steering` all and a foil.

    `words` is None if the user has not said how positions are counted. `foil` serves for every row.
    """
    if steering:
        needed = [(*_ARC, *(role for role in _STEERING if role != "foil" or not foil))]
        table = read_table(source, needed, (), layout)
    else:
        table = read_table(source, [_ARC, ("sentence", "critical")], WORD_ROLES, layout)
    doubtful: list[str] = []

    def read(place: str, roles: dict[str, Mention]) -> Stimulus:
        given = {role: entry for role, entry in roles.items() if entry.cell}
        has_arc = "critical" not in given or any(role in given for role in WORD_ROLES[:3])
        _require(given, needed[0] if steering else _ARC if has_arc else ("sentence",))
        text = sentence_text(given["sentence"].cell, lang, words or "auto")
        found = {role: find_word(given[role], role, text) for role in WORD_ROLES if role in given}
        if furthest := max((word for word, counted in found.values() if counted), default=0):
            if words is None and lang == ANY_LANGUAGE:
                _require_one_count(given["sentence"].cell, text, furthest)
            if words is None and not all(text.spaces[: furthest - 1]):
                doubtful.append(place)
        named = {role: word for role, (word, _) in found.items()}
        own_foil = normalize("NFC", foil or given["foil"].cell).strip() if steering else None
        return _checked(Stimulus(place, text, **named, foil=own_foil))

    stimuli = table.each(read)
    if doubtful:
        table.design.notes.append(
            f"Positions count punctuation and clitics as words, which matters in {len(doubtful)}"
            f" of the rows, the first being {doubtful[0]}. If the table counts between spaces, as"
            " published items often do, use --words spaces."
        )
    return table, stimuli


def read_pairs(source: Any, layout: Layout) -> tuple[Table, list[Pair]]:
    """One for each row. BLiMP names its sets under `UID`."""
    table = read_table(source, _PAIRS, (), layout, ("condition", "set", "UID"))

    def read(place: str, roles: dict[str, Mention]) -> Pair:
        names = next((pair for pair in _PAIRS if roles.keys() >= set(pair)), _PAIRS[0])
        _require({role: entry for role, entry in roles.items() if not is_blank(entry.cell)}, names)
        return Pair(place, *(" ".join(roles[name].cell.split()) for name in names))

    return table, table.each(read)


def sentence_text(sentence: str, lang: str, words: str) -> Text:
    """One sentence, whatever its punctuation. A word that shows nothing is left out."""
    sentences = text_sentences(" ".join(sentence.split()), lang, "whole", words)
    if not sentences:
        raise ProbeError("the sentence has no words.")
    forms: list[str] = []
    spaces: list[bool] = []
    for form, space in zip(sentences[0].words, sentences[0].spaces, strict=True):
        if not is_blank(form):
            forms.append(form)
            spaces.append(space)
        elif spaces:
            spaces[-1] |= space
    return Text.of(forms, spaces)


def _require(given: Mapping[str, Mention], roles: tuple[str, ...]) -> None:
    if empty := [role for role in roles if role not in given]:
        raise ProbeError(f"there is nothing under {' or '.join(map(repr, empty))}.")


def _require_one_count(sentence: str, text: Text, position: int) -> None:
    """Without a language, a position is taken only if no way of counting words would change it."""
    counted = text.words[:position]
    in_english = sentence_text(sentence, "en", "auto").words[:position]
    if counted != in_english or any(map(_JOINED.search, counted)):
        raise ProbeError(
            f"which word is number {position} depends on the language. Name it, as in --lang en,"
            " or count between spaces with --words spaces."
        )


def _checked(stimulus: Stimulus) -> Stimulus:
    for role in ("target", "critical"):
        if getattr(stimulus, role) == 0:
            raise ProbeError(f"the {role} must be a word. Positions count from 1.")
    arc = {role: word for role in WORD_ROLES[:3] if (word := getattr(stimulus, role)) is not None}
    if len(set(arc.values())) < len(arc):
        raise ProbeError(f"{', '.join(arc)} must be different words.")
    foil = stimulus.foil
    if foil is not None and (is_blank(foil) or foil == stimulus.form(stimulus.critical)):
        raise ProbeError("the foil must be another word than the critical one.")
    return stimulus
