"""A sweep's answer: each model and method at its best layer, for the page and the terminal."""

from collections.abc import Sequence

import pandas as pd

from ...common.escaping import printable
from ...evaluation import wording
from ...evaluation.results import Names, Result, from_frame, grouped, metrics_of, ranking
from ...evaluation.results.notes import cautions, supervision_notes
from ...evaluation.results.ranking import score_in
from ...evaluation.tables import format_table

RANKED_BY = "uuas"


class Standings:
    """One treebank's systems at their best, from the top, each with its controls."""

    def __init__(self, results: Sequence[Result], names: Names) -> None:
        self.names, self.metrics = names, wording.main_metrics(metrics_of(results))
        self.families = ranking(results, RANKED_BY)
        self.families.sort(key=lambda family: score_in(RANKED_BY)(family[0]), reverse=True)
        self.rows = [row for model, controls in self.families for row in (model, *controls)]

    @property
    def answer(self) -> str:
        """The best that reads no gold, beside the baseline and its strongest control."""
        fair = (family for family in self.families if not family[0].system.reads_gold)
        top, controls = next(fair, self.families[0])
        among = "" if top is self.rows[0] else " without gold in its fit or its decoder"
        where = f" at {wording.place(top.system)}" if wording.place(top.system) else ""
        name, baseline = top.baselines[RANKED_BY]
        name = f" ({wording.system_name(name)})" if name else ""
        rivals = [f"the best baseline{name} has {wording.percent(baseline)}%"]
        rivals += (f'its control "{one.system.control}" {_percent(one)}' for one in controls[:1])
        return (
            f"On {top.data.extent} of {self.names.treebank(top)}, the highest {RANKED_BY.upper()}"
            f'{among} is {_percent(top)}, from "{self.names.line(top)}"{where}.'
            f" Against that, {' and '.join(rivals)}. Supervision: {top.system.supervision.level}."
        )

    @property
    def cautions(self) -> list[str]:
        return cautions(self.rows, self.names, RANKED_BY)

    @property
    def notes(self) -> list[str]:
        scoring = self.rows[0].data.scoring
        conventions = wording.conventions(scoring) if scoring else []
        return [*supervision_notes(self.rows, self.names), *conventions]


def sweep_summary(table: pd.DataFrame) -> str:
    """All that the terminal says of a sweep."""
    results, paragraphs = from_frame(table), []
    names = Names(results)
    for own in grouped(results, lambda result: result.data).values():
        standings = Standings(own, names)
        rows = pd.DataFrame(_row(result, standings) for result in standings.rows)
        notes = ["Percentages, with 95% intervals.", *standings.notes, *standings.cautions]
        paragraphs += [printable(standings.answer), format_table(rows, "text", notes).rstrip()]
    return "\n\n".join(paragraphs)


def _row(result: Result, standings: Standings) -> dict[str, str]:
    system, scores = result.system, result.scores
    return {
        "system": f"  control: {system.control}"
        if system.control
        else standings.names.line(result),
        "best at": wording.place(system),
        **{
            metric.upper(): wording.interval_text(*scores[metric]) if metric in scores else ""
            for metric in standings.metrics
        },
        "decoder": "" if system.control else system.decoder,
    }


def _percent(result: Result) -> str:
    return f"{wording.percent(result.scores[RANKED_BY].value)}%"
