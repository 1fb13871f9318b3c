"""A probe: a model, a method and a decoder."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .. import registry
from ..common.impact import Impact
from ..common.parse import Parse
from ..common.supervision import Supervision
from ..common.words import Text, Words
from ..compute.runner import Runner
from ..config import labels
from ..config.settings import Settings, load_settings
from ..config.supervision import supervision_of
from ..decoders import decode_many, reads_gold
from ..errors import ProbeError
from ..methods import Method, controls_for
from ..methods.fitted import Fitted, Weights, fitted_parts, seen
from ..models import Encoder
from ..treebank import Treebank
from ..treebank.languages import language_code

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
        return cls.with_settings(load_settings(language_code(lang), **options), runner or Runner())

    @staticmethod
    def with_settings(settings: Settings, runner: Runner) -> "Probe":
        """A `FittedProbe` if the settings name one."""
        from .fitted import FittedProbe

        return (FittedProbe if isinstance(settings.method, Fitted) else Probe)(settings, runner)

    def but(self, *, method: Any = None, decoder: Any = None, **model: Any) -> "Probe":
        """The same probe with another method, another decoder, or other model settings."""
        settings = replace(
            self.settings,
            model=self.settings.model | model,
            method=registry.methods.build(method or self.settings.method),
            decoder=registry.decoders.build(decoder or self.settings.decoder),
        )
        return Probe.with_settings(settings, self.runner)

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
        return [part.found for part in fitted_parts(self.method)] if is_fitted else []

    @property
    def fitted_to_gold(self) -> bool:
        return any(weights.gold for weights in self.fitted)

    @cached_property
    def supervision(self) -> Supervision:
        """How much this probe owes to gold trees, whatever it is run on."""
        return self.supervision_on()

    def supervision_on(self, texts: Sequence[Words] = (), lang: str | None = None) -> Supervision:
        """The same, and whether it was tuned on these sentences or never saw this language."""
        record = {"model": {"layers": self.encoder.layers}, "settings": self._as_run()}
        return supervision_of(record, texts, lang)

    @property
    def labelled(self) -> bool:
        """Whether its parses have relations and word classes."""
        return False

    def has_seen(self, texts: Sequence[Words]) -> np.ndarray:
        """(sentences,): whether the probe was fitted to that sentence's gold tree."""
        return seen.seen_by(self.fitted, texts)

    def require_unseen(self, texts: Sequence[Words]) -> None:
        seen.require_unseen(self.fitted, texts)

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
        return {"model": self.settings.model | identity, "settings": self._as_run()}

    def _as_run(self) -> dict[str, Any]:
        as_run = replace(self.settings, method=self.method, precision=self.encoder.precision)
        settings = as_run.describe()
        if self.fitted:
            settings["fitted"] = [weights.record for weights in self.fitted]
        return settings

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
        return self.parse_group([self], [*map(Text.of, texts)], names, None)[0].sentences

    @property
    def group(self) -> Hashable:
        """Probes of one model that have the same value here can go into one `parse_group`."""
        return None

    @classmethod
    def parse_group(
        cls,
        probes: Sequence[Any],
        texts: Sequence[Text],
        names: Sequence[str] | None,
        gold_roots: Sequence[int | None] | None,
    ) -> list[Parsed]:
        """Probes that differ only in their decoder share one method, and so its matrices."""
        methods = list({id(probe.method): probe.method for probe in probes}.values())
        impacts, reused = probes[0].runner.measure(probes[0].encoder, methods, texts, names)
        impacts_of, results = dict(zip(map(id, methods), impacts, strict=True)), []
        for probe in probes:
            own = impacts_of[id(probe.method)]
            heads = decode_many(probe.settings.decoder, own, texts, gold_roots)
            results.append(Parsed([*map(Parse, heads, own)], reused))
        return results

    def fit(self, treebanks: Sequence[Treebank], **options: Any) -> "Probe":
        """A probe of the same model, fitted to these treebanks; see `fitting.fit_probe`."""
        from .fitting import fit_probe

        return fit_probe(self, treebanks, **options)

    def require_no_gold_root(self) -> None:
        if self.given_root:
            raise ProbeError(
                "This decoder is given the gold root, so only `evaluate` runs it."
                " To parse, choose another decoder, such as eisner."
            )
