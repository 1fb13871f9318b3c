"""Writing files so that a reader sees the old content or the new, never a part."""

import gzip
import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from ..errors import ProbeError

StrPath = str | os.PathLike[str]

SCRATCH_SUFFIX = ".partial"
_DESCRIPTOR_FOLDER = re.compile(r"/dev/fd|/proc/\d+(/task/\d+)?/fd")
_MOST_LINKS = 40  # as in Linux


class WriteError(ProbeError, OSError):
    """The system refused a write. `errno` is the system's."""


@contextmanager
def writing(path: StrPath) -> Iterator[None]:
    """Put the path into the system's errors: a full disk, for one, names none."""
    try:
        yield
    except (WriteError, BrokenPipeError):
        raise
    except OSError as error:
        named = WriteError(f"Cannot write {path}: {error.strerror or error}.")
        named.errno = error.errno
        raise named from error


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path beside `path`, and rename it to `path` if the block succeeds.

    A file that is replaced keeps its mode, and a symbolic link stays a link.
    """
    with writing(path):
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = target.with_name(f".{uuid.uuid4().hex}{SCRATCH_SUFFIX}")
        try:
            if existed := target.is_file():
                scratch.touch(0o600)  # private until it takes the old file's mode
            yield scratch
            if existed and target.is_file():
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


def write_file(path: StrPath, content: str | bytes) -> None:
    """Write bytes, or text as UTF-8 with its line ends unchanged.

    `-` is standard output, and a `.gz` is gzipped. A stream or device is written to, not replaced.
    """
    write_parts(path, [content])


def write_parts(path: StrPath, parts: Iterable[str | bytes]) -> None:
    """As `write_file`, but a part at a time. If making a part fails, an old file stays whole."""
    with ExitStack() as stack:
        stream = None
        for part in parts:
            with writing("standard output" if str(path) == "-" else path):
                stream = stream or _opened(path, stack)
                stream.write(_encoded(path, part))  # gzipped parts in a row are one gzip file
                stream.flush()


def _opened(path: StrPath, stack: ExitStack) -> BinaryIO:
    sys.stdout.flush()
    if str(path) == "-":
        return sys.stdout.buffer
    if not _is_stream(Path(path)):
        return stack.enter_context(open(stack.enter_context(replacing(path)), "wb"))
    # Our own descriptor is used as it is, to share its position with the shell's other writes.
    link = _descriptor_link(Path(path))
    own = int(link.name) if link and link.parent == Path("/dev/fd").resolve() else None
    stack.enter_context(writing(path))  # closing writes too
    return stack.enter_context(open(path if own is None else os.dup(own), "ab"))


def write_files(folder: StrPath, files: Mapping[str, str | bytes]) -> None:
    """Write all files aside, and only then rename them into place, the first one last."""
    with ExitStack() as stack:
        for name, content in files.items():
            stack.enter_context(replacing(Path(folder, name))).write_bytes(_encoded(name, content))


def _encoded(path: StrPath, content: str | bytes) -> bytes:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return gzip.compress(data, mtime=0) if Path(path).suffix.lower() == ".gz" else data


def _is_stream(path: Path) -> bool:
    is_special = path.exists() and not (path.is_file() or path.is_dir())
    return is_special or _descriptor_link(path) is not None


def _descriptor_link(path: Path) -> Path | None:
    """The `/dev/fd/N` that the path leads through, as `/dev/stdout` does."""
    for _ in range(_MOST_LINKS):
        folder = Path(os.path.realpath(path.parent))
        if _DESCRIPTOR_FOLDER.fullmatch(folder.as_posix()) and path.name.isdecimal():
            return folder / path.name
        if not path.is_symlink():
            break
        path = folder / path.readlink()
    return None


def check_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[StrPath | None]) -> None:
    """Before any work: refuse to write over an input, or where no file can be written."""
    given = (Path("/dev/stdin" if str(source) == "-" else source) for source in inputs if source)
    sources = [source for source in given if source.is_file() or source.is_dir()]
    for output in (Path(output) for output in outputs if output and str(output) != "-"):
        for source in sources:
            places = (output, output.parent) if source.is_dir() else (output,)
            if any(place.exists() and place.samefile(source) for place in places):
                raise ProbeError(f"Writing {output} would change the input {source}.")
        if output.is_dir():
            raise ProbeError(f"Cannot write the file {output}: it is a folder.")
        if _is_stream(output):
            continue
        if output.exists() and not os.access(output, os.W_OK):
            raise ProbeError(f"Cannot write {output}: it is read-only.")
        home = next(parent for parent in Path(os.path.realpath(output)).parents if parent.exists())
        if not (home.is_dir() and os.access(home, os.W_OK)):
            raise ProbeError(f"Cannot write {output}: {home} is not a writable folder.")
