"""The on-disk cache: one array per file, named by all that determines it."""

import hashlib
import json
import os
import zipfile
from pathlib import Path

import numpy as np

from ..common.files import StrPath, replacing

FORMAT_VERSION = 1


def default_folder() -> Path:
    """`$SPACY_PROBE_CACHE`, else `spacy-probe` in the user's cache folder."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("SPACY_PROBE_CACHE") or home / "spacy-probe")


def cache_key(*determinants: object) -> str:
    text = json.dumps(determinants, sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()


class Cache:
    """Entries are renamed into place and carry a CRC, so any number of runs can share a folder."""

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder) / f"v{FORMAT_VERSION}"
        self.folder.mkdir(parents=True, exist_ok=True)

    def load(self, key: str) -> np.ndarray | None:
        """The stored array, or None if the entry is absent or damaged."""
        try:
            with zipfile.ZipFile(self._path(key)) as entry:
                if entry.testzip() is not None:
                    return None
                return np.lib.format.read_array(entry.open("values.npy"), allow_pickle=False)
        except (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile):
            return None

    def store(self, key: str, values: np.ndarray) -> None:
        with replacing(self._path(key)) as scratch, scratch.open("wb") as file:
            np.savez(file, values=values)

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.npz"
