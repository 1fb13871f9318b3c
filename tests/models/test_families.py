"""Every architecture beside its stock transformers code, by value."""

from contextlib import suppress

import numpy as np
import pytest
import torch
from helpers import assert_close, matrix, method
from plain import Plain, PlainCausal
from toys import CAUSAL, SENTENCES, save_toy, states_of
from transformers import T5EncoderModel

from spacy_probe import ProbeError
from spacy_probe.compute.measuring import measure
from spacy_probe.models import Encoder, Family, load_checkpoint
from spacy_probe.models.families import gpt2
from spacy_probe.registry import families

TUNED = ["bert", "roberta", "xlm-roberta", "distilbert", "modernbert", "gpt2", "gpt_neox", "llama"]
STOCK = ["albert", "electra", "mpnet", "deberta-v2", "roformer", "qwen2", "gemma2", "opt", "t5"]
WORDS = SENTENCES[0]


class PlainT5(Plain):
    model_class = T5EncoderModel


@pytest.fixture(scope="module", params=TUNED + STOCK)
def pair(request, tmp_path_factory):
    kind = request.param
    folder = save_toy(kind, tmp_path_factory.mktemp(kind))
    plain = (PlainCausal if kind in CAUSAL else PlainT5 if kind == "t5" else Plain)(folder)
    plain.model.set_attn_implementation("eager")
    plain.model.config._attn_implementation = "eager"  # which transformers 5.3 skips for ModernBERT
    if kind == "t5":
        plain.tokenizer.mask_token = "<extra_id_0>"
    encoder = Encoder(load_checkpoint(folder))
    assert isinstance(encoder.network, Family) == (kind in TUNED)
    return encoder, plain


def together(encoder, name, **options):
    """The first sentence's matrix, from batches that it shares with shorter ones."""
    return measure(encoder, [method(name, **options)], SENTENCES).impacts[0][0].matrix


def test_the_papers_methods(pair):
    encoder, plain = pair
    if encoder.checkpoint.has_lm_head:
        assert_close(together(encoder, "saliency"), plain.matrix("saliency", WORDS))
    if not encoder.causal:
        expected = plain.matrix("perturbed_masking", WORDS)
        assert_close(together(encoder, "perturbed_masking"), expected)


def test_the_gradient_of_a_words_log_probability_at_an_inner_layer(pair):
    encoder, plain = pair
    options = {"layer": 2, "mask": "word", "target": "log_probability"}
    if not encoder.checkpoint.has_lm_head:
        with pytest.raises(ProbeError, match="no trained language-model head"):
            together(encoder, "saliency", **options)
        return

    def row(ids, owners, position):
        word = np.flatnonzero(owners == owners[position])
        shown = ids.clone()
        if not encoder.causal:
            shown[word] = plain.tokenizer.mask_token_id
        output = plain.model(shown[None], output_hidden_states=True)
        chances = output.logits[0].log_softmax(-1)[word - encoder.causal, ids[word]]
        return torch.autograd.grad(chances.sum(), output.hidden_states[2])[0][0].norm(dim=-1)

    assert_close(together(encoder, "saliency", **options), plain.matrix(row, WORDS))


@pytest.mark.parametrize("layer", [2, 3])
@torch.no_grad()
def test_occlusion(pair, layer):
    encoder, plain = pair
    ids, owners = plain.encode(WORDS)
    embed = plain.model.get_input_embeddings()
    inputs = embed(ids).repeat(len(WORDS) + 1, 1, 1)
    stand_in = 0 if encoder.causal else embed(torch.tensor(plain.tokenizer.mask_token_id))
    for word in range(len(WORDS)):
        inputs[word, owners == word] = stand_in
    states = plain.model.base_model(inputs_embeds=inputs, output_hidden_states=True).hidden_states
    moved = (states[layer] - states[layer][-1]).norm(dim=-1)
    expected = plain.matrix(lambda _, __, position: moved[owners, position], WORDS)
    assert_close(together(encoder, "occlusion", layer=layer), expected)


@torch.no_grad()
def test_attention_and_rollout(pair):
    encoder, plain = pair
    ids, owners = plain.encode(WORDS)
    weights = [a[0].numpy() for a in plain.model(ids[None], output_attentions=True).attentions]
    first, second, _ = ((layer.mean(0) + np.eye(len(ids))) / 2 for layer in weights)
    sizes = np.bincount(owners + 1)[owners + 1]
    for name, options, by_piece in [
        ("attention", {"layer": 2, "head": 3}, weights[1][2]),
        ("attention", {"layer": -1}, weights[2].mean(0)),
        ("attention_rollout", {"layer": 2}, second @ first),
    ]:
        expected = plain.matrix(lambda _, __, at, rows=by_piece * sizes: rows[at], WORDS)
        assert_close(together(encoder, name, **options), expected)


@pytest.mark.parametrize("layers", [(0,), (2, 0), (1, 3)])
@torch.no_grad()
def test_word_states(pair, layers):
    encoder, plain = pair
    for words, ours in zip(SENTENCES, states_of(encoder, layers, SENTENCES), strict=True):
        ids, owners = plain.encode(list(words))
        states = plain.model.base_model(ids[None], output_hidden_states=True).hidden_states
        expected = [
            [states[layer][0, owners == word].mean(0).numpy() for layer in layers]
            for word in range(len(words))
        ]
        assert_close(ours, np.array(expected))


@pytest.mark.parametrize("kind", ["deberta", "longformer", "luke", "big_bird", "fnet", "mamba"])
def test_an_unusual_architecture_gives_the_right_values_or_is_refused(tmp_path, kind):
    folder = save_toy(kind, tmp_path)
    encoder, plain = Encoder(load_checkpoint(folder)), (PlainCausal if kind in CAUSAL else Plain)
    assert matrix(encoder, "occlusion", WORDS).diagonal(-1).all()
    for name in ("saliency", "perturbed_masking"):
        with suppress(ProbeError):
            assert_close(matrix(encoder, name, WORDS), plain(folder).matrix(name, WORDS), 1e-3)
    with suppress(ProbeError):
        assert matrix(encoder, "attention", WORDS).diagonal(-1).all()


def test_a_layer_that_no_gradient_reaches_is_refused_rather_than_zero(encoder):
    copying = Encoder(encoder.checkpoint)
    trace = copying.network.trace

    def with_copies(*given):
        result = trace(*given)
        return result._replace(below=[states.clone() for states in result.below])

    copying.network.trace = with_copies
    with pytest.raises(ProbeError, match="No gradient reaches layer 1"):
        matrix(copying, "saliency")


def test_a_family_of_ones_own_is_found_by_its_model_type(tmp_path):
    class Mine(gpt2.Gpt2):
        pass

    folder = save_toy("gpt2", tmp_path)
    families.register("gpt2", func=Mine)
    try:
        assert type(Encoder(load_checkpoint(folder)).network) is Mine
    finally:
        families.register("gpt2", func=gpt2.Gpt2)
