"""Registering a function as a `spacy probe` command, with groups of options and one-line faults."""

import gc
import sys
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any

from typer import Exit, Typer

from ..common.escaping import printable
from ..errors import ProbeError

probe = Typer(
    name="probe",
    help="Induce dependency trees from language models, and score them.",
    no_args_is_help=True,
)


def command(function: Callable[..., None]) -> Callable[..., None]:
    """A parameter whose type is a dataclass is a group: each of its fields becomes an option.

    Typer knows nothing of groups. It is shown a function with one parameter per option, which
    gathers the values into their groups again before it calls `function`.
    """
    parameters = list(signature(function).parameters.values())

    @wraps(function)
    def run(**values: Any) -> None:
        if not gc.get_freeze_count():
            gc.freeze()  # or the collector walks all of torch and spaCy, again and again
            gc.set_threshold(100_000)  # a corpus makes millions of small objects, and few cycles
        # An empty value leaves an option unset, which is how project.yml says "the default".
        values = {name: None if value == "" else value for name, value in values.items()}
        try:
            function(**{parameter.name: _gather(parameter, values) for parameter in parameters})
        except (ProbeError, OSError) as error:
            print(*map(printable, f"Error: {error}".split("\n")), sep="\n", file=sys.stderr)
            raise Exit(1) from None

    options = [option for parameter in parameters for option in _spread(parameter)]
    run.__signature__ = Signature(options)  # type: ignore[attr-defined]
    run.__annotations__ = {option.name: option.annotation for option in options}
    return probe.command()(run)


def _spread(parameter: Parameter) -> list[Parameter]:
    """A group's fields, or else the parameter itself. Keyword-only ones may come in any order."""
    group = parameter.annotation
    members = signature(group).parameters.values() if is_dataclass(group) else [parameter]  # type: ignore[arg-type]
    return [member.replace(kind=Parameter.KEYWORD_ONLY) for member in members]


def _gather(parameter: Parameter, values: dict[str, Any]) -> Any:
    """The reverse: a group built from its fields' values, or else the parameter's own value."""
    group = parameter.annotation
    if not (isinstance(group, type) and is_dataclass(group)):
        return values[parameter.name]
    return group(**{field.name: values[field.name] for field in fields(group)})
