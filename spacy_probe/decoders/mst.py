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


def tree_marginals(scores: np.ndarray) -> np.ndarray:
    """Each arc's probability over all trees with one root; [i, i] is that of i being the root.

    By the matrix-tree theorem, the trees' summed weight is a determinant, and an arc's marginal
    is its weight times the derivative of the log determinant. Inverting the Laplacian loses every
    digit when groups of words all but ignore each other. So words are eliminated one by one
    without any subtraction (as Grassmann, Taksar and Heyman do for Markov chains), and the
    derivative is taken back through those steps.
    """
    size = len(scores)
    weights = np.ones((size + 1, size + 1))  # column 0 is the root, and row 0 is unused
    weights[1:, 1:] = np.exp(scores)
    reduced = weights.copy()
    for word in range(size, 1, -1):  # its dependents inherit its heads
        inherited = reduced[word, :word] / reduced[word, 1:word].sum()
        reduced[1:word, :word] += np.outer(reduced[1:word, word], inherited)

    slope = np.zeros_like(weights)
    slope[1, 0] = 1 / reduced[1, 0]
    for word in range(2, size + 1):
        as_head, as_dependent = reduced[1:word, word], reduced[word, :word]
        total, earlier = as_dependent[1:].sum(), slope[1:word, :word]
        slope[1:word, word] = earlier @ as_dependent / total
        slope[word, :word] = as_head @ earlier / total
        slope[word, 1:word] += (1 - as_head @ slope[1:word, word]) / total
    marginals = (weights * slope).clip(0, 1)
    return marginals[1:, 1:] + np.diag(marginals[1:, 0])


@decoders.register("mst")
@dataclass(frozen=True)
class SpanningTree(Decoder):
    """The tree with one root and the highest summed log share."""

    def heads(self, matrix: np.ndarray, words: Words) -> np.ndarray:
        return best_tree(log_shares(matrix))

    def probabilities(self, matrix: np.ndarray, words: Words) -> np.ndarray:
        return tree_marginals(log_shares(matrix))
