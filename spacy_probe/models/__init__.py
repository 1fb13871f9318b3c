"""From words to pieces, and from batches of pieces to hidden states. Needs torch, not spaCy."""

from .encoder import Encoder
from .loading import Checkpoint, load_checkpoint
from .pieces import Pieces, Stack

__all__ = ["Checkpoint", "Encoder", "Pieces", "Stack", "load_checkpoint"]
