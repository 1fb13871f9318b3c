from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
import pytest
from helpers import is_projective, is_tree
from hypothesis import given
from hypothesis import strategies as st

from spacy_probe import ProbeError, registry
from spacy_probe.common.impact import Impact
from spacy_probe.decoders import Decoder, arc_probabilities, decode, decode_many
from spacy_probe.decoders.eisner import Eisner, RootedEisner
from spacy_probe.decoders.wu import SoftmaxEisner

SEEDS = st.integers(0, 10**6)


@cache
def all_trees(size, projective, single_root=True):
    def valid(heads):
        rooted = is_tree(heads) if single_root else is_tree([0, *(h + 1 for h in heads)])
        return rooted and (not projective or is_projective(heads))

    return np.array([*filter(valid, product(range(size + 1), repeat=size))])


def assert_best(heads, scores, candidates):
    """`scores` has the root in column 0."""
    totals = scores[np.arange(len(heads)), candidates].sum(axis=1)
    (index,) = np.flatnonzero((candidates == heads).all(axis=1))
    assert totals[index] == pytest.approx(totals.max(), abs=1e-9)


def random_matrix(seed, size, ties=False):
    generator = np.random.default_rng(seed)
    values = generator.integers(1, 3, (size, size)) if ties else generator.random((size, size)) ** 3
    return values * (1 - np.eye(size))


@pytest.mark.parametrize("name", ["eisner", "mst"])
@given(SEEDS, st.integers(2, 5), st.booleans())
def test_tree_decoders_against_enumeration(name, seed, size, ties):
    matrix = random_matrix(seed, size, ties)
    original = matrix.copy()
    heads = registry.decoders.build(name).heads(matrix, ["w"] * size)
    logs = np.log(matrix / matrix.sum(axis=1, keepdims=True) + np.eye(size))
    assert_best(heads, np.c_[np.zeros(size), logs], all_trees(size, name == "eisner"))
    assert np.array_equal(matrix, original)


@given(SEEDS, st.integers(2, 5))
def test_rooted_eisner_against_enumeration(seed, size):
    matrix, start = random_matrix(seed, size), np.random.default_rng(seed + 1).random(size)
    heads = decode(RootedEisner(), Impact(matrix, start), ["w"] * size)
    assert_best(heads, np.log(np.c_[start, matrix + np.eye(size)]), all_trees(size, True))


@pytest.mark.parametrize("softmax", ["released", "row"])
@given(SEEDS, st.integers(2, 4))
def test_the_released_decoder_against_enumeration(softmax, seed, size):
    full = 5 * random_matrix(seed, size + 1)
    impact, root = Impact(full[1:, 1:].copy(), full[0, 1:].copy()), seed % size
    full[:, 0] = full[root + 1] = 0
    full[root + 1, 0] = 1
    e = np.exp(full - full.max())
    scores = np.array(
        [
            [e[i, j] / e[j if softmax == "released" else i].sum() for j in range(size + 1)]
            for i in range(1, size + 1)
        ]
    )
    heads = decode(SoftmaxEisner("gold", softmax), impact, ["w"] * size, root)
    assert_best(heads, scores, all_trees(size, True, single_root=False))


@pytest.mark.parametrize("name", ["eisner", "mst", "rooted_eisner"])
@given(SEEDS, st.integers(1, 40), st.sampled_from([0, 1, -1]))
def test_any_matrix_gives_one_tree(name, seed, size, scale):
    matrix = scale * (random_matrix(seed, size) - 0.2)
    assert is_tree(decode(registry.decoders.build(name), Impact(matrix), ["w"] * size))


def test_argmax_never_picks_the_word_itself():
    matrix = np.array([[0, -2, -1], [3, 0, 1], [0, 0, 0]])
    assert decode(registry.decoders.build("argmax"), Impact(matrix), "abc").tolist() == [3, 1, 1]


def test_blank_words_hang_on_the_word_before_and_are_never_heads():
    matrix = np.ones((5, 5))
    matrix[1, 3] = 9
    heads = decode(RootedEisner(), Impact(matrix), [" ", "a", "\u200b", "b", "\n"])
    assert heads.tolist() == [2, 4, 2, 0, 4]


def test_an_oracle_refuses_to_run_without_gold():
    with pytest.raises(ProbeError, match="needs a gold tree"):
        decode(SoftmaxEisner("gold"), Impact(np.ones((2, 2))), "ab")


@pytest.mark.parametrize("decoder", [Eisner(), RootedEisner(True), SoftmaxEisner()])
def test_a_batch_decodes_as_its_sentences_do_alone(decoder):
    sizes = [3, 60, 1, 0, 17, 2, 17, 45, 150, 8]
    impacts = [Impact(random_matrix(seed, size)) for seed, size in enumerate(sizes)]
    texts = [(["w"] * size + ["."])[1:] for size in sizes]
    alone = [decode(decoder, *pair).tolist() for pair in zip(impacts, texts, strict=True)]
    assert [heads.tolist() for heads in decode_many(decoder, impacts, texts)] == alone
    assert [*map(len, alone)] == sizes


