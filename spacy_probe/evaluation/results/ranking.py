"""Grouping results by their identity, choosing among them, and last of all naming them."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ...config.labels import GIVEN_ROOT
from ..identity import Identity
from ..naming import Named, told_apart
from ..wording import in_order, short_names
from .row import Result

Key = TypeVar("Key", bound=Hashable)


def grouped(results: Iterable[Result], key: Callable[[Result], Key]) -> dict[Key, list[Result]]:
    """In the order in which they are met."""
    groups: dict[Key, list[Result]] = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return groups


def distinct(results: Iterable[Result]) -> list[Result]:
    """Each system once on each set of sentences. A choice on a dev treebank is not lost."""
    groups = grouped(results, lambda result: (result.system, result.data)).values()
    return [max(group, key=lambda result: bool(result.chosen_on)) for group in groups]


def curve_of(result: Result) -> Identity:
    """What the points of one curve share: all but the layer and the head."""
    return replace(result.system, layer=None, head=None)


def score_in(metric: str) -> Callable[[Result], float]:
    """A key to sort by. A score over no words comes last."""
    return lambda result: float(np.nan_to_num(result.scores[metric].value, nan=-1))


def best_of_each(results: Iterable[Result], metric: str) -> list[Result]:
    """Each curve's point that was chosen on a dev treebank, or else its best by `metric`."""
    best = []
    scored = (result for result in results if metric in result.scores)
    for points in grouped(scored, lambda result: (result.data, curve_of(result))).values():
        chosen = [point for point in points if point.chosen_on]
        top = max(chosen or points, key=score_in(metric))
        if len(points) > 1 and not chosen:
            system = top.system.chosen_on("the sentences that score it")
            top = replace(top, system=system, picked_on_test=True)
        best.append(top)
    return best


def last_step(results: Sequence[Result]) -> list[Result]:
    """Without the earlier checkpoints of each model."""
    series = grouped(results, lambda result: result.system.model)
    last = {model: max(one.system.step or 0 for one in own) for model, own in series.items()}
    return [one for one in results if one.system.step in (None, last[one.system.model])]


def ranking(results: Sequence[Result], metric: str) -> list[tuple[Result, list[Result]]]:
    """Each model and method at its best, with its controls from the strongest down."""

    def owner(result: Result) -> Hashable:
        return result.data, replace(curve_of(result), control="", step=None)

    families = []
    for family in grouped(best_of_each(last_step(results), metric), owner).values():
        models = [one for one in family if not one.system.control]
        controls = [one for one in family if one.system.control]
        if models:  # a user may have filtered a table down to its controls
            controls.sort(key=score_in(metric), reverse=True)
            families.append((max(models, key=lambda one: bool(one.chosen_on)), controls))
    return families


def metrics_of(results: Iterable[Result]) -> list[str]:
    return in_order({metric for result in results for metric in result.scores})


class Names:
    """What to call the results of one table. `whole_paths` is for files that programs read."""

    def __init__(self, results: Sequence[Result], whole_paths: bool = False) -> None:
        paths: dict[str, str] | None = {} if whole_paths else None
        self._treebanks = told_apart((result.data.named for result in results), paths)
        self._models = told_apart((result.system.model for result in results), paths)
        # The methods of different models share a name, and so a column, though not their weights.
        folders = short_names(result.system.method.path for result in results)
        self._methods: dict[Named, dict[Named, str]] = {
            model: told_apart((result.system.method for result in own), folders)
            for model, own in grouped(results, lambda result: result.system.model).items()
        }
        self._decoders = {
            method: {result.system.decoder for result in own}
            for method, own in grouped(results, self.method).items()
        }

    def treebank(self, result: Result) -> str:
        return self._treebanks[result.data.named]

    def model(self, result: Result) -> str:
        return self._models[result.system.model]

    def method(self, result: Result) -> str:
        """For a control, the method that it is the control of."""
        return self._methods[result.system.model][result.system.method]

    def recipe(self, result: Result, control: str | None = None) -> str:
        """The method, the control if it is one, and the decoder where that matters."""
        system, method = result.system, self.method(result)
        control = system.control if control is None else control
        name = method + f": {control}" * bool(control)
        if system.decoder and len(self._decoders[method]) > 1:
            return f"{name}, {system.decoder}"
        return name + GIVEN_ROOT * system.given_root

    def line(self, result: Result) -> str:
        return f"{self.model(result)}, {self.recipe(result)}"
