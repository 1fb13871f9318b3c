"""The options that commands share, and how a fault reaches the terminal."""

import inspect
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option, Typer

from ..common.escaping import printable
from ..errors import ProbeError

if TYPE_CHECKING:
    from ..config.settings import Settings
    from ..evaluation.runner import Runner

probe = Typer(
    name="probe",
    help="Induce dependency trees from masked language models, and score them.",
    no_args_is_help=True,
)

Model = Annotated[str | None, Option(help="A hub name or a folder. Default: by language.")]
Precision = Annotated[str | None, Option(help="float32 (default) or bfloat16.")]
Protocol = Annotated[str | None, Option(help="best, best-model-only, thesis-2022 or wu-2020.")]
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
class Sample:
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
    lang: Annotated[str | None, Option(help="Default: a UD file name's prefix, else xx.")] = None
    protocol: Protocol = None
    config: Config = None
    overrides: Overrides = None
    code: Annotated[Path | None, Option(help="A Python file that registers your own parts.")] = None

    def settings(self, lang: str, function_heads: bool = False) -> "Settings":
        from spacy.cli._util import import_code

        from ..config.settings import load_settings

        import_code(self.code)
        return load_settings(
            lang,
            protocol=self.protocol,
            config=self.config,
            model=self.model,
            method=self.method,
            decoder=self.decoder,
            precision=self.precision,
            overrides=parse_overrides(self.overrides, function_heads),
        )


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
        from ..evaluation.runner import Runner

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


@contextmanager
def reporting_faults() -> Iterator[None]:
    try:
        yield
    except (ProbeError, OSError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        raise Exit(1) from None


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Register a command. A parameter that is one of the dataclasses above becomes its options."""
    own = inspect.signature(function).parameters
    groups = {
        n: p.annotation
        for n, p in own.items()
        if p.annotation in (Sample, ProbeOptions, RunnerOptions)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [p for name in own for p in (members[name].values() if name in groups else [own[name]])]

    @wraps(function)
    def run(**values: Any) -> None:
        # An empty value leaves an option unset, which is how project.yml says "the default".
        values = {name: None if value == "" else value for name, value in values.items()}
        for name, group in groups.items():
            values[name] = group(**{key: values.pop(key) for key in members[name]})
        with reporting_faults():
            function(**values)

    run.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return probe.command()(run)
