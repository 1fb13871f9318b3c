"""The options that commands share."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from spacy.cli._util import import_code
from typer import Option

from ..errors import ProbeError
from .command import command as command

if TYPE_CHECKING:
    from ..compute.runner import Runner
    from ..probe import Probe

Model = Annotated[str | None, Option(help="A hub name or a folder. Default: by language.")]
Precision = Annotated[
    str | None, Option(help="float32 (default), bfloat16, or for a fitted probe int8.")
]
Protocol = Annotated[
    str | None,
    Option(help="supervised, self-trained, best, best-model-only, thesis-2022 or wu-2020."),
]
Lang = Annotated[str | None, Option(help="Default: a UD file name's prefix, else xx.")]
Code = Annotated[Path | None, Option(help="A Python file that registers your own parts.")]
Lines = Annotated[
    str, Option(help="In plain text, what a line end means: auto, break, join or whole.")
]
WordMode = Annotated[
    str, Option("--words", help="auto, or spaces: a word is what stands between spaces.")
]
Config = Annotated[Path | None, Option(help="Your own config file; it overrides the protocol.")]
Overrides = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="One setting, as method.layer=4.")
]
FunctionHeads = Annotated[
    bool, Option("--function-heads", help="Make case, mark, aux and cop the heads in gold.")
]


def _number(text: str) -> int | None:
    return int(text) if text else None


@dataclass
class Subset:
    limit: Annotated[
        int | None, Option(help="Take the first N sentences only.", metavar="N", parser=_number)
    ] = None
    every: Annotated[int, Option(help="Take every Nth sentence only.")] = 1


@dataclass
class ProbeOptions:
    model: Model = None
    method: Annotated[str | None, Option(help="saliency (default), perturbed_masking, ...")] = None
    decoder: Annotated[str | None, Option(help="eisner (default), mst, argmax, ...")] = None
    precision: Precision = None
    lang: Lang = None
    protocol: Protocol = None
    fitted: Annotated[Path | None, Option(help="A folder that `fit` wrote.")] = None
    config: Config = None
    overrides: Overrides = None
    code: Code = None

    @property
    def files(self) -> list[Path | None]:
        """The user's own files among these options, which no output may replace."""
        from ..methods.fitted.weights import ARRAYS, RECORD

        fitted = [self.fitted / name for name in (RECORD, ARRAYS) if self.fitted]
        return [self.config, self.code, *fitted]

    def keywords(self, function_heads: bool = False) -> dict[str, Any]:
        """As `Probe.of` takes them. The user's code is imported, so that its names are known."""
        import_code(self.code)
        names = ("protocol", "fitted", "config", "model", "method", "decoder", "precision")
        overrides = parse_overrides(self.overrides, function_heads)
        return {name: getattr(self, name) for name in names} | {"overrides": overrides}

    def probe(self, lang: str, runner: "Runner", function_heads: bool = False) -> "Probe":
        from ..probe import Probe

        return Probe.of(lang, runner, **self.keywords(function_heads))


@dataclass
class RunnerOptions:
    cache: Annotated[Path | None, Option(help="The matrix cache. Default: in ~/.cache.")] = None
    gpu_id: Annotated[int, Option("--gpu-id", "-g", help="A GPU, or -1 for the CPU.")] = -1
    ray: Annotated[bool, Option("--ray", help="Run on a local Ray.")] = False
    ray_address: Annotated[str | None, Option(help="Run on this Ray cluster.")] = None
    workers: Annotated[int | None, Option(help="Ray actors. Default: one per GPU or 4 CPUs.")] = (
        None
    )

    def runner(self) -> "Runner":
        from ..compute.cluster import RayExecutor
        from ..compute.runner import Runner

        runner = Runner(self.cache, self.gpu_id)
        if self.ray or self.ray_address:
            runner.executor = RayExecutor(self.ray_address, self.workers)
        elif self.workers is not None:
            raise ProbeError("--workers needs --ray or --ray-address.")
        return runner


def parse_overrides(settings: list[str] | None, function_heads: bool = False) -> dict[str, Any]:
    """A value is JSON if it can be, and else a string."""
    overrides: dict[str, Any] = {"scoring.heads": "function"} if function_heads else {}
    for setting in settings or ():
        key, equals, value = setting.partition("=")
        if not equals:
            raise ProbeError(f"--set takes KEY=VALUE, as in method.layer=4, not {setting!r}.")
        try:
            overrides[key] = json.loads(value)
        except ValueError:
            overrides[key] = value
    return overrides
