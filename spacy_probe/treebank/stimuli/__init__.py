"""A linguist's own tables, for `stimuli`, `pairs` and `steer`: files, then columns, then words."""

from .sentences import Pair, Stimulus, read_pairs, read_stimuli
from .sheet import shipped_sets
from .table import Layout, Table

__all__ = ["Layout", "Pair", "Stimulus", "Table", "read_pairs", "read_stimuli", "shipped_sets"]
