"""Corpus runs: settings and a treebank in, heads or a `Run` out."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from .. import registry
from ..common.files import StrPath
from ..common.impact import Impact
from ..compute.cache import Cache, default_folder
from ..compute.measuring import Executor, Measurement, in_process, measure, prepare
from ..config.settings import Settings, load_settings
from ..decoders import Decoder, decode, reads_gold
from ..errors import ProbeError
from ..methods import Method
from ..models import Encoder, load_checkpoint
from ..treebank import Sentence, Treebank, read_treebank, with_induced_heads
from .run import Run, describe_data, gold_sentences

NO_MODEL = "priors, no model"
RANDOM_WEIGHTS = "random weights"


@dataclass
class Runner:
    """Where the work is done and kept. None of this changes a result."""

    cache: StrPath | None = None  # None: the default folder
    gpu_id: int = -1
    verbose: bool = True
    executor: Executor = in_process
    _loaded: dict[str, Encoder] = field(default_factory=dict, init=False, repr=False)

    def say(self, message: str) -> None:
        if self.verbose:
            print(message, file=sys.stderr)

    def encoder(self, settings: Settings) -> Encoder:
        """Only the latest model is kept in memory."""
        key = json.dumps([settings.model, settings.precision, settings.token_budget])
        if key not in self._loaded:
            self._loaded.clear()
            if self.executor is in_process and self.gpu_id >= torch.cuda.device_count():
                raise ProbeError(f"There is no GPU {self.gpu_id}. Leave --gpu-id out for the CPU.")
            device = f"cuda:{self.gpu_id}" if self.gpu_id >= 0 else "cpu"
            seed = settings.model.get("random_seed")
            weights = "" if seed is None else f" with random weights (seed {seed})"
            self.say(f"Model: {settings.model['name']}{weights}, on {device}")
            checkpoint = load_checkpoint(**settings.model)
            self._loaded[key] = Encoder(
                checkpoint, settings.precision, device, settings.token_budget
            )
        return self._loaded[key]

    def describe_model(self, settings: Settings) -> dict[str, Any]:
        checkpoint = self.encoder(settings).checkpoint
        return settings.model | checkpoint.provenance() | {"fingerprint": checkpoint.fingerprint}

    def check(
        self, settings: Settings, methods: Sequence[Method], sentences: Sequence[Sentence]
    ) -> None:
        """Raise what `measure` would raise before its first pass."""
        words = [sentence.words for sentence in sentences]
        prepare(self.encoder(settings), methods, words, _names(sentences))

    def measure(
        self, settings: Settings, methods: Sequence[Method], sentences: Sequence[Sentence]
    ) -> Measurement:
        measurement = measure(
            self.encoder(settings),
            methods,
            [sentence.words for sentence in sentences],
            names=_names(sentences),
            cache=Cache(self.cache or default_folder()),
            progress=self.verbose,
            executor=self.executor,
        )
        self.say(f"Reused {measurement.reused} of {len(sentences)} sentences from the cache.")
        return measurement

    def induce(
        self, sentences: Sequence[Sentence], settings: Settings
    ) -> tuple[list[Impact], list[np.ndarray]]:
        """Matrices and heads, from the words alone."""
        if reads_gold(settings.decoder):
            raise ProbeError(
                "This decoder is given the gold root, so only `evaluate` runs it."
                " To parse, choose another: --decoder eisner."
            )
        (impacts,) = self.measure(settings, [settings.method], sentences).impacts
        return impacts, decode_all(settings.decoder, impacts, sentences)

    def parse(self, treebank: Treebank, settings: Settings) -> list[Sentence]:
        """The same sentences with induced heads."""
        heads = self.induce(treebank.sentences, settings)[1]
        return [*map(with_induced_heads, treebank.sentences, heads)]

    def evaluate(self, treebank: Treebank, settings: Settings, random_weights: bool = False) -> Run:
        """A method with priors is always run beside its control, the priors alone."""
        sentences = gold_sentences(treebank, settings.scoring)
        methods = [settings.method, *filter(None, [settings.method.control()])]
        (impacts, *priors), reused = self.measure(settings, methods, sentences)
        record = {
            "model": self.describe_model(settings),
            "settings": settings.describe() | {"precision": self.encoder(settings).precision},
            **describe_data(treebank),
            "reused_sentences": reused,
        }
        controls = {NO_MODEL: priors[0]} if priors else {}
        if random_weights:
            untrained = replace(settings, model=settings.model | {"random_seed": 0})
            (controls[RANDOM_WEIGHTS],) = self.measure(untrained, methods[:1], sentences).impacts
        return Run(
            name=run_name(settings),
            sentences=sentences,
            heads=decode_all(settings.decoder, impacts, sentences),
            scoring=settings.scoring,
            reads_gold=reads_gold(settings.decoder),
            impacts=impacts,
            controls={n: decode_all(settings.decoder, i, sentences) for n, i in controls.items()},
            record=record,
        )


def _names(sentences: Sequence[Sentence]) -> list[str]:
    return [f"{sentence.id} at {sentence.place()}" for sentence in sentences]


def decode_all(
    decoder: Decoder, impacts: Sequence[Impact], sentences: Sequence[Sentence]
) -> list[np.ndarray]:
    """The one place where gold can reach a decoder, and only one that declares it."""
    return [
        decode(decoder, impact, sentence.words, sentence.root if reads_gold(decoder) else None)
        for impact, sentence in zip(impacts, sentences, strict=True)
    ]


def run_name(settings: Settings) -> str:
    untrained = "" if settings.model.get("random_seed") is None else f" ({RANDOM_WEIGHTS})"
    model = Path(settings.model["name"]).name + untrained
    method = registry.methods.name(settings.method)
    return f"{model}, {method}, {registry.decoders.name(settings.decoder)}"


def evaluate(
    gold: StrPath,
    *,
    lang: str | None = None,
    limit: int | None = None,
    every: int = 1,
    random_weights: bool = False,
    runner: Runner | None = None,
    **options: Any,
) -> Run:
    """Induce trees for a treebank. `options` are those of `load_settings`."""
    treebank = read_treebank(gold).sample(limit, every)
    treebank = replace(treebank, lang=lang or treebank.lang)
    settings = load_settings(treebank.lang, **options)
    return (runner or Runner()).evaluate(treebank, settings, random_weights)
