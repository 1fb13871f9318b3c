"""Writing files so that a reader sees the old content or the new, never a part."""

import os
import sys
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ..errors import ProbeError

StrPath = str | os.PathLike[str]


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path beside `path`, and rename it to `path` if the block succeeds."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_file(path: StrPath, content: str | bytes) -> None:
    """Write bytes, or text as UTF-8 with its line ends unchanged. `-` is standard output."""
    if str(path) == "-":
        sys.stdout.buffer.write(_encoded(content))
    elif Path(path).is_char_device() or Path(path).is_fifo():  # must not be renamed over
        Path(path).write_bytes(_encoded(content))
    else:
        write_files(Path(path).parent, {Path(path).name: content})


def write_files(folder: StrPath, files: Mapping[str, str | bytes]) -> None:
    """Write all files aside, and only then rename them into place, the first one last."""
    with ExitStack() as stack:
        for name, content in files.items():
            stack.enter_context(replacing(Path(folder, name))).write_bytes(_encoded(content))


def _encoded(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content


def check_outputs(outputs: Iterable[StrPath], inputs: Iterable[StrPath]) -> None:
    """Before any work: refuse to write over an input, or where no file can be written."""
    sources = [Path(source) for source in inputs if Path(source).exists()]
    for output in (Path(output) for output in outputs if str(output) != "-"):
        for source in sources:
            places = (output, output.parent) if source.is_dir() else (output,)
            if any(place.exists() and place.samefile(source) for place in places):
                raise ProbeError(f"Writing {output} would change the input {source}.")
        if output.is_dir():
            raise ProbeError(f"Cannot write the file {output}: it is a folder.")
        home = next(parent for parent in output.resolve().parents if parent.exists())
        if not output.exists() and not (home.is_dir() and os.access(home, os.W_OK)):
            raise ProbeError(f"Cannot write {output}: {home} is not a writable folder.")
