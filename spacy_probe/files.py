"""Writing files so that a reader sees the old content or the new, never a part."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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
    """Write bytes, or text as UTF-8 with its line ends unchanged, atomically."""
    data = content.encode() if isinstance(content, str) else content
    if Path(path).is_char_device() or Path(path).is_fifo():  # must not be renamed over
        Path(path).write_bytes(data)
        return
    with replacing(path) as scratch:
        scratch.write_bytes(data)
