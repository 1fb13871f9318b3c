"""The one path from words to heads. The component, the commands and the studies all take it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from . import registry
from .common.impact import Impact
from .common.parse import Parse
from .common.supervision import Supervision
from .common.words import Text, Words
from .compute.measuring import prepare
from .compute.runner import Runner
from .config import labels
from .config.settings import Settings, load_settings
from .config.supervision import supervision_of
from .decoders import decode_many, reads_gold
from .errors import ProbeError
from .fitting import MAX_WORDS, Lessons, Sample, fit_weights
from .methods import Method, controls_for
from .methods.combine import Composite
from .methods.fitted import Fitted, Weights
from .models import Encoder
from .treebank import Treebank
from .treebank.languages import language_code

RANDOM_WEIGHTS = "random weights"


class Parsed(NamedTuple):
    """One probe's results for a corpus."""

    sentences: list[Parse]
    reused: int  # how many of them the cache had whole


@dataclass(frozen=True, eq=False)
class Probe:
    """A model, a method and a decoder. The model loads on first use.

    A sentence is a list of words, or a `Text`, which also knows where the spaces are. `names`
    label the sentences in error messages.
    """

    settings: Settings
    runner: Runner = field(default_factory=Runner)

    @classmethod
    def of(cls, lang: str = "xx", runner: Runner | None = None, **options: Any) -> "Probe":
        """`options` are the component's settings, and also `config` and `overrides`."""
        return cls(load_settings(language_code(lang), **options), runner or Runner())

    def but(self, *, method: Any = None, decoder: Any = None, **model: Any) -> "Probe":
        """The same probe with another method, another decoder, or other model settings."""
        settings = replace(
            self.settings,
            model=self.settings.model | model,
            method=registry.methods.build(method or self.settings.method),
            decoder=registry.decoders.build(decoder or self.settings.decoder),
        )
        return Probe(settings, self.runner)

    @property
    def encoder(self) -> Encoder:
        settings = self.settings
        return self.runner.encoder(settings.model, settings.precision, settings.token_budget)

    @cached_property
    def method(self) -> Method:
        """The method, with the defaults that depend on the model filled in."""
        return self.settings.method.resolved(self.encoder)

    @property
    def given_root(self) -> bool:
        return reads_gold(self.settings.decoder)

    @property
    def fitted(self) -> list[Weights]:
        """The weights of the fitted probes that the method is, or is made of."""
        is_fitted = bool(fitted_parts(self.settings.method))  # if not, no model need be opened
        return [part.weights for part in fitted_parts(self.method)] if is_fitted else []

    @property
    def fitted_to_gold(self) -> bool:
        return any(weights.gold for weights in self.fitted)

    @cached_property
    def supervision(self) -> Supervision:
        """How much this probe owes to gold trees, whatever it is run on."""
        return supervision_of(self.describe())

    @property
    def labelled(self) -> bool:
        """Whether its parses have relations and word classes."""
        return False

    def has_seen(self, texts: Sequence[Words]) -> np.ndarray:
        """(sentences,): whether the probe was fitted to that sentence's gold tree."""
        seen = np.zeros(len(texts), bool)
        for weights in self.fitted:
            seen |= weights.was_fitted_to(texts)
        return seen

    def require_unseen(self, texts: Sequence[Words]) -> None:
        """Refuse to score sentences whose gold trees the probe was fitted to."""
        if (seen := self.has_seen(texts)).any():
            opening = " ".join(texts[int(seen.argmax())])[:60]
            raise ProbeError(
                f"This probe was fitted to the gold trees of {seen.sum()} of these {len(texts)}"
                f" sentences, such as {opening!r}, so their score would mean nothing. Score other"
                " sentences, or leave those out with `evaluate --unseen`."
            )

    @property
    def name(self) -> str:
        """The model, the protocol, and whatever else tells this probe from another."""
        method = self.settings.method if self.settings.protocol else self.method
        return labels.label(replace(self.settings, method=method, precision=self.encoder.precision))

    @property
    def label(self) -> str:
        """The name, and how the probe reads gold if it does."""
        return self.name + labels.gold_note(self.given_root, self.fitted_to_gold)

    def describe(self) -> dict[str, Any]:
        """What a result records: the model's identity, and every setting as it was run."""
        checkpoint = self.encoder.checkpoint
        identity = checkpoint.provenance() | {"fingerprint": checkpoint.fingerprint}
        identity["layers"] = self.encoder.layers
        as_run = replace(self.settings, method=self.method, precision=self.encoder.precision)
        settings = as_run.describe()
        if self.fitted:
            settings["fitted"] = [weights.record for weights in self.fitted]
        return {"model": self.settings.model | identity, "settings": settings}

    def controls(self, random_weights: bool = False) -> dict[str, "Probe"]:
        """By name, the probes whose scores must stand beside this one's."""
        methods = controls_for(self.method, self.encoder)
        controls = {name: self.but(method=method) for name, method in methods.items()}
        if random_weights and self.fitted:
            raise ProbeError(
                "A fitted probe means nothing on other weights, random ones included. For that"
                " control, fit another with `--set model.random_seed=0`."
            )
        if random_weights:
            controls[RANDOM_WEIGHTS] = self.but(random_seed=0)
        return controls

    def measure(self, texts: Sequence[Words], names: Sequence[str] | None = None) -> list[Impact]:
        """Each sentence's impact matrix."""
        return self.runner.measure(self.encoder, [self.method], texts, names).impacts[0]

    def parse(self, texts: Sequence[Words], names: Sequence[str] | None = None) -> list[Parse]:
        """Each sentence's matrix and heads, from the words alone."""
        self.require_no_gold_root()
        return parse_together([self], texts, names)[0].sentences

    def fit(
        self,
        treebanks: Sequence[Treebank],
        *,
        gold: bool = False,
        teacher: "Probe | None" = None,
        layers: Sequence[int] | None = None,
        max_words: int = MAX_WORDS,
        seed: int = 0,
    ) -> "Probe":
        """A probe of the same model, self-trained on these words or fitted to their gold trees."""
        if teacher and gold:
            raise ProbeError("A probe that is fitted to gold trees has no teacher. Choose one.")
        sample, lessons = Sample.of(treebanks, max_words, seed, gold), None
        if teacher:
            if teacher.fitted_to_gold:
                raise ProbeError("That probe was fitted to gold trees, so it cannot be a teacher.")
            lessons = Lessons(teacher.settings.model["name"], teacher.measure(sample.texts))
        model = self.settings.model
        weights = fit_weights(self.encoder, self.runner, model, sample, layers, lessons)
        kept = {name: getattr(self.settings, name) for name in ("precision", "token_budget")}
        return Probe(load_settings(fitted=weights, model=model, **kept), self.runner)

    def require_no_gold_root(self) -> None:
        if self.given_root:
            raise ProbeError(
                "This decoder is given the gold root, so only `evaluate` runs it."
                " To parse, choose another decoder, such as eisner."
            )


