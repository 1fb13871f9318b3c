"""Language codes."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from ..errors import ProbeError

ANY_LANGUAGE = "xx"

_SPACY_NAMES = {"cmn": "zh", "fil": "tl", "mul": ANY_LANGUAGE, "und": ANY_LANGUAGE}
_FILE_NAME = re.compile(r"([a-z]{2,3})_[a-z0-9]+(-|\.conll|\.cupt|\.txt)")


def language_code(tag: str, strict: bool = True) -> str:
    """`zh` for `zh-CN`, `ZH` or `zho`. Any ISO 639 code passes, and so every code of UD.

    Anything else is refused, or without `strict` gives `xx`.
    """
    code = re.split("[-_]", str(tag).strip().lower())[0]
    if has_tokenizer(code):
        return code
    import langcodes

    if re.fullmatch("[a-z]{2,3}", code) and langcodes.tag_is_valid(code):
        code = langcodes.Language.get(code).language or ANY_LANGUAGE
        return _SPACY_NAMES.get(code, code)
    if not strict:
        return ANY_LANGUAGE
    raise ProbeError(
        f"Unknown language {tag!r}. Give an ISO 639 code, such as en, zh or ja, or xx for any."
    )


def file_language(path: str) -> str:
    """The code that starts a name like `zh_gsd-ud-dev.conllu` or `zh_news.txt`, else `xx`."""
    match = _FILE_NAME.match(Path(path).name.lower())
    if match and language_code(match[1], strict=False) == match[1]:
        return match[1]
    return ANY_LANGUAGE


def shared_language(codes: Iterable[str]) -> str:
    """The one language of them all, else `xx`."""
    distinct = set(codes)
    return distinct.pop() if len(distinct) == 1 else ANY_LANGUAGE


@cache
def has_tokenizer(code: str) -> bool:
    """False where spaCy is not installed, since reading a treebank must not need it."""
    is_code = re.fullmatch("[a-z]{2,3}", code)
    return bool(is_code and find_spec("spacy") and find_spec(f"spacy.lang.{code}"))
