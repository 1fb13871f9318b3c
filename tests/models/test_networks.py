import pickle

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from helpers import WORDS, assert_close, matrix, method
from plain import Plain
from transformers import AutoConfig, AutoModelForMaskedLM

from spacy_probe import ProbeError
from spacy_probe.models import Encoder, Stack, linear, load_checkpoint
from spacy_probe.models.fused import FusedNetwork

FAMILIES = {
    "google-bert/bert-base-cased": True,
    "FacebookAI/roberta-base": True,
    "FacebookAI/xlm-roberta-base": True,
    "distilbert/distilbert-base-uncased": True,
    "answerdotai/ModernBERT-base": False,
}


@pytest.mark.parametrize(("name", "tuned"), FAMILIES.items())
def test_each_architecture_equals_stock_transformers(shrunk, name, tuned):
    encoder, plain = Encoder(load_checkpoint(shrunk(name))), Plain(shrunk(name))
    assert isinstance(encoder.network, FusedNetwork) == tuned
    for kind in ("saliency", "perturbed_masking"):
        assert_close(matrix(encoder, kind), plain.matrix(kind, WORDS))
    assert matrix(encoder, "priors").shape == (len(WORDS), len(WORDS))

    literal = ["a", "[MASK]", "[SEP]", "<s>", "</s>", "<mask>", "x<pad>y"]
    (pieces,) = encoder.split(literal)
    tokenizer = encoder.checkpoint.tokenizer
    assert not set(pieces.ids[1:-1]) & set(tokenizer.all_special_ids)
    assert tokenizer.decode(pieces.ids[1:-1]).replace(" ", "").lower() == "".join(literal).lower()


@pytest.mark.parametrize("kind", ["albert", "electra", "mpnet", "deberta-v2", "roformer"])
def test_any_other_masked_lm_equals_stock_transformers(encoder, tmp_path, kind):
    sizes = {"hidden_size": 16, "embedding_size": 16, "intermediate_size": 24, "vocab_size": 30522}
    config = AutoConfig.for_model(kind, num_hidden_layers=2, num_attention_heads=2, **sizes)
    config.initializer_range = 0.3
    AutoModelForMaskedLM.from_config(config).save_pretrained(tmp_path)
    encoder.checkpoint.tokenizer.save_pretrained(tmp_path)
    other, plain = Encoder(load_checkpoint(str(tmp_path))), Plain(str(tmp_path))
    for name in ("saliency", "perturbed_masking"):
        assert_close(matrix(other, name), plain.matrix(name, WORDS), 1e-3)
    assert matrix(other, "priors").diagonal(1).all()


def test_the_window_allows_for_robertas_position_offset(shrunk):
    checkpoint = load_checkpoint(shrunk("FacebookAI/roberta-base"))
    checkpoint.tokenizer.model_max_length = int(1e30)
    assert Encoder(checkpoint).split.window == 512


def test_byte_level_pieces_of_chinese_keep_their_words(shrunk):
    encoder = Encoder(load_checkpoint(shrunk("FacebookAI/roberta-base")))
    words = ["鹳", "站在", "河边", "。"]
    (pieces,) = encoder.split(words)
    decode = encoder.checkpoint.tokenizer.decode
    assert [decode(pieces.ids[pieces.owners == w]).strip() for w in range(4)] == words


@pytest.mark.parametrize("gelu", [False, True])
def test_the_private_onednn_operators_still_mean_what_we_think(gelu):
    weight, bias, x = torch.randn(40, 24), torch.randn(40), torch.randn(3, 5, 24)
    layer = linear.FrozenLinear(weight, bias, torch.float32)
    assert layer.product.packed == torch.backends.mkldnn.is_available()
    expected = (F.gelu if gelu else torch.clone)(F.linear(x.requires_grad_(), weight, bias))
    torch.testing.assert_close(layer.multiply(x.detach(), gelu), expected, atol=1e-4, rtol=1e-4)
    ours, theirs = (torch.autograd.grad(y.sum(), x) for y in (layer.multiply(x, gelu), expected))
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)


def test_without_onednn_the_result_is_the_same(encoder, monkeypatch):
    expected = matrix(encoder, "saliency")
    monkeypatch.setattr(linear, "_has_onednn", lambda device: False)
    assert_close(matrix(Encoder(encoder.checkpoint), "saliency"), expected)


@pytest.mark.skipif(not linear.has_bfloat16(torch.device("cpu")), reason="no bfloat16 here")
@pytest.mark.parametrize("kind", ["saliency", "perturbed_masking", "priors"])
def test_bfloat16_is_near_float32(encoder, kind):
    reduced, full = matrix(Encoder(encoder.checkpoint, "bfloat16"), kind), matrix(encoder, kind)
    assert_close(reduced, full, 0.05)
    assert not np.array_equal(reduced, full)


def test_without_the_instructions_bfloat16_says_so_and_runs_float32(encoder, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    with pytest.warns(UserWarning, match="no bfloat16 instructions"):
        assert Encoder(encoder.checkpoint, "bfloat16").precision == "float32"


@pytest.mark.parametrize("kind", ["saliency", "perturbed_masking", "occlusion"])
def test_a_batch_that_runs_out_of_memory_is_retried_smaller(encoder, kind):
    cramped = Encoder(encoder.checkpoint)
    trace, room = cramped.network.trace, 2

    def limited(embeddings, read):
        if len(embeddings) > room:
            raise torch.OutOfMemoryError
        return trace(embeddings, read)

    cramped.network.trace = limited
    assert_close(matrix(cramped, kind), matrix(encoder, kind))
    room = 0
    with pytest.raises(ProbeError, match="does not fit in the memory"):
        matrix(cramped, kind)


@pytest.mark.parametrize("kind", ["saliency", "perturbed_masking", "occlusion", "attention"])
def test_batches_stay_on_the_device_and_never_wait_for_it(tiny_folder, kind):
    """The meta device holds no values: reading one raises, and so does mixing in a CPU tensor."""
    encoder = Encoder(load_checkpoint(tiny_folder), device="meta", token_budget=30)
    (passes,) = method(kind).passes()
    with pytest.raises(NotImplementedError, match="Cannot copy out of meta") as raised:
        passes.run(encoder, Stack(encoder.split(WORDS)))
    assert "in_batches" not in [entry.name for entry in raised.traceback]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
@pytest.mark.parametrize("kind", ["saliency", "perturbed_masking", "occlusion", "priors"])
def test_the_gpu_equals_the_cpu(encoder, tiny_folder, kind):
    on_gpu = Encoder(load_checkpoint(tiny_folder), device="cuda")
    assert_close(matrix(on_gpu, kind), matrix(encoder, kind), 1e-3)


def test_a_used_encoder_pickles(encoder):
    expected = matrix(encoder, "saliency")
    assert_close(matrix(pickle.loads(pickle.dumps(encoder)), "saliency"), expected)
