import numpy as np
import pytest
from helpers import assert_close, is_tree, matrix
from hypothesis import given
from hypothesis import strategies as st

from spacy_probe import ProbeError
from spacy_probe.common.impact import Impact
from spacy_probe.decoders import decode
from spacy_probe.decoders.eisner import Eisner
from spacy_probe.models import Encoder, load_checkpoint
from spacy_probe.models.pieces import Splitter


@given(st.lists(st.text(st.characters(codec="utf-8"), min_size=1, max_size=4), min_size=1))
def test_every_word_gets_pieces_in_order(encoder, words):
    (pieces,) = encoder.split(words)
    inside = pieces.owners[1:-1].tolist()
    assert inside == sorted(inside)
    assert set(inside) == set(range(len(words)))


@given(st.lists(st.integers(1, 8), min_size=1, max_size=30))
def test_windows_fit_and_cover_every_word(encoder, sizes):
    windows = Splitter(encoder.checkpoint.vocabulary, 10)(["." * size for size in sizes])
    spans = [range(w.first, w.first + len(w.words)) for w in windows]
    assert max(len(window.ids) for window in windows) <= 10
    assert set().union(*spans) == set(range(len(sizes)))
    assert (len(windows) == 1) == (sum(sizes) <= 8)


def test_a_sentence_beyond_the_window_becomes_one_tree(encoder):
    narrow = Encoder(encoder.checkpoint)
    narrow.split = Splitter(encoder.checkpoint.vocabulary, 10)
    words = [*"abcdefghijklmnop"]
    whole = matrix(narrow, "saliency", words)
    first, second = (matrix(encoder, "saliency", part) for part in (words[:8], words[4:12]))
    assert_close(whole[:4, :8], first[:4])
    assert_close(whole[4:8, 4:8], (first[4:, 4:] + second[:4, :4]) / 2)
    assert whole.diagonal(1).all() and whole[0, -1] == 0
    assert is_tree(decode(Eisner(), Impact(whole), words))
    assert np.isfinite(matrix(narrow, "priors", words)).all()


def test_the_tiny_models_real_window_is_respected(encoder):
    assert matrix(encoder, "attention", ["owl"] * 600).diagonal(1).all()


def test_a_word_beyond_the_window_is_refused(encoder):
    with pytest.raises(ProbeError, match="has 600 pieces and the model reads 510"):
        matrix(encoder, "saliency", ["see", "/" * 600])


def test_the_window_allows_for_robertas_position_offset(shrunk):
    checkpoint = load_checkpoint(shrunk("FacebookAI/roberta-base"))
    checkpoint.tokenizer.model_max_length = int(1e30)
    assert Encoder(checkpoint).split.window == 512
