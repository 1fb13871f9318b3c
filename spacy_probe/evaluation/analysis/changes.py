"""What changed between two runs: scores by relation, and how far their trees agree."""

import numpy as np
import pandas as pd

from ...errors import require_choice
from ..run import Run, require_same_words
from ..scoring import Scoring
from ..scoring.metrics import PUNCTUATION, Tally
from ..scoring.statistics import holm, intervals
from .headline import paired_columns, require_same_gold, shared_metrics


def compare_relations(first: Run, second: Run, metric: str = "uas") -> pd.DataFrame:
    """A paired test for each gold relation, the commonest first. Each word counts once.

    `p_holm` is corrected for the number of relations.
    """
    require_choice("metric", metric, shared_metrics(first, second))
    require_same_gold(first, second)
    gold, scoring = first.gold, Scoring(undirected=first.scoring.undirected)
    counted = scoring.counted(metric, gold, "with")[1]
    hits = [run.model.hits(metric, gold, scoring) for run in (first, second)]
    sizes = pd.Series(gold.relation[counted]).value_counts().sort_index()
    sizes = sizes.sort_values(ascending=False, kind="stable")
    pairs = []
    for relation in sizes.index:
        words = counted & (gold.relation == relation)
        ours, theirs = (Tally(gold.per_sentence(h & words), gold.per_sentence(words)) for h in hits)
        pairs.append((ours, theirs))
    labels = {"system": first.label, "against": second.label, "metric": metric}
    table = pd.DataFrame(labels | {"relation": sizes.index, "words": sizes.to_numpy()})
    table = table.join(paired_columns(pairs, family=len(pairs)))
    return table.assign(p_holm=holm(table["p_value"].to_numpy()))


def agreement(first: Run, second: Run) -> pd.DataFrame:
    """How alike two runs' trees are, right or wrong, with 95% intervals.

    `heads`: words with the same head. `links`: the first run's arcs between words that the second
    has in either direction. `trees`: sentences in which all heads are the same.
    """
    require_same_words(first.sentences, second.sentences)
    gold, ours, theirs = first.gold, first.model.heads, second.model.heads
    same = ours == theirs
    linked = same | (gold.at(theirs, ours, -1) == gold.id)
    rows, tallies = [], []
    for punctuation in PUNCTUATION:
        words = first.scoring.counted("ned", gold, punctuation)[0]
        arcs = words & (ours > 0)
        heads = Tally(gold.per_sentence(same & words), gold.per_sentence(words))
        counted = np.sign(heads.total)
        measures = {
            "heads": heads,
            "links": Tally(gold.per_sentence(linked & arcs), gold.per_sentence(arcs)),
            "trees": Tally((heads.hits == heads.total) * counted, counted),
        }
        for measure, tally in measures.items():
            rows.append((first.label, second.label, punctuation, measure, tally.score))
            tallies.append(tally)
    table = pd.DataFrame(rows, columns=["system", "against", "punctuation", "measure", "agreement"])
    low, high = intervals(tallies).T
    return table.assign(low=low, high=high)
