"""From words to pieces, and from batches of pieces to hidden states. Needs torch, not spaCy."""

from .architectures import AutoProbedModel
from .checkpoint import Checkpoint
from .encoder import Encoder
from .families import Family
from .loading import load_checkpoint
from .pieces import Pieces, Stack

__all__ = [
    "AutoProbedModel",
    "Checkpoint",
    "Encoder",
    "Family",
    "Pieces",
    "Stack",
    "load_checkpoint",
]
