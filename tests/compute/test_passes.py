from dataclasses import dataclass, field

import numpy as np
import pytest
import torch
from helpers import WORDS, assert_close, matrix, method
from toys import states_of

from spacy_probe import ProbeError, Runner, SimpleMethod, registry
from spacy_probe.compute.cache import Cache
from spacy_probe.compute.measuring import measure
from spacy_probe.methods import Passes
from spacy_probe.models import Encoder
from spacy_probe.models.pieces import Splitter


@dataclass(frozen=True)
class Total(SimpleMethod):
    values: list = field(default_factory=list)
    cached = True

    def measure(self, encoder, pieces):
        return np.full((2, 2), float(sum(self.values)))


@pytest.fixture
def traces(encoder, monkeypatch):
    """The number of rows, and the depth, of each forward pass."""
    seen, trace = [], encoder.network.trace

    def watched(embeddings, rows, read=None, depth=None, *others):
        seen.append((rows.count, depth))
        return trace(embeddings, rows, read, depth, *others)

    monkeypatch.setattr(encoder.network, "trace", watched)
    return seen


@pytest.mark.parametrize("kind", [list, np.array, torch.tensor])
def test_a_field_counts_by_its_whole_content(encoder, tmp_path, kind):
    def run(middle):
        own = Total(kind([0.0] * 900 + [middle] + [0.0] * 900))
        (impacts,), reused = measure(encoder, [own], [["a", "b"]], cache=Cache(tmp_path))
        return impacts[0].matrix.max(), reused

    assert [run(1.0), run(2.0), run(1.0)] == [(1, 0), (2, 0), (1, 1)]


def test_fields_that_hold_different_methods_differ():
    assert Total(method("saliency")).identity() != Total(method("gradient_x_input")).identity()


@pytest.mark.parametrize("name", ["perturbed_masking", "occlusion", "attention"])
def test_no_layer_above_the_highest_wanted_is_run(encoder, tmp_path, traces, name):
    def run(*layers):
        traces.clear()
        methods = [method(name, layer=layer) for layer in layers]
        impacts, _ = measure(encoder, methods, [WORDS], cache=Cache(tmp_path))
        return impacts[0][0].matrix, {depth for _, depth in traces}

    (alone, shallow), (beside, deep), (cached, none) = run(1), run(1, -1), run(1)
    assert (shallow, deep, none) == ({1}, {2}, set())
    assert_close([beside, cached], [alone, alone])


def test_one_pass_methods_batch_across_lengths(encoder, traces):
    measure(encoder, [method("attention", layer=2)], [["owl"] * size for size in range(1, 21)])
    assert traces == [(20, 2)]


def test_arrays_per_word_are_averaged_over_windows(encoder):
    def states(encoder, words):
        return states_of(encoder, (1,), [words])[0]

    narrow, words = Encoder(encoder.checkpoint), [*"abcdefghijkl"]
    narrow.split = Splitter(encoder.checkpoint.vocabulary, 10)
    first, second = states(encoder, words[:8]), states(encoder, words[4:])
    expected = np.concatenate([first[:4], (first[4:] + second[:4]) / 2, second[4:]])
    assert_close(states(narrow, words), expected)


def test_an_array_of_the_wrong_shape_is_named(encoder):
    @dataclass(frozen=True)
    class Undeclared(Passes):
        def run(self, encoder, stack):
            return [{"sizes": np.ones(size)} for size in stack.sizes]

    with pytest.raises(ProbeError, match=r"gave 'sizes' the shape \(7,\) for 7 words"):
        Runner(False).run(encoder, [Undeclared()], [WORDS])


@pytest.mark.parametrize(
    "name", ["saliency", "integrated_gradients", "occlusion", "attention", "priors", "distance"]
)
def test_an_endless_sentence_is_refused_at_once(encoder, traces, name):
    with pytest.raises(ProbeError, match="has 20000 words, and this method's limit is"):
        matrix(encoder, name, ["owl"] * 20_000)
    with pytest.raises(ProbeError, match="12000 pieces, and the limit is 10000"):
        matrix(encoder, name, ["/" * 400] * 30)
    assert not traces


def test_a_default_layer_is_filled_in_at_any_depth_of_nesting(encoder):
    nested = method("symmetrise", method=method("ensemble", parts=["attention", "saliency"]))
    parts = registry.methods.describe(nested.resolved(encoder))["method"]["parts"]
    assert [part["layer"] for part in parts] == [1, 0]
