import numpy as np
import pytest
from helpers import SAMPLE, WORDS, assert_close, is_projective, is_tree, matrix, method

import spacy_probe
from spacy_probe import registry
from spacy_probe.compute.measuring import measure
from spacy_probe.methods import controls_for
from spacy_probe.methods.attention import AttentionWeights
from spacy_probe.methods.priors import Rarity


def shares(values):
    return values / values.sum(axis=1, keepdims=True)


def test_transforms(encoder):
    low, high = (matrix(encoder, "saliency", layer=layer) for layer in (0, 1))
    assert_close(matrix(encoder, "normalise"), shares(low))
    assert_close(matrix(encoder, "normalise", axis="column"), low / low.sum(axis=0))
    assert_close(matrix(encoder, "transpose"), low.T)
    assert_close(matrix(encoder, "symmetrise"), (low + low.T) / 2)
    assert_close(matrix(encoder, "pool_layers", layers=[0, 1]), (shares(low) + shares(high)) / 2)
    assert_close(
        matrix(encoder, "ensemble", parts=["saliency", "attention"], weights=[3, 1]),
        0.75 * shares(low) + 0.25 * shares(matrix(encoder, "attention")),
    )


def test_layers_and_ensembles_share_their_passes(encoder, monkeypatch):
    calls, trace = [], encoder.network.trace
    monkeypatch.setattr(encoder.network, "trace", lambda *given: calls.append(1) or trace(*given))
    parts = ["gradient_x_input", method("pool_layers", layers=[0, 1])]
    measure(encoder, [method("saliency"), method("ensemble", parts=parts)], [WORDS])
    assert len(calls) == 1


@pytest.mark.parametrize("name", ["priors", "normalise", "perturbed_masking"])
def test_a_description_builds_the_same_method(name):
    assert registry.methods.build(registry.methods.describe(method(name))) == method(name)


def test_a_head_that_only_looks_at_its_neighbour_is_ignored():
    next_word, far = np.eye(4, k=1), np.eye(4, k=3) + np.eye(4, k=-2)
    measured = {AttentionWeights(): {"heads": np.array([[next_word, far]])}}
    assert_close(method("nonlocal_attention").matrix(measured, list("abcd")), far)


def test_the_side_of_function_words_is_read_from_the_model_and_mirrors():
    words, rarity = list("abcd"), np.array([0.0, 9, 0, 9])
    looks_left = np.eye(4, k=-1) + 0.1
    priors = method(
        "priors", method="distance", side=method("attention", layer=1), next_word_bonus=0
    )

    def scores(order):
        measured = {
            Rarity(): dict.fromkeys(Rarity.per_word, rarity[order]),
            AttentionWeights(): {"heads": np.array([[looks_left[order, order]]])},
        }
        return priors.matrix(measured, words)

    forward = scores(slice(None))
    assert forward[2, 3] > 1.5 * forward[2, 1]
    assert_close(scores(slice(None, None, -1))[::-1, ::-1], forward)


def test_the_control_runs_no_pass_of_the_model():
    assert method("priors").controls()["priors, no model"].passes() == (Rarity(),)


@pytest.mark.parametrize("name", ["symmetrise", "normalise", "transpose", "ensemble"])
def test_a_composite_keeps_its_members_control_and_root_scores(encoder, name):
    parts = {"parts": ["priors", "attention"]} if name == "ensemble" else {"method": "priors"}
    outer = method(name, **parts)
    ((label, control),) = outer.controls().items()
    assert (label, type(control), control.passes()) == (
        "priors, no model",
        type(outer),
        (Rarity(),),
    )
    (ours,), (inner,) = measure(encoder, [outer, method("priors")], [WORDS]).impacts
    assert_close(ours.start / ours.start.sum(), inner.start / inner.start.sum())


def test_on_a_masked_model_a_method_has_only_its_own_controls(encoder):
    assert list(controls_for(method("priors"), encoder)) == ["priors, no model"]
    assert controls_for(method("saliency"), encoder) == {}


@pytest.mark.parametrize("protocol", ["best", "best-model-only"])
def test_recipes_give_trees_that_do_not_depend_on_their_company(make_nlp, tiny_folder, protocol):
    run = spacy_probe.evaluate(SAMPLE, protocol=protocol, model=tiny_folder)
    assert all(is_tree(heads) and is_projective(heads) for heads in run.heads)
    assert list(run.controls) == (["priors, no model"] if protocol == "best" else [])
    nlp = make_nlp(protocol=protocol)
    for sentence, heads in zip(run.sentences[:5], run.heads, strict=False):
        doc = nlp(sentence.text)
        assert [0 if t.head == t else t.head.i + 1 for t in doc] == heads.tolist()
    for odd in ["Go on", "Go !", "! ? !", "a a a"]:
        assert [t.head == t for t in nlp(odd)].count(True) == 1


def test_best_beats_the_baselines_even_with_the_tiny_model(tiny_folder):
    run = spacy_probe.evaluate(SAMPLE, protocol="best", model=tiny_folder)
    uuas = spacy_probe.scores(run).query("punctuation == 'with'").set_index("system")["uuas"]
    assert uuas["model"] > uuas["fixed -1"]
    assert all(heads[-1] == heads.argmin() + 1 for heads in run.heads)
