import pickle
from importlib.metadata import version

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from helpers import WORDS, assert_close, matrix, method
from toys import States, save_toy

from spacy_probe import ProbeError
from spacy_probe.compute.measuring import measure
from spacy_probe.methods.attention import AttentionWeights
from spacy_probe.models import Encoder, Stack, linear, load_checkpoint, precision


@pytest.mark.parametrize(
    ("name", "function"),
    [
        (None, torch.clone),
        ("gelu", F.gelu),
        ("gelu_new", lambda x: F.gelu(x, approximate="tanh")),
        ("silu", F.silu),
    ],
)
def test_the_private_onednn_operators_still_mean_what_we_think(name, function, monkeypatch):
    monkeypatch.setattr(linear, "prefers_onednn", lambda _: torch.backends.mkldnn.is_available())
    weight, bias, x = torch.randn(40, 24), torch.randn(40), torch.randn(15, 24)
    layer, residual = linear.FrozenLinear(weight, bias, torch.float32), torch.randn(15, 40)
    assert layer.product.packed == torch.backends.mkldnn.is_available()
    assert_close(layer.added_to(residual, x), (residual + F.linear(x, weight, bias)).numpy(), 1e-6)
    expected = function(F.linear(x.requires_grad_(), weight, bias))
    assert_close(layer.multiply(x.detach(), name), expected.detach().numpy(), 1e-6)
    ours, theirs = (torch.autograd.grad(y.sum(), x) for y in (layer.multiply(x, name), expected))
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="no oneDNN")
@pytest.mark.parametrize("kind", ["saliency", "perturbed_masking"])
def test_with_onednn_and_without_the_result_is_the_same(encoder, monkeypatch, kind):
    monkeypatch.setattr(linear, "prefers_onednn", lambda device: True)
    expected = matrix(Encoder(encoder.checkpoint), kind)
    monkeypatch.setattr(linear, "prefers_onednn", lambda device: False)
    assert_close(matrix(Encoder(encoder.checkpoint), kind), expected)


@pytest.mark.parametrize("kind", ["saliency", "perturbed_masking", "priors"])
def test_bfloat16_is_near_float32(encoder, kind, monkeypatch):
    monkeypatch.setattr(linear, "prefers_onednn", precision.has_bfloat16)  # else torch emulates it
    reduced = matrix(Encoder(encoder.checkpoint, "bfloat16", remote=True), kind)
    assert_close(reduced, matrix(encoder, kind), 0.05)
    assert not np.allclose(reduced, matrix(encoder, kind), rtol=1e-4)


def test_bfloat16_survives_keys_as_large_as_pythias(tmp_path, monkeypatch):
    monkeypatch.setattr(linear, "prefers_onednn", precision.has_bfloat16)
    checkpoint = load_checkpoint(save_toy("gpt_neox", tmp_path))
    for block in checkpoint.model.base_model.layers:  # in a key's dimension that does not rotate
        block.attention.query_key_value.bias.data.view(4, 3, 8)[:, 1, -1] = 3000
    reduced = matrix(Encoder(checkpoint, "bfloat16", remote=True), "saliency")
    assert_close(reduced, matrix(Encoder(checkpoint), "saliency"), 0.05)


def test_without_the_instructions_bfloat16_says_so_and_runs_float32(encoder, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    with pytest.warns(UserWarning, match="no bfloat16 instructions"):
        assert Encoder(encoder.checkpoint, "bfloat16").precision == "float32"


def test_a_driver_keeps_the_precision_and_a_worker_that_lacks_it_refuses(encoder, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    driver = Encoder(encoder.checkpoint, "bfloat16", remote=True)
    assert driver.precision == "bfloat16"
    with pytest.raises(ProbeError, match="cannot run bfloat16"):
        driver.recipe()()


def test_the_chosen_gpu_is_asked_about_bfloat16(monkeypatch):
    monkeypatch.setattr(
        torch.cuda, "get_device_capability", lambda gpu: [(7, 5), (9, 0)][gpu.index]
    )
    assert [precision.has_bfloat16(torch.device("cuda", n)) for n in (0, 1)] == [False, True]


@pytest.mark.parametrize("kind", ["saliency", "perturbed_masking", "occlusion", "attention"])
def test_a_batch_that_runs_out_of_memory_is_retried_smaller(encoder, kind):
    cramped, corpus = Encoder(encoder.checkpoint), [WORDS[:size] for size in (7, 6, 5, 4)]
    trace, room = cramped.network.trace, 2

    def limited(embeddings, rows, *others):
        if rows.count > room:
            raise torch.OutOfMemoryError
        return trace(embeddings, rows, *others)

    cramped.network.trace = limited
    assert_close(
        measure(cramped, [method(kind)], corpus).impacts[0][0].matrix, matrix(encoder, kind)
    )
    room = 0
    with pytest.raises(ProbeError, match="does not fit in the memory"):
        matrix(cramped, kind)


@pytest.mark.parametrize("family", ["bert", "modernbert", "gpt2", "gpt_neox", "llama"])
def test_batches_stay_on_the_device_and_wait_only_for_results(tmp_path, family):
    """The meta device holds no values: reading one raises, and so does mixing in a CPU tensor."""
    if family not in ("bert", "gpt2") and version("transformers").startswith("5.3."):
        pytest.skip("This transformers' rotary code cannot run on the meta device.")
    checkpoint = load_checkpoint(save_toy(family, tmp_path, num_hidden_layers=2))
    encoder = Encoder(checkpoint, device="meta")
    stack = Stack(encoder.split(["The", "owl"]) + encoder.split(["She", "saw", "it"]))
    names = ["saliency", "occlusion"] + ["perturbed_masking"] * (not encoder.causal)
    many = [method(name).passes()[0] for name in names]
    for passes in [*many, AttentionWeights(), States((1,))]:
        with pytest.raises(NotImplementedError, match="Cannot copy out of meta") as raised:
            passes.run(encoder, stack)
        assert ("in_batches" in [entry.name for entry in raised.traceback]) != (passes in many)


def test_only_copies_to_cuda_do_not_block(encoder, monkeypatch):
    given = []
    monkeypatch.setattr(torch.Tensor, "to", lambda _, device, **options: given.append(options))
    monkeypatch.setattr(torch.Tensor, "pin_memory", lambda tensor: tensor)
    for device in ("mps", "cuda"):
        Encoder(encoder.checkpoint, device=device).tensor(np.zeros(1))
    assert given == [{}, {"non_blocking": True}]


def test_a_used_encoder_pickles(encoder):
    expected = matrix(encoder, "saliency")
    assert_close(matrix(pickle.loads(pickle.dumps(encoder)), "saliency"), expected)
