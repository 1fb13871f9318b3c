"""What a runner counts, refuses and caches, over one call or a stream of them."""

from dataclasses import dataclass

import numpy as np
import pytest
from helpers import WORDS, method

from spacy_probe import ProbeError, Runner, SimpleMethod, registry
from spacy_probe.compute.cache import Cache
from spacy_probe.methods.occlusion import SingleMasks
from spacy_probe.models.families.bert import Bert

CHEROKEE = ["ᏂᎦᏓ", "ᎠᏂᏴᏫ", "ᏂᎨᎫᏓᎸᎾ", "ᎠᎴ", "ᎤᏂᏠᏱ", "ᎤᎾᏕᎿ", "."]


def attend(runner, encoder, *sentences):
    return runner.measure(encoder, [method("attention")], sentences)


def test_the_share_of_unknown_words_is_said_and_most_are_refused(encoder, capsys):
    runner = Runner(False)
    attend(runner, encoder, WORDS, CHEROKEE, WORDS)
    assert "6 of 21 words (28.6%) are unknown" in capsys.readouterr().err
    attend(runner, encoder, CHEROKEE)  # one odd sentence
    with pytest.raises(ProbeError, match="18 of 28 words .* such as 'ᏂᎦᏓ'"):
        attend(runner, encoder, WORDS, *[CHEROKEE] * 3)


def test_a_stream_is_judged_by_its_total_and_sums_up_once(encoder, capsys):
    runner = Runner(False)
    with runner.streaming():
        for chunk in ([CHEROKEE], [WORDS] * 9, [CHEROKEE] * 3):
            attend(runner, encoder, *chunk)
    said = capsys.readouterr().err
    assert said.count("unknown") == 1 and "24 of 91 words" in said
    with pytest.raises(ProbeError, match="6 of 7 words"), runner.streaming():
        attend(runner, encoder, CHEROKEE)


def test_a_pipeline_warns_of_one_unreadable_doc_and_refuses_a_run_of_them(make_nlp):
    nlp, text = make_nlp(), " ".join(CHEROKEE)
    with pytest.warns(UserWarning, match="6 of 7 words"):
        nlp(text)
    with pytest.raises(ProbeError, match="12 of 14 words"):
        nlp(text)
    assert len(nlp("Owls hoot.")) == 3


def test_a_stream_caches_only_what_is_costly(encoder, tmp_path):
    runner = Runner(tmp_path, verbose=False)
    with runner.streaming():
        attend(runner, encoder, WORDS)
        assert not Cache(tmp_path).entries()
        hits = [runner.measure(encoder, [method("saliency")], [WORDS]).reused for _ in range(2)]
    assert hits == [0, 1]


def test_cheap_entries_never_evict_costly_ones(encoder, tmp_path, monkeypatch):
    runner, corpus = Runner(tmp_path, verbose=False), [[*WORDS, str(n)] for n in range(30)]
    runner.measure(encoder, [method("saliency")], corpus[:5])
    limit = 2 * sum(entry.size for entry in Cache(tmp_path).entries())
    monkeypatch.setenv("SPACY_PROBE_CACHE_GB", str(limit / 1e9))
    attend(runner, encoder, *corpus)
    assert limit / 2 < sum(entry.size for entry in Cache(tmp_path).entries()) <= limit
    assert runner.measure(encoder, [method("saliency")], corpus[:5]).reused == 5


def test_editing_a_helper_of_ones_own_method_takes_effect(encoder, tmp_path):
    @dataclass(frozen=True)
    class Own(SimpleMethod):
        def measure(self, encoder, pieces):
            return np.full((2, 2), self.helper())

    for value in (1, 2):
        Own.helper = lambda self, value=value: value
        found = Runner(tmp_path, verbose=False).measure(encoder, [Own()], [["a", "b"]])
        assert found.impacts[0][0].matrix.max() == value


def test_users_passes_are_cached_only_if_they_ask_and_their_families_never(
    tiny_folder, tmp_path, monkeypatch
):
    derived = type("Derived", (SingleMasks,), {})
    asking = type("Asking", (derived,), {"cached": True})
    kinds = (SingleMasks, derived, asking, type("Heir", (asking,), {}))
    assert [kind.cached for kind in kinds] == [True, False, True, True]
    monkeypatch.setattr(registry.families, "get", lambda _: type("Mine", (Bert,), {}))
    runner = Runner(tmp_path, verbose=False)
    encoder = runner.encoder({"name": tiny_folder}, "float32", None)
    assert [attend(runner, encoder, WORDS).reused for _ in range(2)] == [0, 0]
