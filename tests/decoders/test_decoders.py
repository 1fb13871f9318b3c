from functools import cache
from itertools import product

import numpy as np
import pytest
from helpers import is_projective, is_tree
from hypothesis import given
from hypothesis import strategies as st

from spacy_probe import ProbeError, registry
from spacy_probe.common.impact import Impact
from spacy_probe.decoders import decode
from spacy_probe.decoders.eisner import RootedEisner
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
