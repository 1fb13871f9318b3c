"""Getting text out of a file, a gzipped file, a folder or standard input."""

import gzip
import hashlib
import io
import sys
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..common.files import StrPath
from ..errors import ProbeError

CONLL_SUFFIXES = (".conllu", ".conll", ".conllx", ".conllup", ".cupt")
_OPENING = 1000  # lines: enough to tell what kind of file it is


class Source:
    """One file's lines, read as they are needed. `-` is standard input."""

    def __init__(self, path: StrPath) -> None:
        self._file = None if str(path) == "-" else Path(path)
        self.name = str(self._file or "standard input")
        self.md5 = ""  # of the bytes, after gunzipping; known once all lines are read
        self.can_reread = self._file is not None and self._file.is_file()
        self._only_pass = self._read()  # of a pipe

    @property
    def lines(self) -> Iterator[str]:
        """In NFC, and without their line ends."""
        return self._read() if self.can_reread else self._only_pass

    def opening(self) -> list[str]:
        """The first lines, which `lines` will give all the same."""
        opening = list(islice(self.lines, _OPENING))
        if not self.can_reread:
            self._only_pass = chain(opening, self._only_pass)
        return opening

    def _read(self) -> Iterator[str]:
        digest = hashlib.md5(usedforsecurity=False)
        for number, line in enumerate(self._raw_lines(), start=1):
            try:
                digest.update(line.encode())
            except UnicodeEncodeError as error:
                byte = line[error.start].encode(errors="surrogateescape")[0]
                raise ProbeError(
                    f"{self.name}, line {number}: byte {byte:#04x} is not UTF-8."
                    " Save the file with the encoding UTF-8."
                ) from None
            if "\0" in line:
                raise ProbeError(
                    f"{self.name}, line {number}: a NUL byte. Save the file as UTF-8 text."
                )
            yield unicodedata.normalize("NFC", line.rstrip("\r\n").removeprefix("\ufeff"))
        self.md5 = digest.hexdigest()

    def _raw_lines(self) -> Iterator[str]:
        opener: Any = gzip.open if self.name.lower().endswith(".gz") else open
        try:
            with opener(self._file, "rb") if self._file else nullcontext(sys.stdin.buffer) as data:
                text = io.TextIOWrapper(data, "utf-8", "surrogateescape", newline="")
                try:
                    yield from iter(text.readline, "")
                finally:
                    text.detach()  # or it would close standard input
        except FileNotFoundError:
            raise ProbeError(
                f"There is no file {self.name}. In the project folder, `spacy project assets`"
                " fetches the PUD and dev treebanks; others are at"
                " https://universaldependencies.org."
            ) from None
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ProbeError(f"{self.name} is not a whole gzip file: {error}") from None
        except OSError as error:
            raise ProbeError(f"Cannot read {self.name}: {error.strerror or error}.") from None


def suffix(path: StrPath) -> str:
    """In lower case, and looking through `.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def input_files(path: StrPath) -> list[Path]:
    """The file itself, or a folder's CoNLL files (failing those, its `.txt` files) by name."""
    path = Path(path)
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.iterdir() if file.is_file() and file.name[0] != ".")
    for suffixes in (CONLL_SUFFIXES, (".txt",)):
        if found := [file for file in files if suffix(file) in suffixes]:
            return found
    raise ProbeError(f"The folder {path} holds no {', '.join(CONLL_SUFFIXES)} or .txt file.")


def read_sources(path: StrPath) -> list[Source]:
    return [Source("-")] if str(path) == "-" else [*map(Source, input_files(path))]
