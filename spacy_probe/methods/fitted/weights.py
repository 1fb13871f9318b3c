"""A fitted probe's folder: a JSON record, and plain arrays that load without pickle."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import resources
from pathlib import Path
from typing import Any, Self

import numpy as np

from ...common.files import StrPath
from ...common.results import json_kind
from ...common.words import Words, sentence_digests
from ...errors import ProbeError
from ...models import Encoder
from .passes import Projection
from .teacher import Teacher

FORMAT_VERSION = 1
RECORD, ARRAYS = "probe.json", "weights.npz"
FITTED = json_kind("a fitted probe", RECORD, "format_version", "fitted_to_gold", "weights_sha256")
STUDENT, TEACHER, FROM_PRIORS, ON_INPUTS = "student", "teacher", "from_priors", "on_layer_0"
SCALING = "teacher_scaling"
SEEN = "seen"  # the array of `sentence_digests` that a probe fitted to gold keeps


@dataclass(frozen=True, eq=False)
class Weights:
    """`record` says what was fitted, to what and how; docs/self-trained.md lists its keys."""

    record: dict[str, Any]
    packed: bytes  # the content of weights.npz

    @classmethod
    def of(cls, record: Mapping[str, Any], arrays: Mapping[str, Any]) -> Self:
        packed = io.BytesIO()
        np.savez(packed, **arrays)
        checksum = hashlib.sha256(packed.getvalue()).hexdigest()
        stamp = {"format_version": FORMAT_VERSION, "weights_sha256": checksum}
        return cls(stamp | dict(record), packed.getvalue())

    @classmethod
    def load(cls, folder: StrPath) -> Self:
        if not all(Path(folder, name).is_file() for name in (RECORD, ARRAYS)):
            raise ProbeError(
                f"{folder} is not a fitted probe: that is a folder with {RECORD} and {ARRAYS},"
                " which `spacy probe fit` writes."
            )
        record, packed = (Path(folder, name).read_bytes() for name in (RECORD, ARRAYS))
        return cls._read(record, packed, folder)

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        record, _, packed = content.partition(b"\n")
        return cls._read(record, packed, "The saved probe")

    def to_bytes(self) -> bytes:
        return json.dumps(self.record).encode() + b"\n" + self.packed

    def files(self) -> dict[str, str | bytes]:
        record = json.dumps(self.record, indent=2, ensure_ascii=False)
        return {RECORD: record + "\n", ARRAYS: self.packed}

    @classmethod
    def _read(cls, text: bytes, packed: bytes, place: StrPath) -> Self:
        try:
            weights = cls(json.loads(text), packed)
            version = weights.record["format_version"]
            if version == FORMAT_VERSION:
                if weights.digest != hashlib.sha256(packed).hexdigest():
                    raise ValueError(f"{ARRAYS} is not the file that {RECORD} describes")
                _ = weights.projection, weights.label, weights.model, weights.sketch, weights.gold
                return weights
        except (ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
            reason = f"{RECORD} lacks {error}" if isinstance(error, KeyError) else error
            raise ProbeError(f"{place} is damaged ({reason}). Fit it again.") from None
        raise ProbeError(
            f"{place} is in format {version!r}, and this spacy-probe reads format"
            f" {FORMAT_VERSION}. Upgrade spacy-probe, or fit it again."
        )

    @cached_property
    def arrays(self) -> dict[str, np.ndarray]:
        return dict(np.load(io.BytesIO(self.packed), allow_pickle=False))

    @cached_property
    def projection(self) -> Projection:
        """One pass serves the probe and the controls that are fitted like it."""
        names = [STUDENT, *(name for name in (FROM_PRIORS, ON_INPUTS) if name in self.arrays)]
        maps = {name: self.arrays[name].astype(np.float32) for name in names}
        return Projection(self.layers, maps, (ON_INPUTS,), f"{self.digest} {self.layers}")

    @property
    def teacher(self) -> Teacher:
        weights = self.record["settings"]["teacher_weights"]
        return Teacher(weights, self.arrays[TEACHER], self.arrays[SCALING])

    @property
    def digest(self) -> str:
        return self.record["weights_sha256"]

    @property
    def layers(self) -> tuple[int, ...]:
        return tuple(self.record["settings"]["layers"])

    @property
    def model(self) -> dict[str, Any]:
        """The model's settings, as `load_checkpoint` takes them."""
        return dict(self.record["model"])

    @property
    def sketch(self) -> str:
        return self.record["model_sketch"]

    @property
    def gold(self) -> bool:
        """Whether gold trees were read. Whatever shows this probe's results must say so."""
        return SEEN in self.arrays or self.record["fitted_to_gold"]

    @property
    def label(self) -> str:
        """How the probe was taught, for names. It leaves the mark of gold to the caller."""
        teacher = self.record["teacher"]
        if teacher:
            return f"taught by {Path(teacher).name}"
        return "supervised" if self.gold else "self-trained"

    def was_fitted_to(self, sentences: Iterable[Words]) -> np.ndarray:
        """For each sentence, whether the probe was fitted to its gold tree."""
        return np.isin(sentence_digests(sentences), self.arrays.get(SEEN, []))

    def require_model(self, encoder: Encoder) -> None:
        """A model is known by its weights, so its folder may be renamed."""
        if encoder.checkpoint.sketch != self.sketch:
            name, given = self.model["name"], encoder.checkpoint.name
            other = f"{name} with other weights" if name == given else f"{name}, not {given}"
            raise ProbeError(
                f"This probe was fitted to {other}. It means nothing on another model: use the"
                " one that it was fitted to, or fit this one with `spacy probe fit`."
            )


@cache
def shipped() -> list[Weights]:
    folder = Path(str(resources.files("spacy_probe.configs"))) / "fitted"
    return [Weights.load(record.parent) for record in sorted(folder.glob(f"*/{RECORD}"))]


def shipped_for(encoder: Encoder) -> Weights:
    for weights in shipped():
        if weights.sketch == encoder.checkpoint.sketch:
            return weights
    name = encoder.checkpoint.name
    if encoder.checkpoint.random_seed is not None:
        name += " with random weights"
    raise ProbeError(
        f"No self-trained weights ship for {name}. Fit some to raw text with `spacy probe fit TEXT"
        " --model MODEL --output DIR`, and use them with `--fitted DIR`. Weights ship for:"
        f" {', '.join(weights.model['name'] for weights in shipped())}."
    )
