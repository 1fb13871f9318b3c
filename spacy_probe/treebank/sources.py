"""Getting text out of a file, a gzipped file, a folder or standard input."""

import gzip
import hashlib
import sys
import unicodedata
import zlib
from pathlib import Path
from typing import NamedTuple

from ..common.files import StrPath
from ..errors import ProbeError

CONLL_SUFFIXES = (".conllu", ".conll", ".conllx", ".conllup", ".cupt")


class Source(NamedTuple):
    name: str
    lines: list[str]
    md5: str  # of the bytes, after gunzipping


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
    """`-` is standard input."""
    if str(path) == "-":
        return [_decode("standard input", sys.stdin.buffer.read())]
    return [_decode(str(file), _read(file)) for file in input_files(path)]


def _read(file: Path) -> bytes:
    try:
        data = file.read_bytes()
    except FileNotFoundError:
        raise ProbeError(
            f"There is no file {file}. In the project folder, `spacy project assets` fetches the"
            " PUD and dev treebanks; others are at https://universaldependencies.org."
        ) from None
    try:
        return gzip.decompress(data) if file.suffix.lower() == ".gz" else data
    except (OSError, EOFError, zlib.error) as error:
        raise ProbeError(f"{file} is not a whole gzip file: {error}") from None


def _decode(name: str, data: bytes) -> Source:
    lines = []
    for number, line in enumerate(data.splitlines(), start=1):
        try:
            lines.append(unicodedata.normalize("NFC", line.decode().removeprefix("\ufeff")))
        except UnicodeDecodeError as error:
            raise ProbeError(
                f"{name}, line {number}: byte {line[error.start]:#04x} is not UTF-8."
                " Save the file with the encoding UTF-8."
            ) from None
        if "\0" in lines[-1]:
            raise ProbeError(f"{name}, line {number}: a NUL byte. Save the file as UTF-8 text.")
    return Source(name, lines, hashlib.md5(data, usedforsecurity=False).hexdigest())
