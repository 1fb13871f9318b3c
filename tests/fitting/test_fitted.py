"""The fitted method and its folder."""

import json
import math
import shutil

import numpy as np
import pytest
import torch
import transformers
from helpers import TINY, assert_close, is_tree
from toys import save_toy

from spacy_probe import Probe, ProbeError, Runner
from spacy_probe.compute.measuring import measure
from spacy_probe.methods.fitted import Fitted, Weights
from spacy_probe.methods.fitted.passes import Evidence, middle_layers
from spacy_probe.models import Encoder, load_checkpoint

WORDS = ["the", "unflappable", "heron", "crossed", "a", "bridge", ",", "oddly"]
OTHERS = [["owls"], ["the", "mill"], 3 * WORDS]


@pytest.fixture(scope="module")
def stock():
    """The stock model's outputs, and each word's pieces."""
    inputs = transformers.AutoTokenizer.from_pretrained(TINY)(" ".join(WORDS), return_tensors="pt")
    model = transformers.AutoModel.from_pretrained(TINY, attn_implementation="eager")
    with torch.no_grad():
        outputs = model(**inputs, output_hidden_states=True, output_attentions=True)
    owners = inputs.word_ids()
    return outputs, [[at for at, w in enumerate(owners) if w == i] for i in range(len(WORDS))]


def plain_score(dependent, head, step):
    if step == 0:
        return dependent[-8]
    rank = (len(head) - 8) // 4
    apart = dependent[: 2 * rank] - head[: 2 * rank]
    return (
        -apart @ apart
        + dependent[2 * rank : 3 * rank] @ head[3 * rank : 4 * rank]
        + head[-3]
        + (dependent[-7] + head[-2]) * math.copysign(1, step)
        + (dependent[-6] + head[-1]) * math.log(abs(step))
        + {1: dependent[-5], -1: dependent[-4]}.get(step, 0)
    )


@pytest.mark.parametrize(("part", "layer"), [("student", 2), ("from_priors", 2), ("on_layer_0", 0)])
def test_probabilities_match_a_plain_loop_whatever_is_parsed_beside(
    fitted, encoder, stock, part, layer
):
    arrays = np.load(fitted / "weights.npz")
    matrix, (mean, deviation) = arrays[part].astype(float), arrays[f"{part}_scaling"]
    states = [stock[0].hidden_states[layer][0, pieces].mean(0).numpy() for pieces in stock[1]]
    standardised = [((state - state.mean()) / state.std() - mean) / deviation for state in states]
    values = [state @ matrix[:-1] + matrix[-1] for state in standardised]
    scores = [
        [plain_score(a, b, j - i) for j, b in enumerate(values)] for i, a in enumerate(values)
    ]
    temperature = json.loads((fitted / "probe.json").read_text())["settings"]["temperature"]
    odds = np.exp(np.array(scores) / temperature)
    probe = Probe.of("en", Runner(verbose=False), fitted=fitted, overrides={"method.part": part})
    inside_another_method = measure(encoder, [Fitted(fitted, part)], [*OTHERS, WORDS]).impacts[0]
    for impact in (probe.measure([*OTHERS, WORDS])[-1], inside_another_method[-1]):
        assert_close(impact.matrix + np.diag(impact.start), odds / odds.sum(1, keepdims=True), 1e-3)


def test_links_match_a_plain_loop(encoder, stock):
    (outputs, pieces), expected = stock, 0
    for head in torch.cat(outputs.attentions, dim=1)[0].numpy():
        by_word = np.array(
            [[head[a][:, b].sum(1).mean() * (a != b) for b in pieces] for a in pieces]
        )
        local = max(np.trace(by_word, 1), np.trace(by_word, -1)) / by_word.sum()
        expected = expected + (1 - local) * by_word**2 / 4
    evidence = Evidence(((2,),), linked=(1, 2))
    found = Runner(cache=False, verbose=False).run(encoder, [evidence], [WORDS, *OTHERS])
    assert_close(found[0][evidence]["links"], expected)


def test_other_depths_take_the_same_band():
    assert [middle_layers(n) for n in (1, 2, 6, 12)] == [(1,), (2,), (3, 4), (5, 6, 7, 8)]


def test_the_model_is_known_by_its_weights(fitted, tiny_folder, tmp_path):
    renamed = shutil.copytree(tiny_folder, tmp_path / "renamed")
    measure(Encoder(load_checkpoint(str(renamed))), [Fitted(fitted)], [WORDS])
    others = (
        load_checkpoint(save_toy("bert", tmp_path / "toy")),
        load_checkpoint(TINY, random_seed=0),
    )
    for other in others:
        with pytest.raises(ProbeError, match="This probe was fitted to"):
            measure(Encoder(other), [Fitted(fitted)], [WORDS])


def test_a_model_without_shipped_weights_is_sent_to_fit(tiny_folder):
    probe = Probe.of("en", Runner(verbose=False), protocol="self-trained", model=tiny_folder)
    with pytest.raises(ProbeError, match=r"No self-trained weights ship .* `spacy probe fit"):
        probe.parse([WORDS])


def test_weights_travel_as_bytes_with_their_controls(fitted, encoder):
    travelled = Fitted("gone", weights=Weights.from_bytes(Weights.load(fitted).to_bytes()))
    methods = [each.resolved(encoder).controls()["teacher"] for each in (Fitted(fitted), travelled)]
    (before,), (after,) = measure(encoder, methods, [WORDS]).impacts
    assert np.array_equal(before.matrix, after.matrix)


def edited(**changes):
    return lambda content: json.dumps(json.loads(content) | changes).encode()


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("weights.npz", lambda content: content[:-9], "not the file that probe.json describes"),
        ("probe.json", lambda content: content[:50], "is damaged"),
        ("probe.json", lambda content: b"[]", "is damaged"),
        ("probe.json", edited(settings={}), "lacks 'layers'"),
        ("probe.json", edited(format_version=3), "in format 3.*Upgrade"),
    ],
)
def test_a_damaged_or_newer_folder_is_refused(fitted, tmp_path, name, change, message):
    with pytest.raises(ProbeError, match="is not a fitted probe"):
        Weights.load(tmp_path)
    folder = shutil.copytree(fitted, tmp_path / "probe")
    (folder / name).write_bytes(change((folder / name).read_bytes()))
    with pytest.raises(ProbeError, match=message):
        Weights.load(folder)


@pytest.mark.parametrize("kind", ["fitted", "ceiling"])
def test_a_probe_and_each_control_give_a_tree_for_odd_sentences(request, kind):
    odd = [["owl"], ["***"], ["!", "?"], [" "], ["owl", "\n"], ["A", "B"], 150 * WORDS[:5]]
    probe = Probe.of("en", Runner(verbose=False), fitted=request.getfixturevalue(kind))
    for each in (probe, *probe.controls().values()):
        trees = [parse.heads for parse in each.parse(odd)]
        assert [*map(len, trees)] == [*map(len, odd)] and all(map(is_tree, trees))
