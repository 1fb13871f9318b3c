import os
import pickle
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import TINY, method
from safetensors.torch import load_file, save_file
from toys import SENTENCES, save_toy

from spacy_probe import ProbeError
from spacy_probe.compute import opening
from spacy_probe.compute.cache import Cache
from spacy_probe.compute.measuring import measure
from spacy_probe.models import loading


@pytest.fixture
def loads(monkeypatch):
    """The name of each model that gets loaded."""
    names = []

    def counted(precision, **source):
        names.append(source["name"])
        return loading.load_for(precision, **source)

    monkeypatch.setattr(opening, "load_for", counted)
    return names


def run(folder, name="saliency", sentences=SENTENCES, **source):
    cache = Cache(folder / "cache")
    encoder = opening.open_encoder({"name": str(folder), **source}, cache=cache)
    (impacts,), reused = measure(encoder, [method(name)], sentences, cache=cache)
    return impacts[0].matrix, reused


def nudge_keeping_size_and_date(file):
    before, weights = file.stat(), load_file(file)
    save_file({key: 1.1 * value for key, value in weights.items()}, file, {"format": "pt"})
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(("kind", "name"), [("roberta", "priors"), ("llama", "attention")])
def test_a_rerun_loads_no_weights_until_a_pass_needs_them(tmp_path, loads, kind, name):
    save_toy(kind, tmp_path)
    (first, _), (second, reused) = run(tmp_path, name), run(tmp_path, name)
    assert (len(loads), reused) == (1, 3)
    assert np.array_equal(first, second)
    assert run(tmp_path, name, [*SENTENCES, ["New", "words"]])[1] == 3
    assert len(loads) == 2


def test_a_hub_model_is_remembered_too_and_travels_whole(tmp_path, loads, encoder):
    first, second = (opening.open_encoder({"name": TINY}, cache=Cache(tmp_path)) for _ in range(2))
    assert second.checkpoint.provenance() == first.checkpoint.provenance()
    assert (second.checkpoint.sketch, len(loads)) == (encoder.checkpoint.sketch, 1)
    sent = pickle.loads(pickle.dumps(second.checkpoint))
    assert (sent.fingerprint, len(loads)) == (encoder.checkpoint.fingerprint, 2)


def test_changed_files_or_settings_miss(tmp_path):
    save_toy("roberta", tmp_path)
    before, _ = run(tmp_path)
    assert run(tmp_path, random_seed=0)[1] == run(tmp_path, spacing="every_word")[1] == 0
    nudge_keeping_size_and_date(tmp_path / "model.safetensors")
    after, reused = run(tmp_path)
    assert reused == 0 and not np.allclose(before, after)


def test_files_that_change_before_they_are_loaded_are_noticed(tmp_path):
    source, cache = {"name": save_toy("bert", tmp_path)}, Cache(tmp_path / "cache")
    _, waiting = (opening.open_encoder(source, cache=cache) for _ in range(2))
    nudge_keeping_size_and_date(Path(tmp_path, "model.safetensors"))
    with pytest.raises(ProbeError, match="changed during the run"):
        measure(waiting, [method("saliency")], SENTENCES, cache=cache)


@pytest.mark.parametrize("kind", ["llama", "gpt2", "qwen2", "bert", "modernbert", "deberta-v2"])
def test_a_large_model_is_held_once_in_bfloat16(tmp_path, monkeypatch, kind):
    source = {"name": save_toy(kind, tmp_path)}
    monkeypatch.setattr(loading, "LARGE", 1000)
    full = opening.open_encoder(source)
    compact = opening.open_encoder(source, "bfloat16", remote=True)
    ours, expected = (
        measure(encoder, [method("saliency")], SENTENCES).impacts[0][0].matrix
        for encoder in (compact, full)
    )
    assert np.linalg.norm(ours - expected) < 0.15 * np.linalg.norm(expected)
    assert compact.checkpoint.sketch == full.checkpoint.sketch
    weights = list(compact.checkpoint.model.parameters())
    assert {weight.dtype for weight in weights} == {torch.bfloat16}
    used = [
        m.transposed.weight for m in compact.network.frozen.modules() if "transposed" in vars(m)
    ]
    assert used and {w.data_ptr() for w in used} <= {w.data_ptr() for w in weights}
    ids = torch.tensor([[0, 9, 2]])  # a method of one's own gets float32, as from any other model
    assert compact.network.model.base_model(ids).last_hidden_state.dtype == torch.float32
