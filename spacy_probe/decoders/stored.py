"""A decoder as text, so that a Doc can carry it and work out arc probabilities later."""

import json
from functools import lru_cache

from .. import registry
from ..errors import ProbeError
from .base import Decoder, NoProbabilities


def to_json(decoder: Decoder) -> str | None:
    """Its config block. None if an option is no plain value."""
    return _described(_Same(decoder))


class _Same:
    """Keys a cache by identity, since a user's decoder may hold a list and so have no hash."""

    def __init__(self, decoder: Decoder) -> None:
        self.decoder = decoder

    def __hash__(self) -> int:
        return id(self.decoder)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.decoder is self.decoder


@lru_cache(maxsize=16)  # the registry's look-up takes as long as decoding a sentence
def _described(same: _Same) -> str | None:
    try:
        return json.dumps(registry.decoders.describe(same.decoder))
    except TypeError:
        return None


@lru_cache(maxsize=16)
def from_json(block: str | None) -> Decoder:
    if block is None:
        raise NoProbabilities(
            "A Doc has arc probabilities only if its decoder's options are plain JSON values."
        )
    try:
        return registry.decoders.build(json.loads(block))
    except ProbeError as error:
        raise NoProbabilities(
            f"Arc probabilities need this Doc's decoder: import the code that registers it. {error}"
        ) from None
