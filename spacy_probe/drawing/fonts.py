"""The fonts that a PDF needs for its text."""

from functools import cache

from matplotlib import font_manager

from ..common.words import is_blank


def families_for(text: str) -> tuple[list[str], set[str]]:
    """DejaVu Sans, which comes with matplotlib, and installed fonts for whatever it lacks.

    With them come the characters that no font has.
    """
    families = ["DejaVu Sans"]
    missing = {ord(character) for character in text if not is_blank(character)}
    missing -= _coverage(font_manager.findfont(families[0]))
    installed = font_manager.findSystemFonts() if missing else []
    for file in sorted(installed, key=lambda f: ("Regular" not in f, "Sans" not in f, f)):
        if missing and missing & _coverage(file):
            missing -= _coverage(file)
            font_manager.fontManager.addfont(file)
            families.append(font_manager.get_font(file).family_name)
    return families, {*map(chr, missing)}


@cache
def _coverage(file: str) -> set[int]:
    try:
        font = font_manager.get_font(file)
    except (OSError, RuntimeError):  # not a font that FreeType can open
        return set()
    return set(font.get_charmap()) if font.scalable else set()
