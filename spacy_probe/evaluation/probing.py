"""Running probes on a treebank's sentences. They get the words; gold stays here."""

from collections.abc import Sequence

from ..probe import Parsed, Probe, check_together, parse_together
from ..treebank import Sentence, Treebank, with_induced_heads
from .run import Run, describe_data, gold_sentences, scoring_of


def evaluate_probe(probe: Probe, treebank: Treebank, random_weights: bool = False) -> Run:
    """A probe is always run beside its controls."""
    scoring = scoring_of(probe.settings.scoring)
    sentences = gold_sentences(treebank, scoring)
    name, record, controls = probe.name, probe.describe(), probe.controls(random_weights)
    own, *others = parse_gold([probe, *controls.values()], sentences)
    return Run(
        name=name,
        sentences=sentences,
        heads=[induced.heads for induced in own.sentences],
        scoring=scoring,
        given_root=probe.given_root,
        fitted_to_gold=probe.fitted_to_gold,
        impacts=[induced.impact for induced in own.sentences],
        controls={
            control: [induced.heads for induced in parsed.sentences]
            for control, parsed in zip(controls, others, strict=True)
        },
        record=record | describe_data(treebank) | {"reused_sentences": own.reused},
    )


def check_gold(probes: Sequence[Probe], sentences: Sequence[Sentence]) -> None:
    """Raise what `parse_gold` would raise before its first pass."""
    check_together(probes, [sentence.written for sentence in sentences], _names(sentences))


def parse_gold(probes: Sequence[Probe], sentences: Sequence[Sentence]) -> list[Parsed]:
    """Each probe's trees for sentences that are about to be scored."""
    texts, roots = [s.written for s in sentences], [s.root for s in sentences]
    return parse_together(probes, texts, _names(sentences), roots)


def parse_sentences(probe: Probe, sentences: Sequence[Sentence]) -> list[Sentence]:
    """The same sentences with induced heads."""
    parsed = probe.parse([sentence.written for sentence in sentences], _names(sentences))
    return [
        with_induced_heads(sentence, induced.heads, False, probe.fitted_to_gold)
        for sentence, induced in zip(sentences, parsed, strict=True)
    ]


def _names(sentences: Sequence[Sentence]) -> list[str]:
    return [f"{sentence.id} at {sentence.place()}" for sentence in sentences]
