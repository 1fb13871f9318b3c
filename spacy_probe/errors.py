"""The exceptions that the package raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches


class ProbeError(ValueError):
    """A fault in the input or the settings. The message names the cause and the remedy."""


class ModelUnavailable(ProbeError):
    """The model's files could not be fetched or read."""


def require_choice(setting: str, value: object, choices: Iterable[str]) -> None:
    """Refuse a value that is not among the choices, suggesting the nearest one."""
    names = list(choices)
    if value not in names:
        near = get_close_matches(str(value), names, n=1)
        hint = f" Did you mean {near[0]!r}?" if near else ""
        listed = ", ".join(names) or "there are none"
        raise ProbeError(f"Unknown {setting} {value!r}.{hint} Choices: {listed}.")


def require_positive(setting: str, value: object) -> None:
    """Refuse anything but a whole number from 1 up."""
    if isinstance(value, bool) or not isinstance(value, int) or value < 1:
        raise ProbeError(f"{setting} must be a whole number from 1 up, not {value!r}.")
