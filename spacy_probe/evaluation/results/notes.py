"""What must be said beside a table of results."""

from collections.abc import Sequence

from .ranking import Names, grouped
from .row import Result


def supervision_notes(results: Sequence[Result], names: Names) -> list[str]:
    """A sentence for each kind of supervision, which names the methods that it holds for."""
    models = [result for result in results if not result.system.control]
    by_recipe, notes = grouped(models, names.recipe), []
    for supervision, own in grouped(models, lambda result: result.system.supervision).items():
        whose = []
        for recipe, some in grouped(own, names.recipe).items():
            if len(some) == len(by_recipe[recipe]):
                whose.append(f'"{recipe}"')
            else:  # it holds for some of that method's models or treebanks only
                whose += (f'"{names.line(one)}" on {names.treebank(one)}' for one in some)
        notes.append(f"Supervision of {', '.join(whose)}: {supervision.level}. {supervision.text}")
    return notes


def cautions(results: Sequence[Result], names: Names, metric: str) -> list[str]:
    """How the layers and heads were picked, and whose trees are degenerate."""
    notes = [
        f"Layers and heads were chosen on {dev}, and scored on {names.treebank(results[0])}."
        for dev in dict.fromkeys(result.chosen_on for result in results if result.chosen_on)
    ]
    if any(result.picked_on_test for result in results):
        notes.append(
            f"Each best layer was picked by {metric.upper()} on the sentences that score it, so its"
            " score is likely too high. Give the sweep a dev treebank to avoid that."
        )
    return notes + [
        f'In the trees of "{names.line(result)}", most words hang under one token, so its score'
        " says little about syntax."
        for result in results
        if result.degenerate and not result.system.control
    ]
