"""What each kind of probe says of its own supervision."""

from pathlib import Path

import numpy as np
import pytest
from grammar import sentences

from spacy_probe import Probe, ProbeError, Runner
from spacy_probe.config import tuning
from spacy_probe.config.supervision import supervision_of
from spacy_probe.methods.fitted import Weights

TEXTS = [each.words for each in sentences(50)]


def described(tiny_folder, **options):
    return Probe.of("en", Runner(verbose=False), model=tiny_folder, **options).describe()


@pytest.mark.parametrize(
    ("options", "level", "said"),
    [
        ({}, "none", "No setting was chosen"),
        ({"method": {"@probe_methods": "attention", "layer": 2}}, "none", "No setting"),
        ({"method": "attention"}, "tuned", "the default layer"),
        ({"protocol": "best"}, "tuned", "7 weights"),
        ({"method": {"@probe_methods": "transpose", "method": "consensus"}}, "tuned", "3 weights"),
        ({"protocol": "wu-2020"}, "oracle", "given the gold root"),
    ],
)
def test_levels_follow_the_settings(tiny_folder, options, level, said):
    supervision = supervision_of(described(tiny_folder, **options))
    assert supervision.level == level and said in supervision.text


def test_a_released_probe_was_tuned_and_names_a_language_that_it_never_saw(tiny_folder):
    record = described(tiny_folder)
    stored = Weights.load(Path(__file__).parent.parent / "stored" / "v1" / "fitted").record
    record["settings"]["fitted"] = [{key: stored[key] for key in stored if key != "tuning"}]
    seen, unseen = (
        supervision_of(record, TEXTS, lang) for lang in (stored["data"][0]["language"], "eu")
    )
    assert seen.level == "tuned" and "25 weights were fitted to the gold trees of 9" in seen.text
    assert "(eu)" in unseen.text and "language" not in seen.text


def test_a_tuning_treebank_is_known_by_its_sentences(tiny_folder, monkeypatch):
    known = {"en_ewt-dev-r2.9.conllu": np.sort(tuning.short_digests(TEXTS[:25]))}
    monkeypatch.setattr(tuning, "_known", lambda: known)
    best, plain = described(tiny_folder, protocol="best"), described(tiny_folder)
    assert "optimistic" in supervision_of(best, TEXTS[:10]).text
    assert "optimistic" not in supervision_of(best, TEXTS[25:]).text
    assert "optimistic" not in supervision_of(plain, TEXTS[:10]).text


def test_int8_is_for_fitted_probes_only():
    with pytest.raises(ProbeError, match="int8 is for fitted probes only"):
        Probe.of("en", precision="int8")
