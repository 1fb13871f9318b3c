"""The best tree, crossing arcs allowed (Chu and Liu 1965; Edmonds 1967)."""

from dataclasses import dataclass

import numpy as np

from ..common.matrices import log_shares
from ..common.words import Words
from ..registry import decoders
from .base import Decoder


def best_tree(scores: np.ndarray) -> np.ndarray:
    """Heads from 1, with exactly one 0. `scores[i, j]` is what word i gains by the head j.

    No word may take the root while another head is left, so cycles are contracted until one
    node remains. That node takes the single root arc, and the contractions are then undone.
    """
    size = len(scores)
    gain = np.full((size, size + 1), 0.0)  # the last column is the root
    gain[:, :size] = scores
    np.fill_diagonal(gain, -np.inf)
    arc = np.arange(gain.size).reshape(gain.shape)  # the original arc behind each cell
    node_of = np.arange(size)
    history = []
    path, remaining = [0], size
    while remaining > 1:
        head = int(gain[path[-1], :size].argmax())
        if head not in path:
            path.append(head)
            continue
        cycle = np.array(path[path.index(head) :])
        del path[path.index(head) + 1 :]
        following = np.append(cycle[1:], head)
        history.append((node_of.copy(), cycle, arc[cycle, following]))
        _contract(gain, arc, cycle, following)
        node_of[(node_of[:, None] == cycle).any(axis=1)] = head
        remaining -= len(cycle) - 1

    chosen = {path[0]: int(arc[path[0], size])}
    for node_before, cycle, cycle_arcs in reversed(history):
        entering = chosen[cycle[0]]
        chosen.update(zip(cycle.tolist(), cycle_arcs.tolist(), strict=True))
        chosen[node_before[entering // (size + 1)]] = entering
    return (np.array([chosen[word] for word in range(size)]) + 1) % (size + 1)


def _contract(gain: np.ndarray, arc: np.ndarray, cycle: np.ndarray, following: np.ndarray) -> None:
    """Merge the cycle, in place, into its first node."""
    node, rows, columns = cycle[0], np.arange(gain.shape[0]), np.arange(gain.shape[1])
    swapped = gain[cycle] - gain[cycle, following][:, None]
    best = swapped.argmax(axis=0)
    gain[node], arc[node] = swapped[best, columns], arc[cycle[best], columns]
    best = cycle[gain[:, cycle].argmax(axis=1)]
    gain[:, node], arc[:, node] = gain[rows, best], arc[rows, best]
    gain[:, cycle[1:]] = gain[node, node] = -np.inf


@decoders.register("mst")
@dataclass(frozen=True)
class SpanningTree(Decoder):
    """The tree with one root and the highest summed log share."""

    def heads(self, matrix: np.ndarray, words: Words) -> np.ndarray:
        return best_tree(log_shares(matrix))
