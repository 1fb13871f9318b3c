"""The probe itself: arc scores from one linear map of each word's state."""

import torch
from torch import Tensor

_SCALARS = 8  # the values that `arc_scores` reads one at a time


def width(rank: int) -> int:
    """How many values each word is mapped to."""
    return 4 * rank + _SCALARS


def arc_scores(values: Tensor) -> Tensor:
    """(..., words, width) to (..., words, words). [i, j]: j heads i; [i, i]: i is the root.

    Words that belong together lie close in one subspace, and a dependent matches its head in
    another. Each word also says how good a head or root it is, and on which side and how far off
    it expects its head and its dependents, so that one map can serve every word order.
    """
    rank = (values.shape[-1] - _SCALARS) // 4
    place, seeks, offers, scalars = values.split([2 * rank, rank, rank, _SCALARS], dim=-1)
    as_dependent, as_head = scalars[..., :, None, :5], scalars[..., None, :, 5:]
    root, head_side, head_reach, head_is_next, head_is_previous = as_dependent.unbind(-1)
    headness, dependent_side, dependent_reach = as_head.unbind(-1)

    norms = place.square().sum(-1)
    squared_distance = norms[..., :, None] + norms[..., None, :] - 2 * place @ place.mT
    positions = torch.arange(values.shape[-2], device=values.device)
    steps = positions - positions[:, None]
    scores = (
        seeks @ offers.mT
        - squared_distance
        + headness
        + (head_side + dependent_side) * steps.sign()
        + (head_reach + dependent_reach) * steps.abs().clamp(min=1).log()
        + head_is_next * (steps == 1)
        + head_is_previous * (steps == -1)
    )
    return torch.where(steps == 0, root, scores)
