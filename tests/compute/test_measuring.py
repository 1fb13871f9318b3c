import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pytest
import torch
from helpers import SAMPLE, WORDS, assert_close, matrix, method

from spacy_probe import ProbeError, SimpleMethod
from spacy_probe.compute.cache import Cache
from spacy_probe.compute.measuring import measure
from spacy_probe.models import Encoder, load_checkpoint
from spacy_probe.treebank import read_treebank

CORPUS = [sentence.words for sentence in read_treebank(SAMPLE).sentences]


def cached(encoder, folder, corpus=CORPUS, name="saliency", **options):
    (impacts,), reused = measure(encoder, [method(name, **options)], corpus, cache=Cache(folder))
    return np.concatenate([impact.matrix.ravel() for impact in impacts]), reused


@pytest.mark.parametrize("name", ["saliency", "perturbed_masking", "occlusion", "priors"])
def test_batching_and_order_change_nothing(encoder, name):
    together = measure(encoder, [method(name)], CORPUS[::-3]).impacts[0]
    cramped = Encoder(encoder.checkpoint, token_budget=25)
    for words, impact in zip(CORPUS[::-3], together, strict=True):
        assert_close(matrix(cramped, name, words), impact.matrix)


def test_short_sentences_share_batches_within_the_budget(encoder, monkeypatch):
    shapes, trace = [], encoder.network.trace
    monkeypatch.setattr(
        encoder.network, "trace", lambda *given: shapes.append(given[0].shape) or trace(*given)
    )
    measure(encoder, [method("saliency")], [["we", "saw", str(n)] for n in range(100)])
    assert [shape[0] for shape in shapes] == [500] * 3


def test_blank_words_change_no_other_entry(encoder):
    spaced = matrix(encoder, "saliency", ["  ", *WORDS[:2], "\u200b", "\u00ad", *WORDS[2:], "\n"])
    shown = [1, 2, *range(5, 10)]
    assert np.array_equal(spaced[np.ix_(shown, shown)], matrix(encoder, "saliency"))
    assert np.count_nonzero(spaced) == 7 * 6


def test_gradients_work_inside_inference_mode(encoder):
    with torch.inference_mode():
        assert_close(matrix(Encoder(encoder.checkpoint), "saliency"), matrix(encoder, "saliency"))


def test_the_last_sentence_is_checked_before_the_first_is_run(encoder, tmp_path):
    with pytest.raises(ProbeError, match="'owl owl.* has 601 words .* max_words"):
        cached(encoder, tmp_path, [WORDS, ["owl"] * 601], "perturbed_masking")
    assert not [*tmp_path.rglob("*.npz")]


def test_the_cache_is_keyed_by_all_that_matters(encoder, tiny_folder, tmp_path):
    def reused(encoder=encoder, corpus=(WORDS,), **options):
        return cached(encoder, tmp_path, corpus, **options)[1]

    assert [reused(), reused(), reused(layer=1), reused(name="gradient_x_input")] == [0, 1, 1, 1]
    assert [reused(mask="word"), reused(target="top_logit"), reused(corpus=[WORDS[1:]])] == [0] * 3
    other = load_checkpoint(tiny_folder)
    other.model.bert.encoder.layer[1].output.dense.bias.data[0] += 1e-3
    assert reused(Encoder(other)) == 0
    cased = load_checkpoint(tiny_folder, tokenizer_config={"do_lower_case": False})
    assert reused(Encoder(cased)) == 0
    reduced = Encoder(encoder.checkpoint)
    reduced._network, reduced.precision = encoder.network, "bfloat16"
    assert reused(reduced) == 0


@pytest.mark.parametrize("name", ["saliency", "perturbed_masking", "occlusion", "priors"])
def test_one_word_and_repeated_sentences_count_as_reused(encoder, tmp_path, name):
    corpus = [["Yes"], ["No"], ["a", "b"], ["a", "b"], [" "]]
    assert [cached(encoder, tmp_path, corpus, name)[1] for _ in range(2)] == [0, 4]


def test_editing_a_method_of_ones_own_misses_the_cache(encoder, tmp_path):
    def value(function):
        own = dataclass(frozen=True)(
            type("Own", (SimpleMethod,), {"measure": function, "cached": True})
        )
        return (
            measure(encoder, [own()], [["a", "b"]], cache=Cache(tmp_path))
            .impacts[0][0]
            .matrix.max()
        )

    assert value(lambda self, encoder, pieces: np.full((2, 2), 1)) == 1
    assert value(lambda self, encoder, pieces: np.full((2, 2), 2)) == 2
    with pytest.raises(ProbeError, match="not finite"):
        value(lambda self, encoder, pieces: np.full((2, 2), np.nan))


def test_damaged_entries_are_computed_again(encoder, tmp_path):
    clean, _ = cached(encoder, tmp_path)
    empty, cut, flipped, pickled = sorted(tmp_path.rglob("*.npz"))[:4]
    empty.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:-30])
    data = bytearray(flipped.read_bytes())
    data[len(data) // 2] ^= 0xFF
    flipped.write_bytes(data)
    np.savez(pickled, values=np.array([{}], object))
    again, reused = cached(encoder, tmp_path)
    assert_close(again, clean)
    assert (reused, cached(encoder, tmp_path)[1]) == (36, 40)


def test_a_full_disk_loses_only_the_entry_in_hand(encoder, tmp_path, monkeypatch):
    save, room = np.savez, iter(range(7))

    def filling(file, **arrays):
        if next(room, None) is None:
            file.write(b"PK")
            raise OSError(28, "No space left on device")
        save(file, **arrays)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(np, "savez", filling)
        cached(encoder, tmp_path)
    assert len([file for file in tmp_path.rglob("*") if file.is_file()]) == 7
    assert cached(encoder, tmp_path)[1] == 7


def test_two_runs_share_one_cache(encoder, tmp_path):
    encoders = [Encoder(encoder.checkpoint) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        results = [*pool.map(lambda own: cached(own, tmp_path)[0], encoders)]
    last, reused = cached(encoder, tmp_path)
    assert_close(results, [last, last])
    assert reused == 40


KILLED_MID_WRITE = """
import os, pathlib, sys
sys.modules["spacy"] = sys.modules["thinc"] = None  # the engine must not need them
from spacy_probe import models, registry, treebank
from spacy_probe.compute import cache, measuring
rename, left = pathlib.Path.replace, [*range(11)]
pathlib.Path.replace = lambda *a: rename(*a) if left.pop() else os.kill(os.getpid(), 9)
model, corpus, folder = sys.argv[1:]
words = [sentence.words for sentence in treebank.read_treebank(corpus).sentences]
ready = models.Encoder(models.load_checkpoint(model))
measuring.measure(ready, [registry.methods.build("saliency")], words, cache=cache.Cache(folder))
"""


def test_a_killed_run_resumes(encoder, tiny_folder, tmp_path):
    command = [sys.executable, "-c", KILLED_MID_WRITE, tiny_folder, SAMPLE, tmp_path / "a"]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    resumed, reused = cached(encoder, tmp_path / "a")
    assert reused == 10
    assert_close(resumed, cached(encoder, tmp_path / "b")[0])
