"""From an impact matrix to heads. Importing this registers the built-in decoders."""

from . import argmax, eisner, mst, wu
from .base import Decoder, decode, reads_gold

__all__ = ["Decoder", "argmax", "decode", "eisner", "mst", "reads_gold", "wu"]
