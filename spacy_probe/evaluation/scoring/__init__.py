"""From heads to hits, baselines and intervals. Plain numpy over all words of a corpus at once."""

from .baselines import System, baselines
from .gold import Gold
from .metrics import METRICS, Scoring

__all__ = ["METRICS", "Gold", "Scoring", "System", "baselines"]
