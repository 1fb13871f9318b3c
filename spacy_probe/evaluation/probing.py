"""Running probes on a treebank's sentences. They get the words; gold stays here."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from ..common.words import Text
from ..config.supervision import supervision_of
from ..errors import ProbeError
from ..probe import Parsed, Probe, check_together, parse_together
from ..treebank import Sentence, Treebank
from .run import Run, describe_data, gold_sentences, scoring_of


def evaluate_probe(
    probe: Probe, treebank: Treebank, random_weights: bool = False, unseen: bool = False
) -> Run:
    """A probe is always run beside its controls. `unseen` leaves out what it was fitted to."""
    if unseen:
        seen = probe.has_seen([sentence.written for sentence in treebank.sentences])
        if seen.all():
            raise ProbeError("This probe was fitted to the gold trees of all these sentences.")
        probe.runner.say(f"Left out {seen.sum()} sentences that the probe was fitted to.")
        treebank = replace(treebank, sentences=list(compress(treebank.sentences, ~seen)))
    scoring = scoring_of(probe.settings.scoring)
    sentences = gold_sentences(treebank, scoring)
    name, record, controls = probe.name, probe.describe(), probe.controls(random_weights)
    own, *others = parse_gold([probe, *controls.values()], sentences)
    return Run(
        name=name,
        sentences=sentences,
        parses=own.sentences,
        scoring=scoring,
        supervision=supervision_of(record, [one.words for one in sentences], treebank.lang),
        controls={key: parsed.sentences for key, parsed in zip(controls, others, strict=True)},
        record=record | describe_data(treebank) | {"reused_sentences": own.reused},
    )


def check_gold(probes: Sequence[Probe], sentences: Sequence[Sentence]) -> None:
    """Raise what `parse_gold` would raise before its first pass."""
    check_together(probes, _scorable(probes, sentences), _names(sentences))


def parse_gold(probes: Sequence[Probe], sentences: Sequence[Sentence]) -> list[Parsed]:
    """Each probe's trees for sentences that are about to be scored."""
    roots = [sentence.root for sentence in sentences]
    return parse_together(probes, _scorable(probes, sentences), _names(sentences), roots)


def _scorable(probes: Sequence[Probe], sentences: Sequence[Sentence]) -> list[Text]:
    texts = [sentence.written for sentence in sentences]
    for probe in probes:
        probe.require_unseen(texts)
    return texts


def _names(sentences: Sequence[Sentence]) -> list[str]:
    return [f"{sentence.id} at {sentence.place()}" for sentence in sentences]
