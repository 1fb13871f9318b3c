"""The on-disk cache: a file of named arrays per entry, named by all that determines them."""

import hashlib
import io
import json
import math
import os
import time
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..common.files import StrPath, replacing
from ..errors import ProbeError

FORMAT_VERSION = 2
GIGABYTE = 10**9
_LIMIT_VARIABLE, _DEFAULT_GIGABYTES = "SPACY_PROBE_CACHE_GB", 20
_KEPT_SHARE = 0.9  # evicting down to this share of the limit makes evictions rare
_ABANDONED_AFTER = 3600  # seconds without a write, after which a scratch file has no writer
_HEX = "[0-9a-f]"
_CHEAP = ".cheap"  # in a file's name


def default_folder() -> Path:
    """`$SPACY_PROBE_CACHE`, else `spacy-probe` in the user's cache folder."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("SPACY_PROBE_CACHE") or home / "spacy-probe")


def size_limit() -> int:
    """In bytes."""
    given = os.environ.get(_LIMIT_VARIABLE) or _DEFAULT_GIGABYTES
    with suppress(ValueError):
        if 0 < float(given) < math.inf:
            return int(float(given) * GIGABYTE)
    raise ProbeError(f"{_LIMIT_VARIABLE} must be a number of gigabytes above 0, not {given!r}.")


def cache_key(*determinants: object) -> str:
    text = json.dumps(determinants, sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()


class Entry(NamedTuple):
    """Entries sort in the order in which they are evicted."""

    costly: bool
    last_used: float
    size: int
    path: Path


class Cache:
    """Entries are renamed into place and carry a CRC, so any number of runs can share a folder.

    Past `size_limit()`, the entries that were used longest ago are deleted, the cheap ones first.
    A cheap entry, which one pass of the model makes again, never takes a costly one's place.
    """

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder) / f"v{FORMAT_VERSION}"
        self.limit = size_limit()
        self._size: int | None = None  # counted at the first store, which a rerun never reaches
        self._takes_cheap = True

    def load(self, key: str, costly: bool = True) -> dict[str, np.ndarray] | None:
        """The stored arrays, or None if the entry is absent or damaged."""
        try:
            with zipfile.ZipFile(self._path(key, costly)) as entry:
                # Reading a member whole checks its CRC.
                members = {name: io.BytesIO(entry.read(name)) for name in entry.namelist()}
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(member, allow_pickle=False)
                for name, member in members.items()
            }
        except (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile):
            return None
        with suppress(OSError):  # someone else's cache may be read but not touched
            os.utime(self._path(key, costly))
        return arrays

    def store(self, key: str, arrays: Mapping[str, Any], costly: bool = True) -> None:
        if not (costly or self._takes_cheap):
            return
        if self._size is None:
            self._size = sum(entry.size for entry in self.entries())
        with replacing(self._path(key, costly)) as scratch, scratch.open("wb") as file:
            np.savez(file, **arrays)
            self._size += file.tell()
        if self._size > self.limit:
            self.shrink(int(_KEPT_SHARE * self.limit), costly)
            self._takes_cheap = self._size <= _KEPT_SHARE * self.limit

    def entries(self) -> list[Entry]:
        """Our own files, in any format. Anything else in the folder is not ours."""
        return sorted(self._find(f"{_HEX * 64}.npz") + self._find(f"{_HEX * 64}{_CHEAP}.npz"))

    def shrink(self, size: int, costly_too: bool = True) -> None:
        """Delete what killed runs left behind, then old entries until `size` bytes remain."""
        for scratch in self._find(".*.partial"):
            if time.time() - scratch.last_used > _ABANDONED_AFTER:
                scratch.path.unlink(missing_ok=True)
        entries = self.entries()
        self._size = sum(entry.size for entry in entries)
        for entry in entries:
            if self._size <= size or (entry.costly and not costly_too):
                break
            entry.path.unlink(missing_ok=True)
            self._size -= entry.size

    def _find(self, pattern: str) -> list[Entry]:
        found = []
        for path in self.folder.parent.glob(f"v[0-9]/{_HEX * 2}/{pattern}"):
            with suppress(FileNotFoundError):  # another run may have just evicted it
                status = path.stat()
                costly = path.parent.parent == self.folder and _CHEAP not in path.name
                found.append(Entry(costly, status.st_mtime, status.st_size, path))
        return found

    def _path(self, key: str, costly: bool) -> Path:
        return self.folder / key[:2] / f"{key}{'' if costly else _CHEAP}.npz"
