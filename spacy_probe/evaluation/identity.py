"""Who gave a result. It is worked out from what a probe records, and never from its label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from .. import registry
from ..common.supervision import Level, Supervision
from ..config import labels
from .naming import Named, digest, told_apart

Record = Mapping[str, Any]

_PLACE = ("layer", "head")
_OF_WEIGHTS = ("random_seed", "lm_head")  # model settings that change its fingerprint
_PROVENANCE = ("name", "revision", "fingerprint", "layers", "has_lm_head", *_OF_WEIGHTS)


@dataclass(frozen=True)
class Identity:
    """Equal identities are the same system, whatever their folders and names."""

    model: Named  # known by its weights
    method: Named  # known by all settings but the decoder, the layer and the head
    decoder: str
    supervision: Supervision = field(compare=False)
    control: str = ""  # for a control, its name; the rest then says whose control it is
    step: int | None = None  # of training, in a series of checkpoints
    layer: int | None = None
    head: int | None = None
    layers: int | None = field(default=None, compare=False)  # how many the model has
    parts: tuple[str, ...] = field(default=(), compare=False)  # registered names, to cite
    label: str = field(default="", compare=False)  # its name where it stands alone

    @classmethod
    def of(cls, record: Record, supervision: Supervision, label: str = "") -> Self:
        """`record` is `Probe.describe()`, a run's record, or just a description of a `model`."""
        model = _model(record["model"]) if "model" in record else _parser(record, label)
        layers = record.get("model", {}).get("layers")
        if "settings" not in record:
            method = Named("", before="parser" * ("model" not in record))
            return cls(model, method, "", supervision, layers=layers, label=label)
        settings = record["settings"]
        block, given_root = settings["method"], supervision.level == Level.ORACLE
        return cls(
            model,
            _method(record),
            labels.recorded_decoder(settings) + labels.gold_note(given_root, False),
            supervision,
            layer=_from_start(block, layers),
            head=block.get("head"),
            layers=layers,
            parts=(*dict.fromkeys(_part_names(settings)),),
            label=label,
        )

    def as_control(self, name: str, layer: int | None = None) -> Self:
        """One of this system's controls, which has a `layer` only if it depends on one."""
        return replace(self, control=name, layer=layer, head=None if layer is None else self.head)

    def chosen_on(self, treebank: str) -> Self:
        """As the winner among layers or heads. To choose one against gold trees is to tune it."""
        choice = f"Its layer or head was chosen against the gold trees of {treebank}."
        if self.supervision.level == Level.NONE:
            return replace(self, supervision=Supervision(Level.TUNED, choice))
        text = f"{self.supervision.text} {choice}"
        return replace(self, supervision=replace(self.supervision, text=text))

    @property
    def kind(self) -> str:
        return "control" if self.control else "model"

    @property
    def given_root(self) -> bool:
        return self.supervision.level == Level.ORACLE

    @property
    def reads_gold(self) -> bool:
        return self.supervision.level in (Level.FITTED, Level.ORACLE)

    @property
    def depth(self) -> float | None:
        """The layer as a share of the model's layers."""
        return self.layer / self.layers if self.layer is not None and self.layers else None


def display_names(
    identities: Sequence[Identity], more_facts: Sequence[Mapping[str, str]] = ()
) -> list[str]:
    """Each one's label, with what tells it from those that share that label, or else a number."""
    things = []
    for place, one in enumerate(identities):
        facts = {
            **(more_facts[place] if more_facts else {}),
            **_phrases({"layer": one.layer, "head": one.head}),
            **one.model.facts,
            **one.method.facts,
            "decoder": one.decoder,
        }
        # A digest is worth showing only where there is no plainer difference.
        facts |= {topic: facts.pop(topic) for topic in ("weights", "settings") if topic in facts}
        things.append(Named(str(place), before=one.label, facts=facts))
    return [*told_apart(things).values()]


def _model(model: Record) -> Named:
    fingerprint = model.get("fingerprint", "")
    facts = {
        "in": Path(model["name"]).parent.name,
        "revision": (model.get("revision") or "")[:12],
        "weights": fingerprint[:8],
    }
    options = labels.model_options({key: model.get(key) for key in _OF_WEIGHTS})
    name = model["name"] + options
    return Named(fingerprint[:16] or name, name, facts=_phrases(facts))


def _parser(record: Record, label: str) -> Named:
    """A parser is known only by its output."""
    output = record.get("predictions", {})
    facts = {"in": Path(output.get("path", "")).parent.name}
    return Named(output.get("md5", label), before=label, facts=_phrases(facts))


def _method(record: Record) -> Named:
    settings, fits = record["settings"], record["settings"].get("fitted", [])
    folder = settings["method"].get("folder") if fits else None
    path = str(Path(folder).resolve()) if folder else ""
    options = {
        "precision": settings.get("precision"),
        **{k: v for k, v in record.get("model", {}).items() if k not in _PROVENANCE and v},
        **{k: v for k, v in settings["method"].items() if k not in (*_PLACE, "folder", "kind")},
    }
    id = digest(settings.get("protocol"), options, path, [fit["weights_sha256"] for fit in fits])
    note = labels.gold_note(False, any(fit["fitted_to_gold"] for fit in fits))
    name = labels.recorded_recipe(settings, without=_PLACE)
    facts = _phrases(options | {"settings": id[:8]})
    return Named(id, path, name + " (" * bool(path), ")" * bool(path) + note, facts)


def _phrases(facts: Record) -> dict[str, str]:
    return {
        topic: f"{topic} {value}"
        for topic, value in facts.items()
        if isinstance(value, str | int | float) and value != "" and not topic.startswith("@")
    }


def _from_start(block: Record, layers: int | None) -> int | None:
    """Layer -1 is the last, but for the gradient methods, which count from 0, the one before."""
    layer = block.get("layer")
    if not isinstance(layer, int) or layer >= 0 or not layers:
        return layer if isinstance(layer, int) else None
    kind = registry.methods.get_all().get(block[registry.methods.marker])
    return layer + layers + (getattr(kind, "layer", None) != 0)


def _part_names(setting: Any) -> list[str]:
    """The registered names in all blocks. A fitted probe goes by how it was taught."""
    if isinstance(setting, Mapping):
        if "fitted_to_gold" in setting:
            return ["supervised" if setting["fitted_to_gold"] else "self-trained"]
        own = [name for key, name in setting.items() if key.startswith("@") and name != "fitted"]
        return own + _part_names([*setting.values()])
    inner = setting if isinstance(setting, list | tuple) else ()
    return [name for part in inner for name in _part_names(part)]
