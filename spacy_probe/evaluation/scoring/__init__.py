"""From heads to hits, baselines and intervals. Plain numpy over all words of a corpus at once."""

from .baselines import baselines, best_baseline
from .gold import Gold
from .metrics import METRICS, Scoring
from .system import System

__all__ = ["METRICS", "Gold", "Scoring", "System", "baselines", "best_baseline"]
