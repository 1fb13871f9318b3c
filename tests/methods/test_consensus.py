"""`consensus` beside its definition, written as loops over made-up measurements of 12 layers."""

from math import exp, log
from statistics import fmean, pstdev

import numpy as np
from helpers import assert_close, method

from spacy_probe.methods.attention import AttentionWeights
from spacy_probe.methods.attributions import Gradients

N = 5
WORDS = range(N)
PAIRS = [(i, j) for i in WORDS for j in WORDS if i != j]
SALIENCY = np.random.default_rng(0).random((12, N, N)) + 0.01
HEADS = np.random.default_rng(1).random((12, 2, N, N)) + 0.01
LOW, MIDDLE, HIGH = [1, 2, 3, 4, 5], [4, 5, 6, 7, 8, 9], [8, 9, 10]


def z(values):
    return np.array([(value - fmean(values)) / pstdev(values) for value in values])


def share(values, i, j):
    return values[i, j] / sum(values[i, k] for k in WORDS if k != i)


def nonlocal_attention():
    heads = [head for layer in MIDDLE for head in HEADS[layer]]
    weights = []
    for head in heads:
        local = max(sum(head[i, j] for i, j in PAIRS if j - i == step) for step in (-1, 1))
        weights.append((1 - local / sum(head[pair] for pair in PAIRS)) ** 2)
    return {pair: fmean([head[pair] for head in heads], weights) for pair in PAIRS}


def influence(layers, j):
    return log(fmean(sum(share(SALIENCY[k], i, j) for i in WORDS if i != j) for k in layers))


def test_links_heads_and_roots():
    attention = nonlocal_attention()
    gives = [log(sum(attention[i, j] for j in WORDS if j != i)) for i in WORDS]
    gets = [log(sum(attention[i, j] for i in WORDS if i != j)) for j in WORDS]
    headness = (
        z([influence(LOW, j) for j in WORDS])
        + 2 * z([influence([0], j) - influence(HIGH, j) for j in WORDS])
        + z([fmean(log(sum(SALIENCY[k, j]) / SALIENCY[k, j, j]) for k in MIDDLE) for j in WORDS])
        + z(gives)
    )

    def link(i, j):
        by_saliency = fmean(log(share(SALIENCY[k], i, j)) for k in LOW)
        return 0.3 * by_saliency + 0.7 * log(share(attention, i, j))

    consensus = method("consensus", attention=0.7, head_bonus=0.2, root_bonus=0.4)
    measured = {
        Gradients("word", "logit"): {"norm": SALIENCY},
        AttentionWeights(): {"heads": HEADS},
    }
    ours = consensus.matrix(measured, list("abcde"))
    expected = [exp((link(i, j) + link(j, i)) / 2 + 0.2 * headness[j]) for i, j in PAIRS]
    assert_close([ours[pair] for pair in PAIRS], expected, 1e-6)
    roots = np.exp(0.4 * (z(gives) + z(gets)))
    assert_close(consensus.start_impact(measured, list("abcde")), roots, 1e-6)
