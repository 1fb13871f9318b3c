"""Which pieces show that the word before them has ended (Pimentel and Meister 2024)."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from .checkpoint import Checkpoint

# Classes of pieces. A word is followed by a piece of one of the first three.
SPACE = 0  # those that open with a space, and the end of the text
BREAK = 1  # those, and punctuation
ANY = 2  # all: nothing shows the end of a word that a letter follows
NO_SPACE = 3  # what opens a text, unless the tokenizer puts a space there
_SPACE_MARKS = ("\u0120", "\u2581", " ")  # of byte-level and of SentencePiece vocabularies


class Boundaries(NamedTuple):
    members: np.ndarray  # (vocabulary, classes): whether the piece is in the class

    def following(self, ids: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """(rows, width): the narrowest class of the piece that follows each piece."""
        following = self.members[np.roll(ids, -1, axis=1)].argmax(axis=-1)
        following[:, 0] = np.where(following[:, 0] == SPACE, SPACE, NO_SPACE)
        following[np.arange(len(ids)), lengths - 1] = SPACE
        return following


_KNOWN: WeakKeyDictionary[Checkpoint, Boundaries] = WeakKeyDictionary()


def boundaries_of(checkpoint: Checkpoint) -> Boundaries:
    if checkpoint not in _KNOWN:
        _KNOWN[checkpoint] = _boundaries(checkpoint)
    return _KNOWN[checkpoint]


def _boundaries(checkpoint: Checkpoint) -> Boundaries:
    backend = checkpoint.tokenizer.backend_tokenizer
    ids = range(max(backend.get_vocab().values()) + 1)
    pieces = [backend.id_to_token(piece) or "" for piece in ids]
    if prefix := getattr(backend.model, "continuing_subword_prefix", None):
        spaced = np.array([not piece.startswith(prefix) for piece in pieces])
    elif getattr(backend.model, "end_of_word_suffix", None):  # a word's last piece says so itself
        spaced = np.ones(len(pieces), bool)
    else:
        spaced = np.array([piece.startswith(_SPACE_MARKS) for piece in pieces])
    texts = backend.decode_batch([[piece] for piece in ids])
    is_end = np.array(ids) == checkpoint.tokenizer.eos_token_id
    breaks = spaced | is_end | [not text[:1].isalnum() for text in texts]
    return Boundaries(np.stack([spaced | is_end, breaks, np.ones_like(spaced), ~spaced], axis=1))
