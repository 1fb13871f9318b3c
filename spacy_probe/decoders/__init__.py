"""From an impact matrix to heads. Importing this registers the built-in decoders."""

from . import argmax, eisner, mst, wu  # noqa: F401
from .base import Decoder, decode, reads_gold

__all__ = ["Decoder", "decode", "reads_gold"]
