"""From an impact matrix to heads and arc probabilities. Importing this registers the decoders."""

from . import argmax, eisner, mst, wu  # noqa: F401
from .base import Decoder, NoProbabilities, reads_gold
from .sentences import arc_probabilities, arc_probabilities_many, chosen, decode, decode_many

__all__ = [
    "Decoder",
    "NoProbabilities",
    "arc_probabilities",
    "arc_probabilities_many",
    "chosen",
    "decode",
    "decode_many",
    "reads_gold",
]
