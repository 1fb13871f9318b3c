"""How far hiding a word moves a hidden state."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ..models import Encoder
from ..models.rows import Rows

DISTANCES = ("euclidean", "cosine")


def layer_states(encoder: Encoder, rows: Rows, depth: int, read: Tensor | None) -> list[Tensor]:
    """The outputs of layers 1 to `depth`, each (read, hidden). None reads every token."""
    below, top = encoder.trace(rows, read, depth)
    inner = [rows.flat(states) for states in below[1:]]
    return [*((states if read is None else states[read]).float() for states in inner), top]


def distances(before: Tensor, after: Tensor) -> Tensor:
    """(2, ...): each of `DISTANCES` along the last axis."""
    chord = F.normalize(before, dim=-1) - F.normalize(after, dim=-1)
    # Half the squared chord is one minus the cosine, without the cancellation near zero.
    return torch.stack([(before - after).norm(dim=-1), chord.norm(dim=-1).square() / 2])
