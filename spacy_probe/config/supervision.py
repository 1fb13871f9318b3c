"""Working out a probe's supervision from its recorded settings, for stored results too."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .. import registry
from ..common.supervision import Level, Supervision
from ..common.words import Words
from ..methods.fitted.migration import FIRST_TUNING
from ..methods.layers import AtLayer
from .tuning import tuning_files

Record = Mapping[str, Any]

_EWT, _CHINESE = "en_ewt-dev-r2.9.conllu", "zh_gsd-dev-r2.9.conllu"
_TUNED_WEIGHTS = {"consensus": 3, "priors": 4}  # see docs/best.md
_MOST_NAMED = 3  # more treebanks than this are counted, not named


def supervision_of(
    record: Record, scored: Sequence[Words] = (), lang: str | None = None
) -> Supervision:
    """`record` is what `Probe.describe` gives, and what a run or a sweep stored of it.

    With the sentences that are `scored` and their language, the text also says if the settings were
    tuned on those sentences, and if a fitted probe never saw that language.
    """
    settings = record["settings"]
    fitted, claims = settings.get("fitted", []), _claims(record)
    if settings["decoder"].get("root") == "gold":
        given = "The decoder is given the gold root of every sentence that it is scored on."
        claims.append(_Claim(Level.ORACLE, given))
    sentences = [claim.text for claim in claims] or ["No setting was chosen against gold trees."]
    tuned_on = {file for claim in claims for file in claim.files}
    if tuned_on and (met := sorted(tuning_files(scored) & tuned_on)):
        sentences.append(
            f"These sentences come from {_listed(met)}, on which the settings were tuned, so the"
            " scores are optimistic."
        )
    if fitted and lang not in (None, "xx", *(seen for one in fitted for seen in _languages(one))):
        sentences.append(
            f"The probe was fitted to no text that was marked as this language ({lang})."
        )
    level = Level.highest(claim.level for claim in claims)
    return Supervision(level, " ".join(dict.fromkeys(sentences)))


def tuning_of(record: Record) -> dict[str, Any]:
    """How many settings were tuned, and on which files. A probe that this one teaches keeps it."""
    claims = _claims(record)
    files = dict.fromkeys(file for claim in claims for file in claim.files)
    return {"settings": sum(claim.settings for claim in claims), "files": [*files]}


class _Claim(NamedTuple):
    level: Level
    text: str
    settings: int = 0  # how many were tuned
    files: Sequence[str] = ()  # and on what


def _claims(record: Record) -> list[_Claim]:
    settings = record["settings"]
    of_method = _method_claims(settings["method"], record.get("model", {}))
    return [*of_method, *map(_fitted_claim, settings.get("fitted", []))]


def _method_claims(method: Record, model: Record) -> Iterator[_Claim]:
    blocks = [*_blocks(method)]
    names = {block[registry.methods.marker] for block in blocks}
    if weights := sum(count for name, count in _TUNED_WEIGHTS.items() if name in names):
        files = [_EWT, _CHINESE]
        text = f"Its cues, its layers and {weights} weights were chosen against the gold trees of"
        yield _Claim(Level.TUNED, f"{text} {_listed(files)}.", weights, files)
    elif "nonlocal_attention" in names:
        files = [_EWT, _CHINESE]
        text = "Two settings, its layers and the weighting of heads, were chosen against the gold"
        yield _Claim(Level.TUNED, f"{text} trees of {_listed(files)}.", 2, files)
    elif any(_is_at_tuned_layer(block, model.get("layers", 0)) for block in blocks):
        text = f"One setting, the default layer, was chosen against the gold trees of {_EWT}."
        yield _Claim(Level.TUNED, text, 1, [_EWT])


def _blocks(setting: Any) -> Iterator[Record]:
    """The method's block, and those of the methods that it is made of."""
    if isinstance(setting, Mapping):
        if registry.methods.marker in setting:
            yield setting
        setting = list(setting.values())
    for part in setting if isinstance(setting, list | tuple) else ():
        yield from _blocks(part)


def _is_at_tuned_layer(block: Record, depth: int) -> bool:
    """A default below the last layer was chosen on a dev treebank. The last is the papers' own."""
    kind = registry.methods.get_all().get(block[registry.methods.marker])
    if not (isinstance(kind, type) and issubclass(kind, AtLayer) and kind.default_depth < 1):
        return False
    return block.get("layer") == kind.default_layer(depth)


def _fitted_claim(record: Record) -> _Claim:
    tuning = record.get("tuning", FIRST_TUNING)
    if record["fitted_to_gold"]:
        files = [file for fit in _fits(record) if fit["fitted_to_gold"] for file in _files(fit)]
        text = f"The probe's weights were fitted to the gold trees of {_listed(files)}."
        return _Claim(Level.FITTED, text, **tuning)
    if not tuning["settings"]:
        return _Claim(Level.NONE, "The probe and its teacher owe nothing to gold trees.")
    teacher = f"the probe of {record['teacher']}, whose" if record["teacher"] else "a teacher whose"
    text = (
        f"The probe was fitted to raw text, but taught by {teacher} {tuning['settings']} weights"
        f" were fitted to the gold trees of {_listed(tuning['files'])}."
    )
    return _Claim(Level.TUNED, text, **tuning)


def _fits(record: Record) -> Iterator[Record]:
    """A probe's own fit, and those of the probes that it started from."""
    yield record
    if record.get("start"):
        yield from _fits(record["start"])


def _files(fit: Record) -> list[str]:
    return [file for language in fit["data"] for file in language["files"]]


def _languages(record: Record) -> list[str]:
    return [language["language"] for fit in _fits(record) for language in fit["data"]]


def _listed(files: Sequence[str]) -> str:
    names = list(dict.fromkeys(files))
    return f"{len(names)} treebank files" if len(names) > _MOST_NAMED else " and ".join(names)
