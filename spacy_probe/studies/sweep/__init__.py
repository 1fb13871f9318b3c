"""Models x methods x layers x decoders x treebanks, from one config."""

from .running import sweep

__all__ = ["sweep"]
