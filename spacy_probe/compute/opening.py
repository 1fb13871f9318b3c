"""Opening a model without loading it, when the cache remembers its files."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..errors import ProbeError
from ..models import Checkpoint, Encoder
from ..models.adapters import ADAPTER_CONFIG
from ..models.checkpoint import Outline
from ..models.loading import load_for
from ..models.precision import usable_precision
from ..models.vocabulary import Vocabulary
from .cache import Cache, cache_key

_FORMAT = "model summary 2"


def open_encoder(
    source: Mapping[str, Any],
    precision: str = "float32",
    device: str | torch.device = "cpu",
    token_budget: int | None = None,
    cache: Cache | None = None,
    remote: bool = False,
) -> Encoder:
    """`source` holds the arguments of `load_checkpoint`.

    If `cache` has seen these very files, the weights are loaded only when a pass needs them.
    """
    precision = precision if remote else usable_precision(precision, torch.device(device))
    return Encoder(_open(dict(source), precision, cache), precision, device, token_budget, remote)


def _open(source: dict[str, Any], precision: str, cache: Cache | None) -> Checkpoint:
    if cache is None:
        return load_for(precision, **source)
    key = _key(source, precision)
    if key and (stored := cache.load(key)):
        return _Remembered(source, precision, key, json.loads(stored["summary"].tobytes()))
    checkpoint = load_for(precision, **source)
    if key and key == _key(source, precision):  # not so during a download, or a save
        cache.store(key, {"summary": np.frombuffer(_summary(checkpoint).encode(), np.uint8)})
    return checkpoint


def _summary(checkpoint: Checkpoint) -> str:
    return json.dumps(
        {
            "attributes": checkpoint.provenance()
            | {"_first_digest": checkpoint.fingerprint, "sketch": checkpoint.sketch},
            "signature": checkpoint.signature.tolist(),
            "outline": asdict(checkpoint.outline),
            "vocabulary": checkpoint.vocabulary.to_json(),
        }
    )


class _Remembered(Checkpoint):
    """Answers from a summary, and loads the model or its tokenizer only when asked for them."""

    def __init__(
        self, source: dict[str, Any], precision: str, key: str, summary: dict[str, Any]
    ) -> None:
        self._source, self._precision, self._key = source, precision, key
        vars(self).update(summary["attributes"])
        self.signature = np.array(summary["signature"], np.float32)
        self.outline = Outline(**summary["outline"])
        self.vocabulary = Vocabulary.from_json(summary["vocabulary"])

    def may_have_changed(self) -> bool:
        return "model" in vars(self) and super().may_have_changed()

    @cached_property
    def _loaded(self) -> Checkpoint:
        loaded = load_for(self._precision, **self._source)
        changed = _key(self._source, self._precision) != self._key
        if changed and loaded.fingerprint != self._first_digest:
            raise ProbeError(f"The files of {self.name!r} changed during the run. Run it again.")
        return loaded

    @cached_property
    def model(self) -> Any:
        self._as_first_used = self._loaded._as_first_used
        return self._loaded.model

    @cached_property
    def tokenizer(self) -> Any:
        return self._loaded.tokenizer


def _key(source: Mapping[str, Any], precision: str) -> str | None:
    """The settings, the libraries that read the files, and the files' identity, if all are here."""
    folders = [_folder(source["name"], source.get("revision"))]
    if source.get("lm_head") is not None:
        folders.append(_folder(str(source["lm_head"]), None))
    # An adapter's base model may lie anywhere, so it is loaded each time.
    if any(folder is None or (folder / ADAPTER_CONFIG).exists() for folder in folders):
        return None
    libraries = [version("transformers"), version("tokenizers"), torch.__version__]
    return cache_key(_FORMAT, source, precision, libraries, [*map(_files, filter(None, folders))])


def _folder(name: str, revision: str | None) -> Path | None:
    """For a hub name, the folder of the commit that the revision points to now."""
    if os.path.isdir(name):
        return Path(name).resolve()
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, "config.json", revision=revision)).parent
    except Exception:  # loading the model will meet the same fault, and explain it
        return None


def _files(folder: Path) -> list[object]:
    """The change time moves with every write, even one that keeps the size and the date."""
    files = sorted((file, file.stat()) for file in folder.iterdir() if file.is_file())
    return [(str(file), s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for file, s in files]
