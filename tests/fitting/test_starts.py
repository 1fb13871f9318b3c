"""What a fit starts from, which layers it reads, and what it may write over."""

import shutil

import numpy as np
import pytest
import torch
from grammar import sentences, write_treebank
from helpers import assert_close

import spacy_probe as sp
from spacy_probe.methods.fitted import Weights
from spacy_probe.treebank import to_conllu

QUIET = sp.Runner(verbose=False)
UNSEEN = [each.written for each in sentences(30, seed=1)]


def heads(weights):
    parses = sp.Probe.of("en", QUIET, fitted=weights).parse(UNSEEN)
    return np.concatenate([parse.heads for parse in parses])


def test_raw_text_starts_from_the_shipped_probe(quick_fit, fitted, tmp_path, monkeypatch):
    shipped = Weights.load(fitted)
    monkeypatch.setattr("spacy_probe.methods.fitted.shipped.shipped", lambda: [shipped])
    text = write_treebank(tmp_path / "de_other.conllu", seed=5, mirrored=True)
    started, alone = quick_fit(text), quick_fit(text, start="none")
    assert started.record["start"] == shipped.record and alone.record["start"] is None
    assert started.controls == shipped.controls
    agreement = [(heads(weights) == heads(shipped)).mean() for weights in (started, alone)]
    assert agreement[0] > 0.9 > agreement[1]
    assert quick_fit(text, layers=[1]).record["start"] is None


@pytest.mark.parametrize(
    ("start", "options", "message"),
    [
        ("ceiling", {}, "add --gold"),
        ("fitted", {"layers": [1]}, r"reads the layers \[2\]"),
        ("ceiling", {"gold": True, "hidden_layer": 8}, "neither a teacher nor a hidden layer"),
    ],
)
def test_a_start_that_does_not_suit_is_refused(quick_fit, text, request, start, options, message):
    with pytest.raises(sp.ProbeError, match=message):
        quick_fit(text, start=request.getfixturevalue(start), **options)


@pytest.mark.parametrize("option", ["teacher", "start"])
def test_a_fit_does_not_replace_its_teacher_or_its_start(quick_fit, text, fitted, tmp_path, option):
    folder = shutil.copytree(fitted, tmp_path / "probe")
    with pytest.raises(sp.ProbeError, match="would change the input"):
        quick_fit(text, folder, **{option: folder})
    assert Weights.load(folder).digest == Weights.load(fitted).digest


def test_every_layer_has_the_same_teacher(quick_fit, text, tiny_folder):
    probes = sp.fit_by_layer(text, model=tiny_folder, runner=QUIET)
    singly = quick_fit(text, layers=[1])
    assert [(layer, probe.weights.layers) for layer, probe in probes.items()] == [
        (1, (1,)),
        (2, (2,)),
    ]
    for name in ("teacher", "on_layer_0"):
        assert np.array_equal(singly.arrays[name], probes[2].weights.arrays[name])
    assert np.array_equal(singly.arrays["student"], probes[1].weights.arrays["student"])


def test_a_layers_probe_can_be_differentiated(ceiling, encoder):
    probe, words = sp.Probe.of("en", QUIET, fitted=ceiling), ["the", "owl", "saw", "a", "mill"]
    inputs = encoder.checkpoint.tokenizer(" ".join(words), return_tensors="pt")
    states = encoder.checkpoint.model(**inputs, output_hidden_states=True).hidden_states[2][0, 1:-1]
    states = states.detach().requires_grad_()
    scores, (impact,) = probe.weights.log_probabilities(states), probe.measure([words])
    assert_close(scores.detach().exp().numpy(), impact.matrix + np.diag(impact.start), 1e-3)
    assert torch.autograd.grad(scores[0, 3], states)[0][3].abs().sum() > 0


def test_each_file_of_a_folder_has_its_own_language(quick_fit, tmp_path):
    (folder := tmp_path / "texts").mkdir()
    files = [
        write_treebank(folder / f"{lang}_x.conllu", 60, seed=n)
        for n, lang in enumerate(("de", "en"))
    ]
    assert quick_fit(folder).digest == quick_fit(files).digest


def test_a_float16_copy_is_the_same_model(fitted, encoder, tmp_path):
    model = type(encoder.checkpoint.model)(encoder.checkpoint.model.config)
    model.load_state_dict(encoder.checkpoint.model.state_dict())
    model.half().save_pretrained(tmp_path)
    encoder.checkpoint.tokenizer.save_pretrained(tmp_path)
    parses = sp.Probe.of("en", QUIET, fitted=fitted, model=tmp_path).parse(UNSEEN)
    assert (np.concatenate([parse.heads for parse in parses]) == heads(fitted)).mean() > 0.98


def test_the_hubs_commit_is_recorded(quick_fit, tmp_path):
    (tmp_path / "en_one.conllu").write_text(to_conllu(sentences(1)))
    hub = "google/bert_uncased_L-2_H-128_A-2"
    assert (
        len(quick_fit(tmp_path / "en_one.conllu", gold=True, model=hub).record["model_commit"])
        == 40
    )
