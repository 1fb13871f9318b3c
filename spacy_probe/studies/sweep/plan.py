"""What a sweep is asked to do: its `[sweep]` section, checked, and the models that it names."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from glob import glob
from pathlib import Path
from typing import Any, NamedTuple

from ...config.layering import Section, merge
from ...errors import ProbeError, require_choice, require_positive
from ...evaluation.scoring import METRICS
from ...evaluation.scoring.metrics import LABEL_METRICS

_LISTS = (
    "treebanks dev models revisions checkpoints steps methods protocols fitted decoders"
    " self_train gold_train layers heads"
)
_STEP_IN_NAME = re.compile(r"(?:step|checkpoint|ckpt|iter)[-_]?(\d+)(k?)|^(\d+)$", re.IGNORECASE)


class Subject(NamedTuple):
    """A model to probe."""

    settings: Section  # without a name: the default of the language or protocol
    step: int | None = None  # its training step, if it is one of a series
    series: str | None = None  # the name that the folders of a series share


@dataclass(frozen=True)
class Plan:
    """docs/sweeps.md explains each key."""

    treebanks: Any = ()
    dev: Any = ()
    choose_by: str = "uuas"
    models: Any = ()
    revisions: Any = ()
    checkpoints: Any = ()
    steps: Any = ()
    methods: Any = ()
    protocols: Any = ()
    fitted: Any = ()
    self_train: Any = ()
    gold_train: Any = ()
    train_words: int = 100_000
    layers: Any = None
    heads: Any = ()
    decoders: Any = ("eisner",)
    random_weights: bool = False
    precision: str = "float32"
    limit: int | None = None
    every: int = 1

    def __post_init__(self) -> None:
        for name in _LISTS.split():
            value = getattr(self, name)
            if (name, value) in (("layers", "all"), ("layers", None), ("heads", "all")):
                continue
            needed = name in ("treebanks", "decoders", "layers")
            if not isinstance(value, list | tuple) or (needed and not value):
                raise ProbeError(f"sweep.{name} must be a list with at least one entry.")
        require_choice("sweep.choose_by", self.choose_by, (*METRICS, *LABEL_METRICS))
        require_positive("sweep.train_words", self.train_words)
        if not isinstance(self.random_weights, bool):
            raise ProbeError("sweep.random_weights must be true or false.")
        if len(self.dev) not in (0, len(self.treebanks)):
            raise ProbeError("sweep.dev needs one treebank for each of sweep.treebanks, in order.")
        if self.revisions and self.checkpoints:
            raise ProbeError("A sweep takes sweep.revisions or sweep.checkpoints, not both.")
        if not (
            self.methods or self.protocols or self.fitted or self.self_train or self.gold_train
        ):
            object.__setattr__(self, "methods", ("saliency",))
        if not (self.models or self.checkpoints):
            object.__setattr__(self, "models", ("default",))

    def subjects(self) -> list[Subject]:
        named: Any = ({} if model == "default" else model for model in self.models)
        models: list[Section] = [merge({}, {"model": model})["model"] for model in named]
        if not all(isinstance(model, Mapping) for model in models):
            raise ProbeError(f"sweep.models takes names and blocks, not {self.models!r}.")
        if self.revisions:
            if folders := [m["name"] for m in models if "name" in m and Path(m["name"]).is_dir()]:
                raise ProbeError(
                    f"{folders[0]} is a folder, which has no revisions. List a folder for each step"
                    " in sweep.checkpoints."
                )
            steps = self._with_steps([*map(str, self.revisions)])
            return [Subject(m | {"revision": name}, step) for m in models for step, name in steps]
        folders = [folder for pattern in self.checkpoints for folder in _folders(str(pattern))]
        series = Path(folders[0]).resolve().parent.name if folders else None
        return [
            *map(Subject, models),
            *(Subject({"name": name}, step, series) for step, name in self._with_steps(folders)),
        ]

    def _with_steps(self, names: list[str]) -> list[tuple[int, str]]:
        """Revisions or folders with their training steps, the earliest first."""
        steps = self.steps or [*map(_training_step, names)]
        if len(steps) != len(names) or any(type(step) is not int for step in steps):
            raise ProbeError(f"sweep.steps needs {len(names)} whole numbers, one per checkpoint.")
        if len(set(steps)) < len(steps):
            raise ProbeError(
                f"Two checkpoints have the same step, in {steps}. A sweep follows one training run."
            )
        return sorted(zip(steps, names, strict=True))


def _folders(pattern: str) -> list[str]:
    matches = [pattern] if Path(pattern).exists() else sorted(glob(pattern))
    if folders := [match for match in matches if Path(match).is_dir()]:
        return folders
    raise ProbeError(f"There is no checkpoint folder {pattern}.")


def _training_step(name: str) -> int:
    """From the state that transformers' Trainer saves, or else from a name like `step1000`."""
    state = Path(name, "trainer_state.json")
    if state.is_file():
        return int(json.loads(state.read_bytes())["global_step"])
    if found := _STEP_IN_NAME.search(Path(name).name):
        return int(found[1] or found[3]) * (1000 if found[2] else 1)
    raise ProbeError(f"The name {name!r} does not tell its training step. Give sweep.steps.")
