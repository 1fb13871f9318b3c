"""Refusing a misspelt `--vars.*` override, which `spacy project run` would ignore.

A project's commands never see the overrides, so the check has to run in `spacy project run`
itself. It applies only to projects whose scripts call `spacy probe`.
"""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import srsly
import weasel

from ..errors import require_choice
from .options import reporting_faults


def check_variables(project_dir: Path, arguments: list[str]) -> None:
    file = Path(project_dir, "project.yml")
    names = [
        a.removeprefix("--vars.").partition("=")[0] for a in arguments if a.startswith("--vars.")
    ]
    if names and file.is_file() and b"spacy probe" in file.read_bytes():
        for name in names:
            require_choice(
                "project variable", name.split(".")[0], srsly.read_yaml(file).get("vars", {})
            )


def _checking(run: Callable[..., None]) -> Callable[..., None]:
    @wraps(run)
    def checked(**values: Any) -> None:
        with reporting_faults():
            check_variables(values["project_dir"], values["ctx"].args)
        run(**values)

    return checked


for _command in weasel.app.registered_commands:
    if _command.name == "run" and _command.callback:
        _command.callback = _checking(_command.callback)
