"""The GPU beside the CPU. Without spaCy or a hub: python -m pytest --noconftest tests/gpu"""

import numpy as np
import pytest
import torch
from toys import SENTENCES, save_toy, states_of

from spacy_probe import registry
from spacy_probe.compute.measuring import measure
from spacy_probe.compute.opening import open_encoder
from spacy_probe.models import loading

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")

HEADLESS = ["occlusion", "attention", "attention_rollout"]
CAUSAL = [*HEADLESS, "saliency", "integrated_gradients"]
MASKED = [*CAUSAL, "perturbed_masking", "priors"]
METHODS = {
    **dict.fromkeys(["bert", "roberta", "modernbert", "electra"], MASKED),
    **dict.fromkeys(["gpt2", "gpt_neox", "llama", "qwen2"], CAUSAL),
    "t5": [*HEADLESS, "perturbed_masking"],
}


def results(encoder, names, sentences=SENTENCES):
    impacts = measure(encoder, [registry.methods.build(name) for name in names], sentences).impacts
    found = {
        name: np.concatenate([impact.matrix.ravel() for impact in some])
        for name, some in zip(names, impacts, strict=True)
    }
    return found | {"states": np.concatenate(states_of(encoder, (1, 2), sentences))}


def assert_near(ours, expected, tolerance):
    errors = {
        name: np.linalg.norm(ours[name] - values) / np.linalg.norm(values)
        for name, values in expected.items()
    }
    assert all(error < tolerance for error in errors.values()), errors


@pytest.mark.parametrize("kind", METHODS)
def test_the_gpu_equals_the_cpu(tmp_path, monkeypatch, kind):
    source = {"name": save_toy(kind, tmp_path)}
    expected = results(open_encoder(source), METHODS[kind])
    assert_near(results(open_encoder(source, device="cuda"), METHODS[kind]), expected, 1e-4)
    assert_near(results(open_encoder(source, "bfloat16", "cuda"), METHODS[kind]), expected, 0.1)
    monkeypatch.setattr(loading, "LARGE", 0)
    compact = open_encoder(source, "bfloat16", "cuda")
    assert compact.checkpoint.model.dtype == torch.bfloat16
    assert_near(results(compact, METHODS[kind]), expected, 0.2)


@pytest.mark.parametrize("name", ["saliency", "attention"])
def test_batches_shrink_when_the_gpu_really_is_full(tmp_path, name):
    encoder = open_encoder({"name": save_toy("bert", tmp_path)}, device="cuda")
    count = {"saliency": 6, "attention": 300}[name]
    sentences = [[str(number), *["owl"] * 40] for number in range(count)]
    expected, budget = results(encoder, [name], sentences), encoder.token_budget
    torch.cuda.empty_cache()
    room = torch.cuda.memory_reserved() + 40e6
    torch.cuda.set_per_process_memory_fraction(room / torch.cuda.mem_get_info()[1])
    try:
        assert_near(results(encoder, [name], sentences), expected, 1e-4)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert encoder.token_budget < budget
