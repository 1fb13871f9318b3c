"""Folders of results: written by one process at a time, and never over other people's files."""

import glob
import hashlib
import json
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import ProbeError
from .files import SCRATCH_SUFFIX, StrPath, check_outputs, write_files, writing

LOCK = ".spacy-probe.lock"
_WRITTEN = "written"  # the key under which a marker lists the other files


class Kind(NamedTuple):
    """A kind of results. A folder holds them if the text of its marker file is ours.

    With `first_files`, the marker lists what was written. New results then clear away the old
    ones, and touch no other file. It gives the files of a marker from before there was that list.
    """

    name: str  # for messages, as in "a run"
    marker: str
    is_ours: Callable[[str], bool]
    first_files: Callable[[Mapping[str, Any]], Iterable[str]] | None = None

    def is_in(self, folder: StrPath) -> bool:
        try:
            return self.is_ours(Path(folder, self.marker).read_text("utf-8"))
        except (OSError, ValueError):
            return False

    def written(self, folder: Path) -> dict[Path, str | None]:
        """The files that the results in the folder list, each with its checksum if known."""
        if self.first_files is None or not self.is_in(folder):
            return {}
        record = json.loads((folder / self.marker).read_bytes())
        listed = record.get(_WRITTEN) or dict.fromkeys(self.first_files(record))
        inside = (name for name in listed if not Path(name).anchor and ".." not in Path(name).parts)
        return {folder / name: listed[name] for name in inside}


def json_kind(
    name: str,
    marker: str,
    *keys: str,
    first_files: Callable[[Mapping[str, Any]], Iterable[str]] | None = None,
) -> Kind:
    """Results whose marker is a JSON object with all of these keys."""

    def is_ours(text: str) -> bool:
        record = json.loads(text)
        return isinstance(record, dict) and all(key in record for key in keys)

    return Kind(name, marker, is_ours, first_files)


def to_json(record: Mapping[str, Any]) -> str:
    return json.dumps(record, indent=1, ensure_ascii=False, default=str) + "\n"


def check_results(
    folder: StrPath, kind: Kind, names: Iterable[str] = (), inputs: Iterable[StrPath | None] = ()
) -> None:
    """Before the work: refuse a folder that cannot be written, or where a file would be lost.

    `names` are the files, subfolders or glob patterns that will be written, besides the marker.
    """
    folder = Path(folder)
    if (folder / LOCK).exists():  # wait for a writer, whose marker comes last
        with writing(folder), _lock(folder):
            _check(folder, kind, names, inputs)
    else:
        _check(folder, kind, names, inputs)
    home = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    with writing(folder), tempfile.TemporaryFile(dir=home, buffering=0) as trial:
        trial.write(b"0")  # finds a full disk, which permissions do not show


def write_results(
    folder: StrPath,
    kind: Kind,
    files: Mapping[str, str | bytes],
    inputs: Iterable[StrPath | None] = (),
) -> None:
    """Write all the files or none, the marker last. A second writer waits for the first."""
    folder, others = Path(folder), dict(files)
    marker = others.pop(kind.marker)
    if kind.first_files:
        listed = {name: _checksum(content) for name, content in others.items()}
        marker = to_json(json.loads(marker) | {_WRITTEN: listed})
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with _lock(folder):
            _check(folder, kind, map(glob.escape, files), inputs)
            earlier = kind.written(folder)
            write_files(folder, {kind.marker: marker} | others)
            for file in earlier.keys() - {folder / name for name in files}:
                # It would pass for a part of the new results, unless it has been changed since.
                if file.is_file() and earlier[file] in (None, _checksum(file.read_bytes())):
                    file.unlink()


def _checksum(content: str | bytes) -> str:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:16]


def _lock(folder: Path) -> Any:
    from filelock import FileLock  # loads asyncio, which most commands can do without

    return FileLock(folder / LOCK)


def _check(
    folder: Path, kind: Kind, names: Iterable[str], inputs: Iterable[StrPath | None]
) -> None:
    patterns = [kind.marker, *names]
    present = [
        file
        for pattern in patterns
        for match in folder.glob(pattern)
        # A folder in the place of a file, whose name has a suffix, is itself in the way.
        for file in (match.rglob("*") if match.is_dir() and not match.suffix else [match])
        if (file == match or not file.is_dir()) and file.suffix != SCRATCH_SUFFIX
    ]
    check_outputs([folder / kind.marker, *present], inputs)
    if present and not kind.is_in(folder):
        raise ProbeError(
            f"{folder} does not hold {kind.name}, but has a {present[0].relative_to(folder)} that"
            " could be overwritten. Choose another folder, or move that file."
        )
    ours = {folder / kind.marker, *kind.written(folder)}
    if kind.first_files and (others := [file for file in present if file not in ours]):
        raise ProbeError(
            f"{others[0]} is no part of the results in that folder, and would be overwritten."
            " Choose another folder, or move that file."
        )
