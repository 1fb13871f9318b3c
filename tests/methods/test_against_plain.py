"""Each method beside a slow, obvious version of it on stock transformers."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from captum.attr import InputXGradient, IntegratedGradients, LayerGradientXActivation
from helpers import WORDS, assert_close, matrix, method

from spacy_probe import ProbeError
from spacy_probe.compute.measuring import measure


def masked(plain, ids, *where):
    return torch.where(torch.from_numpy(np.any(where, 0)), plain.tokenizer.mask_token_id, ids)[None]


def gradient_row(plain, attribute, whole_word=False, target="logit"):
    def row(ids, owners, position):
        hidden = owners == owners[position] if whole_word else np.arange(len(ids)) == position

        def forward(embeddings):
            logits = plain.model(inputs_embeds=embeddings).logits[:, hidden]
            if target == "top_logit":
                return logits.amax(-1).sum(1)
            values = logits.log_softmax(-1) if target == "log_probability" else logits
            return values[:, range(hidden.sum()), ids[hidden]].sum(1)

        embeddings = plain.model.get_input_embeddings()(masked(plain, ids, hidden)).detach()
        return attribute(forward, embeddings.requires_grad_())[0].detach().numpy()

    return row


@pytest.mark.parametrize("name", ["saliency", "perturbed_masking"])
def test_the_papers_methods(encoder, plain, name):
    assert_close(matrix(encoder, name), plain.matrix(name, WORDS))


@pytest.mark.parametrize("target", ["logit", "log_probability", "top_logit"])
@pytest.mark.parametrize("mask", ["piece", "word"])
def test_saliency_at_a_layer(encoder, plain, mask, target):
    def attribute(forward, inputs):
        explainer = LayerGradientXActivation(
            forward, plain.model.bert.encoder.layer[0], multiply_by_inputs=False
        )
        return explainer.attribute(inputs).norm(dim=-1)

    expected = plain.matrix(gradient_row(plain, attribute, mask == "word", target), WORDS)
    assert_close(matrix(encoder, "saliency", layer=1, mask=mask, target=target), expected)


def test_gradient_x_input(encoder, plain):
    row = gradient_row(plain, lambda f, x: InputXGradient(f).attribute(x).sum(-1).abs())
    assert_close(matrix(encoder, "gradient_x_input", layer=0), plain.matrix(row, WORDS))


def test_integrated_gradients(encoder, plain):
    row = gradient_row(
        plain, lambda f, x: IntegratedGradients(f).attribute(x, n_steps=3).norm(dim=-1)
    )
    assert_close(matrix(encoder, "integrated_gradients", steps=3), plain.matrix(row, WORDS))


@pytest.mark.parametrize(
    ("name", "metric", "layer"),
    [
        ("perturbed_masking", "euclidean", 1),
        ("perturbed_masking", "cosine", 1),
        ("perturbed_masking", "cosine", 2),
        ("perturbed_masking", "probability", -1),
        ("occlusion", "euclidean", -1),
        ("occlusion", "cosine", 1),
    ],
)
@torch.no_grad()
def test_masking(encoder, plain, name, metric, layer):
    def row(ids, owners, position):
        own = (owners == owners[position]) & (name == "perturbed_masking")
        batch = [masked(plain, ids, own), *(masked(plain, ids, own, owners == w) for w in owners)]
        output = plain.model(torch.cat(batch), output_hidden_states=True)
        if metric == "probability":
            chance = output.logits[:, position].softmax(-1)[:, ids[position]]
            return chance[0] - chance[1:]
        states = output.hidden_states[layer][:, position].double()
        if metric == "cosine":
            return 1 - F.cosine_similarity(states[:1], states[1:])
        return (states[:1] - states[1:]).norm(dim=-1)

    assert_close(matrix(encoder, name, metric=metric, layer=layer), plain.matrix(row, WORDS))


@torch.no_grad()
def test_impact_on_the_start_token(encoder, plain):
    ids, owners = plain.encode(WORDS)
    by_piece = plain.perturbed_masking(ids, owners, 0)
    (impact,) = measure(encoder, [method("perturbed_masking")], [WORDS]).impacts[0]
    assert_close(impact.start, [by_piece[owners == word][0] for word in range(len(WORDS))])


@torch.no_grad()
def test_attention_and_rollout(encoder, tiny_folder):
    from plain import Plain

    plain = Plain(tiny_folder)
    plain.model.set_attn_implementation("eager")
    ids, owners = plain.encode(WORDS)
    weights = [
        layer[0].numpy() for layer in plain.model(ids[None], output_attentions=True).attentions
    ]
    first, second = ((layer.mean(0) + np.eye(len(ids))) / 2 for layer in weights)
    for name, options, by_piece in [
        ("attention", {"layer": 1, "head": 2}, weights[0][1]),
        ("attention", {"layer": -1}, weights[1].mean(0)),
        ("attention_rollout", {"layer": 2}, second @ first),
    ]:
        means = plain.matrix(lambda _, __, position, rows=by_piece: rows[position], WORDS)
        assert_close(matrix(encoder, name, **options), means * np.bincount(owners[1:-1]))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("saliency", {"layer": 2}, "layer 2 is out of range .* choose 0 to 1"),
        ("saliency", {"layer": -3}, "layer -3 is out of range"),
        ("saliency", {"layer": "1"}, "layer must be a whole number"),
        ("perturbed_masking", {"layer": 0}, "choose 1 to 2"),
        ("perturbed_masking", {"layer": 1, "metric": "probability"}, "Only the last layer"),
        ("attention", {"head": 3}, "head 3 is out of range"),
        ("pool_layers", {"layers": [0, 5]}, "layer 5 is out of range"),
        ("saliency", {"layr": 1}, "Did you mean 'layer'"),
        ("salience", {}, "Did you mean 'saliency'"),
        ("perturbed_masking", {"metric": "cosin"}, "Did you mean 'cosine'"),
        ("ensemble", {"parts": ["saliency"], "weights": [1, 2]}, "one weight per part"),
        ("consensus", {"attention": "much"}, "consensus option attention must be a number"),
    ],
)
def test_bad_options(encoder, name, options, message):
    with pytest.raises(ProbeError, match=message):
        matrix(encoder, name, **options)
