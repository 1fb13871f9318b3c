"""Architectures and configs that depart from the usual, beside their stock code."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from grammar import write_treebank
from helpers import TINY, assert_close, is_tree, matrix
from plain import PlainCausal
from toys import SENTENCES, save_toy, states_of

from spacy_probe import Probe, ProbeError, fit
from spacy_probe.common.words import Text
from spacy_probe.fitting import recipe
from spacy_probe.models import Encoder, load_checkpoint
from spacy_probe.models.vocabulary import Vocabulary

WORDS = SENTENCES[0]


def states(encoder, layers):
    return states_of(encoder, layers, [WORDS])[0]


def by_word(by_piece, owners):
    return np.array([by_piece[owners == word].mean(0).numpy() for word in range(len(WORDS))])


def configured(folder, **changes):
    file = Path(folder, "config.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))
    return folder


@pytest.mark.parametrize(("kind", "blocks"), [("mamba", "layers"), ("rwkv", "blocks")])
@torch.no_grad()
def test_layer_k_is_the_input_of_block_k_in_a_recurrent_model(tmp_path, kind, blocks):
    plain, inputs = PlainCausal(save_toy(kind, tmp_path)), []
    for block in getattr(plain.model.base_model, blocks):
        block.register_forward_pre_hook(lambda _, given: inputs.append(given[0][0]))
    ids, owners = plain.encode(WORDS)
    top = plain.model.base_model(ids[None]).last_hidden_state[0]
    expected = np.stack([by_word(layer, owners) for layer in (*inputs, top)], axis=1)
    assert_close(states(Encoder(load_checkpoint(str(tmp_path))), (0, 1, 2, 3)), expected)


def test_running_rwkv_leaves_its_weights_alone(tmp_path):
    checkpoint = load_checkpoint(save_toy("rwkv", tmp_path, rescale_every=1))
    first, second = (matrix(Encoder(checkpoint), "saliency", WORDS) for _ in range(2))
    assert np.array_equal(first, second) and not checkpoint.may_have_changed()


@pytest.mark.parametrize(
    ("kind", "expected"), [("lfm2", False), ("rwkv", False), ("fnet", False), ("qwen2", True)]
)
def test_a_network_knows_whether_it_has_attention_throughout(tmp_path, kind, expected):
    assert Encoder(load_checkpoint(save_toy(kind, tmp_path))).network.gives_attention is expected


@pytest.mark.parametrize("kind", ["lfm2", "rwkv"])
def test_a_probe_can_be_fitted_without_attention_throughout(tmp_path, monkeypatch, kind):
    hasty = replace(recipe.SELF_TRAINING, rounds=1, epochs=1, least_steps=1)
    monkeypatch.setattr(recipe, "SELF_TRAINING", hasty)
    text, model = write_treebank(tmp_path / "en.conllu"), save_toy(kind, tmp_path / "model")
    fit(text, tmp_path / "probe", model=model, verbose=False)
    assert is_tree(Probe.of(fitted=tmp_path / "probe").parse([WORDS])[0].heads)


@torch.no_grad()
def test_a_llama_that_is_not_causal_sees_both_ways(tmp_path):
    plain = PlainCausal(configured(save_toy("llama", tmp_path), is_causal=False))
    encoder = Encoder(load_checkpoint(str(tmp_path)))
    ids, owners = (each[1:] for each in plain.encode(WORDS))  # it needs no start token
    top = plain.model.base_model(ids[None]).last_hidden_state[0]
    assert_close(states(encoder, (3,))[:, 0], by_word(top, owners))
    moved = matrix(encoder, "occlusion", WORDS)
    assert moved.diagonal(1).all() and not np.allclose(moved, moved.T)
    with pytest.raises(ProbeError, match="no trained language-model head"):
        matrix(encoder, "saliency", WORDS)


def test_a_narrower_last_state(tmp_path):
    folder = save_toy("opt", tmp_path, word_embed_proj_dim=16, do_layer_norm_before=False)
    plain, encoder = PlainCausal(folder), Encoder(load_checkpoint(folder))
    assert_close(matrix(encoder, "saliency", WORDS), plain.matrix("saliency", WORDS))
    ids, owners = plain.encode(WORDS)
    with torch.no_grad():
        inputs = plain.model.get_input_embeddings()(ids).repeat(2, 1, 1)
        inputs[1, owners == 0] = 0
        whole, hidden = plain.model.base_model(inputs_embeds=inputs).last_hidden_state
    expected = by_word((whole - hidden).norm(dim=-1), owners)
    assert_close(matrix(encoder, "occlusion", WORDS)[1:, 0], expected[1:])


@pytest.mark.parametrize(("configured_start", "expected"), [(4, 4), (None, 2), (50256, 2)])
def test_the_configs_start_token_comes_before_the_end_of_turn(tmp_path, configured_start, expected):
    folder = configured(save_toy("llama", tmp_path), bos_token_id=configured_start)
    checkpoint = load_checkpoint(folder, tokenizer_config={"bos_token": None})
    assert checkpoint.vocabulary.opening == [expected]


def test_added_words_keep_their_own_ids():
    tokenizer, words = transformers.AutoTokenizer.from_pretrained(TINY), ["mRNAx", "covidx", "ok"]
    tokenizer.add_special_tokens({"additional_special_tokens": ["[E1]"]})
    tokenizer.add_tokens(["COVIDx", "mRNAx"])
    vocabulary = Vocabulary.of(tokenizer, "natural")
    for each in (vocabulary, Vocabulary.from_json(vocabulary.to_json())):
        expected = [tokenizer.encode(word, add_special_tokens=False) for word in words]
        assert each.by_word(Text.of(words)) == expected


def test_a_folder_has_no_revision_and_a_quantised_one_is_refused(tmp_path):
    with pytest.raises(ProbeError, match="folder, which has no revision 'step1000'"):
        load_checkpoint(save_toy("gpt2", tmp_path), "step1000")
    with pytest.raises(ProbeError, match="quantised checkpoint"):
        load_checkpoint(configured(str(tmp_path), quantization_config={"quant_method": "gptq"}))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_rounded_copy_is_the_same_model_and_a_trained_one_is_not(tiny_folder, tmp_path, dtype):
    original = load_checkpoint(tiny_folder)
    signature = original.signature
    original.tokenizer.save_pretrained(tmp_path)
    original.model.base_model.to(dtype).save_pretrained(tmp_path)
    assert load_checkpoint(str(tmp_path)).resembles(signature)
    trained = load_checkpoint(tiny_folder)
    optimiser, ids = torch.optim.Adam(trained.model.parameters(), 1e-5), torch.arange(900, 920)
    trained.model(ids[None], labels=ids[None]).loss.backward()
    optimiser.step()
    assert not trained.resembles(signature)


ELSEWHERE = """
import sys, numpy
try:
    import kernels
    kernels.get_kernel = lambda name, *_, **__: print("asked for", name)
