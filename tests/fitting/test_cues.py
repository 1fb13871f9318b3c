"""What is found in raw text, on a grammar whose answers are known."""

from collections import Counter

import numpy as np
import pytest
import torch
from grammar import sentences

from spacy_probe import Probe, Runner
from spacy_probe.decoders.chart import best_projective
from spacy_probe.fitting import recipe
from spacy_probe.fitting.corpus import Inputs, measured_corpus
from spacy_probe.fitting.counts import Counts
from spacy_probe.fitting.cues import fit_teacher, teacher_signals
from spacy_probe.fitting.sample import Sample
from spacy_probe.fitting.self_training import self_train
from spacy_probe.methods.fitted.passes import KeptEvidence
from spacy_probe.methods.fitted.readout import arc_scores, mapped


@pytest.fixture(scope="module")
def corpus(tiny_folder):
    sample = Sample({"forward": sentences(150), "mirrored": sentences(100, mirrored=True)})
    probe = Probe.of("en", Runner(verbose=False), model=tiny_folder)
    evidence, numbers = KeptEvidence(((2,),), linked=(2,)), sample.language_numbers
    with measured_corpus(probe.encoder, probe.runner, sample.texts, numbers, evidence) as corpus:
        yield corpus


def test_counts_are_by_language_and_scaled_to_its_size(corpus):
    log_count = Counts.of(corpus).log_count
    for texts, first in ((corpus.texts[:150], 0), (corpus.texts[150:], corpus.spans[150].start)):
        counts = Counter(word for text in texts for word in text)
        expected = [1 + (counts[word] - 1) * 6000 / counts.total() for word in texts[0]]
        assert np.exp(log_count[first : first + len(expected)]) == pytest.approx(expected)


def test_the_teacher_reads_word_order_and_function_words_off_an_unmarked_sentence(corpus):
    teacher = fit_teacher(corpus, corpus.states[2,], [])
    cues = [each.cues for each in teacher_signals(teacher, corpus, corpus.states[2,])]
    sides = np.array([each.prepositions.mean() for each in cues])
    assert (sides[:150] > 0).mean() > 0.8 and (sides[150:] < 0).mean() > 0.8
    commonest = [
        text[each.common[:-1].argmax()] for text, each in zip(corpus.texts, cues, strict=True)
    ]
    assert set(commonest) <= {"the", "a", "in", "by"}


def test_a_map_of_the_components_is_the_same_map_of_the_states(corpus):
    reduced = Inputs.reduced(corpus.states[2,], 16)
    linear = np.random.default_rng(0).normal(size=(17, 3))
    matrix, states = reduced.on_states(linear), corpus.states[2,][:50]
    expected = reduced.values[:50] @ linear[:-1] + linear[-1]
    assert states @ matrix[:-1] + matrix[-1] == pytest.approx(expected, abs=0.02)


def test_self_training_recovers_the_trees_behind_a_noisy_teacher(corpus):
    gold = [each.heads for each in (*sentences(150), *sentences(100, mirrored=True))]
    random, teacher = np.random.default_rng(0), []
    for heads in gold:
        words = np.arange(len(heads))
        teacher.append(random.normal(size=(len(heads), len(heads))))
        teacher[-1][words, np.where(heads, heads - 1, words)] += 1.2

    def uas(scores):
        return (np.concatenate(best_projective(scores)) == np.concatenate(gold)).mean()

    readout = self_train(
        corpus, corpus.states[2,], teacher, recipe.SELF_TRAINING.for_words(2500), seed=0
    )
    values = mapped(readout.standardised(torch.tensor(corpus.states[2,]).float()), readout.arcs)
    learnt = [arc_scores(values[span]).numpy() for span in corpus.spans]
    assert uas(teacher) < 0.6 and uas(learnt) > uas(teacher) + 0.2
