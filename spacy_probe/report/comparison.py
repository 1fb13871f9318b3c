"""Two runs on the same gold: which is better, on which relations, and in which sentences."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..evaluation import analysis, wording
from ..evaluation.run import Run
from . import charts
from .explorer import sentence_keys
from .overview import standing
from .parts import Table, TableCell, TableRow, address, count, points, share, table, with_interval

_SENTENCES_LISTED = 5


def comparison_view(
    runs: Mapping[int, Run], accuracy: Mapping[int, pd.Series], first: int, second: int
) -> dict[str, Any]:
    """The runs are called A and B. `accuracy` is each one's UAS by main relation."""
    a, b = runs[first], runs[second]
    state = {"run": first, "against": second, "differ": 1}
    differing = a.gold.per_sentence(a.model.heads != b.model.heads)
    tests = analysis.compare(a, b).query("punctuation == 'with' and metric != 'ned'")
    by_metric = {test.metric: test for test in tests.itertuples()}
    agreement = analysis.agreement(a, b).query("punctuation == 'with'")
    axes = (accuracy[n].rename(f"UAS of {name}") for n, name in ((second, "B"), (first, "A")))
    return {
        "numbers": (first, second),
        "runs": {"A": standing(a), "B": standing(b)},
        "verdicts": [wording.verdict(by_metric[m], "A", "B") for m in wording.in_order(by_metric)],
        "same_level": a.supervision.level == b.supervision.level,
        "same_scoring": a.scoring == b.scoring,
        "agreement": agreement.set_index("measure")["agreement"].to_dict(),
        "differing": int(np.count_nonzero(differing)),
        "link": address("sentences", **state, order="differ"),
        "sentences": _sentences(a, b, differing, state),
        "relations": _relations(a, b, state),
        "scatter": charts.scatter(*axes).svg(),
    }


def _sentences(a: Run, b: Run, differing: np.ndarray, state: dict[str, int]) -> Table:
    gold, keys, rows = a.gold, sentence_keys(a), []
    scores = [gold.per_sentence(run.model.heads == gold.head) / gold.sizes for run in (a, b)]
    most = np.argsort(-differing, kind="stable")[:_SENTENCES_LISTED]
    for index in most[differing[most] > 0]:
        link = address("sentences", **state, order="differ", sentence=keys[index])
        name = TableCell(keys[index], note=a.sentences[index].text, link=link)
        rows.append([name, count(differing[index]), *(share(own[index], True) for own in scores)])
    return table(["Sentence", "Heads that differ", "UAS of A", "UAS of B"], rows)


def _relations(a: Run, b: Run, state: dict[str, int]) -> Table:
    rows = [
        TableRow(
            [
                TableCell(test.relation, link=address("sentences", **state, dep=test.relation)),
                count(test.words),
                share(test.score, bar=True),
                share(test.against_score, bar=True),
                with_interval(points(test.difference), test.low, test.high),
                TableCell(wording.p_text(test.p_holm).strip("p ="), test.p_holm),
            ],
            "clear" * bool(test.p_holm < wording.SIGNIFICANT),
        )
        for test in analysis.compare_relations(a, b).itertuples()
    ]
    return table(["Relation", "Words", "UAS of A", "UAS of B", "A's lead", "Corrected p"], rows)