def fitted_parts(method: Method) -> list[Fitted]:
    """The fitted probes that a method is, or is made of."""
    if isinstance(method, Composite):
        return [part for member in method.members() for part in fitted_parts(member)]
    return [method] if isinstance(method, Fitted) else []


def check_together(
    probes: Sequence[Probe], texts: Sequence[Words], names: Sequence[str] | None = None
) -> None:
    """Raise what `parse_together` would raise before its first pass."""
    for group in _by_model(probes):
        prepare(group[0].encoder, _methods(group), [*map(Text.of, texts)], names)


def parse_together(
    probes: Sequence[Probe],
    texts: Sequence[Words],
    names: Sequence[str] | None = None,
    gold_roots: Sequence[int | None] | None = None,
) -> list[Parsed]:
    """Each probe's results. Probes of one model share its passes, and each model loads once.

    This is the one place where gold can reach a decoder, and only one that declares it.
    """
    texts = [*map(Text.of, texts)]
    results: dict[Probe, Parsed] = {}
    for group in _by_model(probes):
        methods = _methods(group)
        impacts, reused = group[0].runner.measure(group[0].encoder, methods, texts, names)
        impacts_of = dict(zip(map(id, methods), impacts, strict=True))
        for probe in group:
            own, roots = impacts_of[id(probe.method)], gold_roots if probe.given_root else None
            heads = decode_many(probe.settings.decoder, own, texts, roots)
            results[probe] = Parsed([*map(Parse, heads, own)], reused)
    return [results[probe] for probe in probes]


def _by_model(probes: Sequence[Probe]) -> Iterator[list[Probe]]:
    groups: dict[str, list[Probe]] = {}
    for probe in probes:
        model = [probe.settings.model, probe.settings.precision]
        groups.setdefault(json.dumps(model, sort_keys=True, default=str), []).append(probe)
    return iter(groups.values())


def _methods(probes: Sequence[Probe]) -> list[Method]:
    """Probes that differ only in their decoder share one method, and so its matrices."""
    return list({id(probe.method): probe.method for probe in probes}.values())
