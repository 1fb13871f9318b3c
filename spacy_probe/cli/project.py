"""Refusing a `--vars.*` override that `spacy project run` would ignore or garble.

A project's commands never see the overrides, so the check has to run in `spacy project run`
itself. It applies only to projects whose scripts call `spacy probe`.
"""

import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import srsly
import weasel

from ..errors import ProbeError, require_choice
from .options import reporting_faults


def check_variables(project_dir: Path, arguments: list[str]) -> None:
    file = Path(project_dir, "project.yml")
    if not (arguments and file.is_file() and b"spacy probe" in file.read_bytes()):
        return
    known = srsly.read_yaml(file).get("vars", {})
    for argument in arguments:
        if name := re.match(r"--vars\.([^.=]*)", argument):
            require_choice("project variable", name[1], known)
        if re.search(r'[$"\\]', argument):
            raise ProbeError(
                f'spaCy cannot pass $, " or \\ through a project variable, as in {argument}.'
                " Write paths with /, or call `spacy probe` directly."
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
