"""Models x methods x layers x decoders x treebanks, from one config."""

import dataclasses
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from .. import registry
from ..common.files import StrPath, write_files
from ..config.layering import read_config, require_known, scoring_of
from ..config.settings import Settings, load_settings
from ..decoders import Decoder, reads_gold
from ..errors import ProbeError
from ..evaluation.analysis.headline import score_columns
from ..evaluation.run import describe_data, gold_sentences
from ..evaluation.runner import NO_MODEL, Runner, decode_all
from ..evaluation.scoring import METRICS, Gold, Scoring, baselines
from ..evaluation.scoring.baselines import GIVEN_ROOT
from ..evaluation.storage import FORMAT_VERSION, table_files, to_json
from ..methods import Method
from ..models import Encoder
from ..treebank import Treebank, read_treebank


@dataclass(frozen=True)
class _Plan:
    """The `[sweep]` section. The model "default" is that of each treebank's language."""

    treebanks: Any = ()
    models: Any = ("default",)
    methods: Any = ("saliency",)
    layers: Any = "all"
    decoders: Any = ("eisner",)
    precision: str = "float32"
    limit: int | None = None
    every: int = 1

    def __post_init__(self) -> None:
        lists = ["treebanks", "models", "methods", "decoders"] + ["layers"] * (self.layers != "all")
        for name in lists:
            if not (isinstance(getattr(self, name), list | tuple) and getattr(self, name)):
                raise ProbeError(f"sweep.{name} must be a list with at least one entry.")


def sweep(
    config: StrPath,
    output: StrPath | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    runner: Runner | None = None,
) -> pd.DataFrame:
    """A row of scores for every combination. With `output`, also tables and a report there."""
    sections = read_config(config, ("sweep", "scoring"))
    options = sections["sweep"] | dict(overrides or {})
    require_known(options, "sweep", _Plan)
    plan, scoring, runner = _Plan(**options), scoring_of(sections), runner or Runner()
    methods = [registry.methods.build(spec) for spec in plan.methods]
    decoders = [registry.decoders.build(spec) for spec in plan.decoders]
    treebanks = [
        read_treebank(p).sample(plan.limit, plan.every).require_heads() for p in plan.treebanks
    ]

    # Load and check everything once before the first long computation.
    cells = []
    for model, treebank in product(plan.models, treebanks):
        name = None if model == "default" else model
        settings = load_settings(treebank.lang, model=name, precision=plan.precision)
        encoder = runner.encoder(settings)
        variants = [v for method in methods for v in _variants(method, plan.layers, encoder)]
        runner.check(settings, [method for _, method in variants], treebank.sentences)
        record = {"model": runner.describe_model(settings), **describe_data(treebank)}
        cells.append((treebank, settings, variants, record | {"precision": encoder.precision}))
    table = pd.concat(
        [
            _score(runner, treebank, settings, variants, decoders, scoring)
            for treebank, settings, variants, _ in cells
        ],
        ignore_index=True,
    )
    if output is not None:
        from ..report import sweep_html

        record = {
            "format_version": FORMAT_VERSION,
            "sweep": dataclasses.asdict(plan),
            "scoring": dataclasses.asdict(scoring),
            "runs": [cell[-1] for cell in cells],
        }
        files = {"sweep.json": to_json(record), "report.html": sweep_html(table)}
        write_files(output, files | table_files({"sweep": table}, ""))
    return table


def _label(parts: registry.Parts, part: Any) -> str:
    """The name, and the options other than `layer` that are not the defaults."""
    options = [
        f"{field.name}={parts.describe(value)}"
        for field in dataclasses.fields(part)
        if field.name != "layer"
        and (value := getattr(part, field.name)) != field.default
        and parts.name(value) != field.default
    ]
    return parts.name(part) + (f"({', '.join(options)})" if options else "")


def _variants(method: Any, layers: Any, encoder: Encoder) -> Iterator[tuple[str, Method]]:
    """The method at each layer; "all" means all that it has. A method without layers, once."""
    label = _label(registry.methods, method)
    variants = [method]
    if hasattr(method, "layer") and layers == "all":
        method.check(encoder)
        variants = []
        for layer in range(encoder.layers + 1):
            with suppress(ProbeError):
                replace(method, layer=layer).check(encoder)
                variants.append(replace(method, layer=layer))
    elif hasattr(method, "layer"):
        variants = [replace(method, layer=layer) for layer in layers]
    yield from ((label, variant) for variant in variants)
    if control := method.control():
        yield f"{label}: {NO_MODEL}", control


def _score(
    runner: Runner,
    treebank: Treebank,
    settings: Settings,
    variants: list[tuple[str, Method]],
    decoders: list[Decoder],
    scoring: Scoring,
) -> pd.DataFrame:
    sentences = gold_sentences(treebank, scoring)
    gold = Gold(sentences)
    impacts = runner.measure(settings, [method for _, method in variants], sentences).impacts
    rows, tallies = [], []
    for decoder in decoders:
        rivals = baselines(gold, reads_gold(decoder))
        best = {
            f"baseline_{metric}": max(
                scoring.tally(metric, gold, r.heads, "with").score for r in rivals
            )
            for metric in METRICS
        }
        for (label, method), matrices in zip(variants, impacts, strict=True):
            heads = np.concatenate(decode_all(decoder, matrices, sentences))
            tallies += [scoring.tally(metric, gold, heads, "with") for metric in METRICS]
            rows.append(
                {
                    "treebank": treebank.path,
                    "sentences": len(sentences),
                    "model": settings.model["name"],
                    "method": label,
                    "layer": getattr(method, "layer", None),
                    "decoder": _label(registry.decoders, decoder)
                    + GIVEN_ROOT * reads_gold(decoder),
                    **best,
                }
            )
    return pd.DataFrame(rows).astype({"layer": "Int64"}).join(score_columns(tallies))
