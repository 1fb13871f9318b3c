"""One typed row for a scored system, from a run or a sweep alike, and tables of such rows."""

from .frame import from_frame, to_frame
from .ranking import Names, best_of_each, distinct, grouped, last_step, metrics_of, ranking
from .row import Baseline, Data, Estimate, Result, results_of, run_results

__all__ = [
    "Baseline",
    "Data",
    "Estimate",
    "Names",
    "Result",
    "best_of_each",
    "distinct",
    "from_frame",
    "grouped",
    "last_step",
    "metrics_of",
    "ranking",
    "results_of",
    "run_results",
    "to_frame",
]
