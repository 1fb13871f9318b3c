"""A fitted probe's folder: a JSON record, and plain arrays that load without pickle."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from ...common.files import StrPath
from ...common.results import json_kind
from ...common.words import Words
from ...errors import ProbeError
from ..passes import Arrays
from .migration import from_version_1
from .passes import INPUTS, Evidence, Layers, normed
from .readout import Readout, arc_scores, mapped
from .teacher import Teacher, Term

FORMAT_VERSION = 2
RECORD, ARRAYS = "probe.json", "weights.npz"
FITTED = json_kind("a fitted probe", RECORD, "format_version", "fitted_to_gold", "weights_sha256")
SELF_TRAINED, SUPERVISED = "self-trained", "supervised"
STUDENT, TEACHER, FROM_PRIORS, ON_INPUTS = "student", "teacher", "from_priors", "on_layer_0"
CONTROLS = {
    TEACHER: "teacher",
    FROM_PRIORS: "same fit from no-model trees",
    ON_INPUTS: "same fit on layer 0",
}
TEACHER_SCALING = "teacher_scaling"
SIGNATURE = "model_signature"  # a sample of the model's weights; format 1 has only their digest
SEEN = "seen"  # the array of `sentence_digests` that a probe fitted to gold keeps


@dataclass(frozen=True, eq=False)
class Weights:
    """`record` says what was fitted, to what and how; docs/formats.md lists its keys.

    A `part` is the probe itself, `STUDENT`, or one of the `CONTROLS` that are stored with it.
    """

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
            record = json.loads(text)
            version = record["format_version"]
            if version in (1, FORMAT_VERSION):
                weights = cls(from_version_1(record) if version == 1 else record, packed)
                if weights.digest != hashlib.sha256(packed).hexdigest():
                    raise ValueError(f"{ARRAYS} is not the file that {RECORD} describes")
                _ = weights.layers, weights.temperature, weights.readouts, weights.label
                _ = weights.model, record["model_sketch"], weights.record["decoder"]
                return weights
        except (ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
            reason = f"{RECORD} lacks {error}" if isinstance(error, KeyError) else error
            raise ProbeError(f"{place} is damaged ({reason}). Fit it again.") from None
        raise ProbeError(
            f"{place} is in format {version!r}, and this spacy-probe reads formats up to"
            f" {FORMAT_VERSION}. Upgrade spacy-probe, or fit it again."
        )

    @cached_property
    def arrays(self) -> dict[str, np.ndarray]:
        return dict(np.load(io.BytesIO(self.packed), allow_pickle=False))

    @cached_property
    @torch.inference_mode(False)  # or no gradient could ever pass through them
    def readouts(self) -> dict[str, Readout]:
        parts = [STUDENT, *(part for part in self.controls if part != TEACHER)]
        return {part: Readout.of(self.arrays, part) for part in parts}

    @cached_property
    def teacher(self) -> Teacher:
        terms = [Term(**term) for term in self.record["settings"]["teacher_terms"]]
        return Teacher(terms, self.arrays[TEACHER], self.arrays[TEACHER_SCALING])

    @property
    def controls(self) -> list[str]:
        return [part for part in CONTROLS if part in self.arrays]

    @property
    def digest(self) -> str:
        return self.record["weights_sha256"]

    @property
    def layers(self) -> Layers:
        return tuple(self.record["settings"]["layers"])

    @property
    def temperature(self) -> float:
        """Arc scores are divided by this, which changes their probabilities but no tree."""
        return self.record["settings"]["temperature"]

    @property
    def scaling(self) -> Tensor | None:
        """(2, hidden): the mean and deviation of the layer-normed states. Format 1 has none."""
        return self.readouts[STUDENT].scaling

    @property
    def model(self) -> dict[str, Any]:
        """The model's settings, as `load_checkpoint` takes them."""
        return dict(self.record["model"])

    @property
    def gold(self) -> bool:
        """Whether gold trees were read. Whatever shows this probe's results must say so."""
        return SEEN in self.arrays or self.record["fitted_to_gold"]

    @property
    def kind(self) -> str:
        return SUPERVISED if self.gold else SELF_TRAINED

    @property
    def label(self) -> str:
        """How the probe was taught, for names."""
        teacher = self.record["teacher"]
        return f"taught by {Path(teacher).name}" if teacher else self.kind

    def evidence(self, part: str) -> Evidence:
        """The pass that this part reads."""
        if part == TEACHER:
            layers = tuple(self.record["settings"]["teacher_layers"])
            return Evidence((layers,), linked=layers)
        return Evidence((INPUTS if part == ON_INPUTS else self.layers,))

    def scores(self, part: str, arrays: Arrays, words: Words) -> Tensor:
        """One sentence's (words, words) log P(head), from the arrays of `evidence(part)`."""
        states = arrays["states"][:, 0]
        if part == TEACHER:
            return torch.tensor(self.teacher.scores(states, arrays["links"], words)).log_softmax(-1)
        readout = self.readouts[part]
        features = readout.features(readout.standardised(torch.tensor(states)))
        return self.head_scores(mapped(features, readout.arcs))

    def head_scores(self, values: Tensor) -> Tensor:
        """(..., words, width) to (..., words, words) log P(head), the root's on the diagonal."""
        return (arc_scores(values) / self.temperature).log_softmax(-1)

    def log_probabilities(self, states: Tensor) -> Tensor:
        """`head_scores` of a probe of one layer, from that layer's own (words, hidden) states."""
        maps = self.readouts[STUDENT].maps()
        readout = Readout(**{name: values.to(states.device) for name, values in maps.items()})
        features = readout.features(readout.standardised(normed(states)))
        return self.head_scores(mapped(features, readout.arcs))