def enumerated(scores, candidates, outcomes=None):
    """Arc shares over trees weighted by exp(summed score). `scores` has the root in column 0."""
    size = len(scores)
    totals = scores[np.arange(size), candidates].sum(axis=1)
    weights, expected = np.exp(totals - totals.max()), np.zeros((size, size))
    for heads, weight in zip(candidates if outcomes is None else outcomes, weights, strict=True):
        for word, head in enumerate(heads):
            expected[word, head - 1 if head else word] += weight / weights.sum()
    return expected


@pytest.mark.parametrize("name", ["eisner", "mst"])
@given(SEEDS, st.integers(2, 5), st.sampled_from([1, 15]))
def test_arc_probabilities_against_enumeration(name, seed, size, peakedness):
    matrix = random_matrix(seed, size) ** peakedness
    logs = np.log(np.maximum(matrix / matrix.sum(axis=1, keepdims=True), 1e-30))
    expected = enumerated(np.c_[np.zeros(size), logs], all_trees(size, name == "eisner"))
    found = arc_probabilities(registry.decoders.build(name), Impact(matrix), ["w"] * size)
    np.testing.assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize("last", [".", "w"])
@given(SEEDS, st.integers(2, 5))
def test_probabilities_follow_the_root_scores_and_the_moved_full_stop(last, seed, size):
    matrix, start = random_matrix(seed, size), np.random.default_rng(seed + 1).random(size)
    trees = all_trees(size, True)
    moved = [
        [*heads[:-1], heads.index(0) + 1] if last == "." and size not in heads else heads
        for heads in trees.tolist()
    ]
    expected = enumerated(np.log(np.c_[start, matrix + np.eye(size)]), trees, moved)
    words = ["w"] * (size - 1) + [last]
    found = arc_probabilities(RootedEisner(True), Impact(matrix, start), words)
    np.testing.assert_allclose(found, expected, atol=1e-9)


@given(SEEDS, st.integers(2, 4))
def test_probabilities_with_several_roots(seed, size):
    matrix = 5 * random_matrix(seed, size)
    weights = np.exp(np.c_[np.zeros(size), matrix])
    expected = enumerated(weights / weights.sum(axis=1)[:, None], all_trees(size, True, False))
    found = arc_probabilities(SoftmaxEisner(), Impact(matrix), ["w"] * size)
    np.testing.assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize("name", ["eisner", "mst", "rooted_eisner"])
@pytest.mark.parametrize("kind", ["peaked", "pairs", "zeros"])
def test_probabilities_hold_at_200_words(name, kind):
    matrix = {
        "peaked": random_matrix(0, 200) ** 200,
        "pairs": np.kron(np.eye(100), [[0, 1], [1, 0]]),  # each word heeds only its partner
        "zeros": np.zeros((200, 200)),
    }[kind]
    found = arc_probabilities(registry.decoders.build(name), Impact(matrix), ["w"] * 200)
    np.testing.assert_allclose([*found.sum(axis=1), found.trace()], 1, atol=1e-8)
    assert found.min() >= 0
    if name == "mst" and kind != "peaked":  # by symmetry
        np.testing.assert_allclose(found.diagonal(), 1 / 200, atol=1e-8)


def test_argmax_gives_row_shares_and_blank_words_are_certain():
    matrix = np.array([[0, 9, 1, 3], [9, 0, 9, 9], [2, 9, 0, 2], [0, 9, 5, 0]])
    found = arc_probabilities(registry.decoders.build("argmax"), Impact(matrix), "a bc")
    assert found.tolist() == [[0, 0, 0.25, 0.75], [1, 0, 0, 0], [0.5, 0, 0, 0.5], [0, 0, 1, 0]]
    assert arc_probabilities(Eisner(), Impact(np.ones((2, 2))), " a").tolist() == [[0, 1], [0, 1]]


def test_a_users_decoder_supplies_probabilities_or_says_that_it_has_none():
    @dataclass(frozen=True)
    class Chain(Decoder):
        def heads(self, matrix, words):
            return np.arange(len(words))

    class Certain(Chain):
        def probabilities(self, matrix, words):
            return [[1, 0], [1, 0]]

    with pytest.raises(ProbeError, match="Chain has no arc probabilities. Give it a method"):
        arc_probabilities(Chain(), Impact(np.ones((2, 2))), "ab")
    assert arc_probabilities(Certain(), Impact(np.ones((2, 2))), "ab").tolist() == [[1, 0], [1, 0]]
