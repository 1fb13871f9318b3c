"""Keeping users' text as text in each output language."""

import html
import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_MARKDOWN = re.compile(r"[\\`*\[\]|~$!]|(?<![^\W_])_|_(?![^\W_])")
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?%?")
_LATEX = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        **{character: f"{{{character}}}" for character in "[]*-`"},  # no options, no ligatures
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "†": r"$^\dagger$",
        "‡": r"$^\ddagger$",
    }
)


def printable(text: str) -> str:
    """Control characters, which XML forbids and terminals obey, become spaces."""
    return _CONTROL.sub(" ", text)


def for_xml(text: str) -> str:
    return html.escape(printable(text))


def for_latex(text: str) -> str:
    return printable(text).translate(_LATEX)


def for_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", html.escape(printable(text), quote=False))


def for_csv(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running a formula. A number is not one."""
    return "'" + text if _starts_as_formula(text) and not _NUMBER.fullmatch(text.strip()) else text


def from_csv(cell: str) -> str:
    """The text that `for_csv` wrote as this cell. Version 0.2 guarded numbers too."""
    return cell[1:] if cell.startswith("'") and _starts_as_formula(cell[1:]) else cell


def _starts_as_formula(text: str) -> bool:
    return len(text) > 1 and text.lstrip().startswith(tuple("=+-@"))
