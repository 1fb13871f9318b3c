"""Fitting a probe to gold trees, from nothing or from another probe."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ..methods.fitted.readout import FARTHEST, Readout, width
from .corpus import Corpus, Inputs
from .recipe import Schedule
from .targets import LabelSet, Targets
from .training import Student, random_map

_NEW_LABEL_BIAS = -1.0  # a new label starts a little behind its parent, or behind the others


def fit_to_gold(
    corpus: Corpus,
    states: np.ndarray,
    targets: Targets,
    labels: LabelSet,
    schedule: Schedule,
    seed: int,
    start: Readout | None = None,
) -> Readout:
    """`states` is (words, hidden). The labels of `start` must be the first of `labels`."""
    random = torch.Generator().manual_seed(seed)
    inputs = Inputs.standardised(states, start)
    start = start or _untrained(states.shape[1], schedule, random)
    student = Student(corpus, inputs, _with_labels(start, labels), schedule, random)
    student.train(targets)
    return student.finished()


def _untrained(hidden: int, schedule: Schedule, random: torch.Generator) -> Readout:
    arcs = random_map(schedule.hidden_layer or hidden, width(schedule.rank), random)
    if not schedule.hidden_layer:
        return Readout(arcs)
    return Readout(arcs, hidden=random_map(hidden, schedule.hidden_layer, random, size=0.6))


def _with_labels(readout: Readout, labels: LabelSet) -> Readout:
    """The readout with a column for each label that it lacked."""
    inputs = len(readout.arcs)
    if labels.upos:
        readout = readout._replace(upos=_widened(readout.upos, inputs, labels.upos))
    if labels.relations:
        readout = readout._replace(
            as_dependent=_widened(readout.as_dependent, inputs, labels.relations),
            as_head=_widened(readout.as_head, inputs, labels.relations, bias=0),
            offsets=_widened(readout.offsets, 2 * FARTHEST + 1, labels.relations, bias=0),
        )
    return readout


def _widened(
    matrix: Tensor | None, rows: int, labels: Sequence[str], bias: float = _NEW_LABEL_BIAS
) -> Tensor:
    """(rows, labels). A new subtype starts as a copy of its relation, and other labels at zero."""
    if matrix is None:
        return torch.zeros(rows, len(labels))
    known = dict(zip(labels, matrix.T, strict=False))
    new = [known.get(name.partition(":")[0], torch.zeros(rows)) for name in labels[len(known) :]]
    widened = torch.stack([*known.values(), *new], dim=1)
    widened[-1, len(known) :] += bias
    return widened
