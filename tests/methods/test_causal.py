import numpy as np
import pytest
import torch
from captum.attr import IntegratedGradients
from helpers import assert_close, matrix, method
from plain import PlainCausal
from toys import SENTENCES, save_toy

from spacy_probe import ProbeError
from spacy_probe.compute.measuring import measure
from spacy_probe.methods import controls_for
from spacy_probe.models import Encoder, load_checkpoint

WORDS = SENTENCES[0]
METHODS = ["saliency", "gradient_x_input", "occlusion", "attention", "attention_rollout"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_toy("gpt2", tmp_path_factory.mktemp("gpt2"))


@pytest.fixture(scope="module")
def causal(folder):
    return Encoder(load_checkpoint(folder))


def test_a_start_token_comes_first_and_the_first_word_has_no_space(causal):
    (pieces,) = causal.split(["The", "owl"])
    assert causal.checkpoint.tokenizer.convert_ids_to_tokens(pieces.ids) == ["<s>", "The", "Ġowl"]


def test_integrated_gradients(causal, folder):
    plain = PlainCausal(folder)

    def row(ids, owners, position):
        explainer = IntegratedGradients(
            lambda scaled: plain.model(inputs_embeds=scaled).logits[:, position - 1, ids[position]]
        )
        inputs = plain.model.get_input_embeddings()(ids)[None].detach()
        return torch.linalg.norm(explainer.attribute(inputs, n_steps=3)[0], dim=-1)

    assert_close(matrix(causal, "integrated_gradients", WORDS, steps=3), plain.matrix(row, WORDS))


@pytest.mark.parametrize("name", METHODS)
def test_matrices_are_mirrored_and_later_words_change_nothing(causal, name):
    corpus = [WORDS[:size] for size in (7, 4, 2, 1)] + [[*WORDS[:4], "high"]]
    whole, *others = (i.matrix for i in measure(causal, [method(name)], corpus).impacts[0])
    assert np.array_equal(whole, whole.T) and whole.diagonal(1).all()
    assert_close(others[0], whole[:4, :4])
    assert_close(others[-1][:4, :4], whole[:4, :4])
    assert_close(matrix(Encoder(causal.checkpoint, token_budget=9), name, WORDS), whole)


@pytest.mark.parametrize("name", ["perturbed_masking", "consensus", "priors"])
def test_a_method_without_meaning_there_is_refused_with_the_reason(causal, name):
    with pytest.raises(ProbeError, match="has no meaning for .* a causal model: "):
        matrix(causal, name, WORDS)


def test_every_method_has_a_control_without_the_model(causal):
    for name in (*METHODS, "symmetrise"):
        assert controls_for(method(name), causal) == {"distance, no model": method("distance")}
    assert list(controls_for(method("priors", method="saliency"), causal)) == ["priors, no model"]
    assert np.isfinite(matrix(causal, "priors", WORDS, method="saliency")).all()