except ImportError:
    pass
from spacy_probe.models import Encoder, load_checkpoint
*folders, output = sys.argv[1:]
for folder in folders:
    Encoder(load_checkpoint(folder)).network
numpy.save(output, load_checkpoint(folder, random_seed=0).signature)
"""


def test_in_a_new_process_no_kernel_is_fetched_and_a_seed_means_the_same_model(tmp_path):
    names = ["kernels-community/flash-attn2", "flash_attention_2"]
    folders = [
        configured(save_toy("llama", tmp_path / key), **{key: name})
        for key, name in zip(("attn_implementation", "_attn_implementation"), names, strict=True)
    ]
    folders.append(str(tmp_path / "neo"))  # written by hand, as importing its code asks for kernels
    load_checkpoint(folders[0]).tokenizer.save_pretrained(folders[-1])
    config = transformers.GPTNeoConfig(
        vocab_size=400, hidden_size=32, num_heads=4, num_layers=2, attention_types=[[["global"], 2]]
    )
    config.save_pretrained(folders[-1])
    here = load_checkpoint(folders[-1], random_seed=0)
    here.model.save_pretrained(folders[-1])
    result = subprocess.run(
        [sys.executable, "-c", ELSEWHERE, *folders, tmp_path / "signature.npy"],
        env=os.environ | {"ATEN_CPU_CAPABILITY": "default", "HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    assert here.resembles(np.load(tmp_path / "signature.npy"))
    assert not load_checkpoint(folders[-1], random_seed=1).resembles(here.signature)
