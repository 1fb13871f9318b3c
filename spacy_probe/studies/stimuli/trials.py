"""A stimulus as one model gets it for steering: in its own units, and with the foil put in."""

from typing import Any

from ...common.words import Text, is_punctuation
from ...errors import ProbeError
from ...methods.pushing import Arc
from ...methods.steering import Trial
from ...models import Encoder
from ...models.written import as_written
from ...treebank.stimuli import Stimulus
from ...treebank.unspaced import UNSPACED


def trial_of(stimulus: Stimulus, encoder: Encoder) -> tuple[Trial, list[int]]:
    """The trial, and the ID of the word that each of its units stands for."""
    assert stimulus.target and stimulus.critical and stimulus.foil
    text, units = as_written(stimulus.text, encoder.checkpoint.vocabulary)
    name = encoder.checkpoint.name

    def unit(role: str) -> int:
        word: Any = getattr(stimulus, role) or stimulus.target  # the root has the target's place
        found = units[word - 1]
        if found is None or (role == "critical" and text[found] != stimulus.form(word)):
            raise ProbeError(
                f"for {name}, the {role} {stimulus.form(word)!r} shares a piece with its neighbour."
                " Use --words spaces, and name the two as one word."
            )
        return found

    critical, target, expected, distractor = map(unit, ("critical", *Arc._fields))
    seen = critical if encoder.causal else len(text)
    for role, position in (("target", target), ("distractor", distractor)):
        if position >= seen:
            remedy = " To cut the target from its head, make the distractor `root`."
            raise ProbeError(
                f"{name} is causal, so it sees only the words before the critical one, and the"
                f" {role} {text[position]!r} is not among them.{remedy * (role == 'distractor')}"
            )
    arc = Arc(target, expected if expected < seen else None, distractor)
    trial = Trial(text, _foiled(text, critical, stimulus.foil), critical, arc)
    own, foiled = encoder.split(text), encoder.split(trial.foiled)
    if len(own) > 1 or len(foiled) > 1:
        raise ProbeError(f"the sentence is longer than {name} reads at once.")
    if own[0].ids.tolist() == foiled[0].ids.tolist():
        raise ProbeError(f"to {name}, the foil and the critical word are the same.")
    return trial, [word for word, found in enumerate(units, start=1) if found is not None]


def _foiled(text: Text, critical: int, foil: str) -> Text:
    """A comma in a word's place closes up to the word before, and a word in a comma's does not."""
    words, spaces = [*text.words], [*text.spaces]
    if critical and is_punctuation(foil) != is_punctuation(words[critical]):
        spaces[critical - 1] = not (is_punctuation(foil) or UNSPACED.search(foil))
    words[critical] = foil
    return Text.of(words, spaces)
