"""Rows of cells as a file has them, and finding the header among them."""

from collections.abc import Collection, Sequence

Grid = list[list[str]]
Headers = Sequence[Collection[str]]  # any one of these sets of column keys makes a header


class Unreadable(str):
    """A cell that holds no value, such as a failed formula. It is a fault only if it is used."""

    reason: str

    @classmethod
    def of(cls, text: str, reason: str) -> "Unreadable":
        cell = cls(text)
        cell.reason = reason
        return cell


def column_key(name: str) -> str:
    return name.strip().casefold()


def missing_columns(row: Sequence[str], headers: Headers) -> list[str]:
    """What the row lacks to be a header, going by the header that it has most of."""
    keys = {*map(column_key, row)}
    nearest = max(headers, key=lambda header: len(keys.intersection(header)) / len(header))
    return [key for key in nearest if key not in keys]


def likeness(row: Sequence[str], headers: Headers) -> tuple[bool, int]:
    """Higher for a row that is more like a header."""
    keys = {*map(column_key, row)}
    return max((keys >= set(header), len(keys.intersection(header))) for header in headers)
