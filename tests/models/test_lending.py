"""Hooks and edited weights, beside the same changes to a stock model."""

import pickle
from dataclasses import dataclass

import numpy as np
import pytest
import torch
from helpers import assert_close, method
from plain import Plain, PlainCausal
from toys import CAUSAL, SENTENCES, save_toy

from spacy_probe import ProbeError, Runner, SimpleMethod
from spacy_probe.models import Stack

WORDS = SENTENCES[0]
PARTS = {
    "bert": "bert.encoder.layer.1.attention.self.value",
    "gpt2": "transformer.h.1.attn.c_proj",
    "electra": "electra.encoder.layer.1.attention.self.value",
}


def hook(part):
    part.register_forward_hook(lambda _, __, output: output * 0)


def edit(part):
    part.weight.data[:8] = 0


def swap(part):
    part.weight = torch.nn.Parameter(part.weight.flip(0), requires_grad=False)


def opened(kind, folder):
    runner = Runner(folder / "cache", verbose=False)
    encoder = runner.encoder({"name": save_toy(kind, folder / "model")}, "float32", None)

    def run(chosen="saliency", **options):
        chosen = method(chosen, **options) if isinstance(chosen, str) else chosen
        return runner.measure(encoder, [chosen], SENTENCES).impacts[0][0].matrix

    return encoder, run


@pytest.mark.parametrize("change", [hook, edit, swap])
@pytest.mark.parametrize("kind", PARTS)
def test_a_change_takes_effect_and_stays_out_of_the_cache(tmp_path, kind, change):
    encoder, run = opened(kind, tmp_path)
    plain = (PlainCausal if kind in CAUSAL else Plain)(tmp_path / "model")
    before, fingerprint = run(), encoder.checkpoint.fingerprint
    model = encoder.network.model
    assert encoder.checkpoint.fingerprint == fingerprint
    for each in (model, plain.model):
        change(each.get_submodule(PARTS[kind]))
    entries = sorted(tmp_path.rglob("*.npz"))
    assert_close(run(), plain.matrix("saliency", WORDS))
    assert not np.allclose(run(), before, rtol=0.01)
    assert encoder.checkpoint.fingerprint != fingerprint
    assert sorted(tmp_path.rglob("*.npz")) == entries


@pytest.mark.parametrize("change", [hook, edit])
def test_so_does_a_change_by_way_of_the_checkpoint(tmp_path, change):
    encoder, run = opened("bert", tmp_path)
    plain = Plain(tmp_path / "model")
    run()
    for each in (encoder.checkpoint.model, plain.model):
        change(each.get_submodule(PARTS["bert"]))
    assert_close(run(), plain.matrix("saliency", WORDS))


def test_a_hook_shows_in_its_own_layer_and_ends_when_it_is_removed(tmp_path):
    encoder, run = opened("bert", tmp_path)
    before, layer = run("occlusion", layer=2), encoder.network.model.bert.encoder.layer[1]
    assert_close(run("occlusion", layer=2), before)
    with layer.register_forward_hook(lambda _, __, output: 3 * output):
        assert_close(run("occlusion", layer=2), 3 * before)
    assert_close(run("occlusion", layer=2), before)


def test_a_hook_on_the_whole_model_changes_its_logits_and_a_pre_hook_is_refused(tmp_path):
    encoder, run = opened("gpt2", tmp_path)
    before, model = run(), encoder.network.model
    with model.register_forward_hook(lambda _, __, output: type(output)(logits=2 * output.logits)):
        assert_close(run(), 2 * before)
    model.register_forward_pre_hook(lambda *_: None)
    with pytest.raises(ProbeError, match="pre-hook on the whole model"):
        run()


def test_a_method_may_hook_the_model_for_one_pass(tmp_path):
    @dataclass(frozen=True)
    class Ablated(SimpleMethod):
        def measure(self, encoder, pieces):
            rows = encoder.rows(Stack([pieces]), slice(1))
            last = encoder.network.model.bert.encoder.layer[-1]
            with last.register_forward_hook(lambda _, __, output: output * 0 + 7):
                return np.full((len(pieces.words),) * 2, encoder.trace(rows).top.mean())

    assert opened("bert", tmp_path)[1](Ablated()).max() == 7


def test_a_network_from_before_the_change_refuses_to_run(tmp_path):
    encoder, _ = opened("bert", tmp_path)
    old = encoder.network
    hook(old.model.get_submodule(PARTS["bert"]))
    with pytest.raises(ProbeError, match="would miss your changes"):
        old.logits(torch.zeros(1, 32))


def test_an_edit_travels_to_another_process(tmp_path):
    encoder, run = opened("bert", tmp_path)
    swap(encoder.network.model.get_submodule(PARTS["bert"]))
    expected, sent = run(), pickle.loads(pickle.dumps(encoder.recipe()))()
    there = Runner(False, verbose=False).measure(sent, [method("saliency")], SENTENCES)
    assert_close(there.impacts[0][0].matrix, expected)
