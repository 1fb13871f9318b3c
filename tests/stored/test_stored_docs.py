"""Docs of each format version. Never rewrite a stored file."""

from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.tokens import DocBin

import spacy_probe as sp


def stored(version, name="docs"):
    path = Path(__file__).parent / version / f"{name}.spacy"
    return next(DocBin().from_disk(path).get_docs(spacy.blank("xx").vocab))


def test_version_1_has_arcs_but_no_probabilities():
    doc = stored("v1")
    table = sp.arcs(doc)
    assert table["head"].tolist() == [0, 6, 2, 3, 3, 1] and table["probability"].isna().all()
    assert doc[:]._.arc_probabilities is None and "<svg" in sp.render(doc, against="gold")


def test_version_2():
    """`Owls hunt .` under `rooted_eisner` with `final_punctuation`, from a matrix set by hand."""
    doc = stored("v2")
    assert [(t._.induced_head.i, t._.gold_head.i, t.head.i) for t in doc] == [(1, 1, 1)] * 3
    assert doc[:]._.impact.tolist() == [[0, 3, 0], [2, 0, 0], [0, 1, 0]]
    # Two trees have weight: 3 * 2 * 1 with the root "hunt" (score 2), and 1 * 2 * 1 with "Owls".
    expected = [[0.25, 0.75, 0], [0.25, 0.75, 0], [0.25, 0.75, 0]]
    np.testing.assert_allclose(doc[:]._.arc_probabilities, expected, atol=1e-9)


def test_before_version_3_only_a_fit_to_gold_was_recorded(tmp_path):
    for version in ("v1", "v2"):
        doc = stored(version)
        assert [result.supervision for result in doc._.probes.values()] == [None]
        assert (doc[0]._.induced_dep, doc[0]._.induced_pos) == (None, None)
    assert sp.arcs(stored("v1"))["gold_upos"].tolist()[:2] == ["PRON", "NOUN"]
    doc = stored("v2", "fitted_docs")
    assert doc._.probes["probe"].supervision.level == "fitted"
    assert set(sp.arcs(doc)["probe"]) == {"probe"}  # its `token.head` is no parser's
    sp.write_conllu(doc, tmp_path / "a.conllu")
    with pytest.raises(sp.ProbeError, match="would mean nothing"):
        sp.score(tmp_path / "a.conllu", doc)


def test_version_3():
    doc = stored("v3")
    assert [(t._.induced_dep, t._.induced_pos) for t in doc[:2]] == [
        ("nsubj:pass", "NOUN"),
        ("root", "VERB"),
    ]
    assert doc._.probes["probe"].supervision == sp.Supervision("fitted", "Set by hand.")
    table = sp.arcs(doc)
    assert table["gold_upos"].tolist() == ["PROPN", "VERB", "PUNCT"]
    assert set(table["probe"]) == {"probe"}


def test_a_component_of_version_3_with_a_supervised_probe():
    nlp = spacy.blank("xx")
    nlp.add_pipe("saliency_parser").from_disk(Path(__file__).parent / "v3" / "component")
    doc = nlp("My neighbour grows purple carrots.")
    assert [token.dep_ for token in doc] == ["case", "nsubj", "ROOT", "nsubj", "nsubj", "case"]
    assert [token.pos_ for token in doc] == ["DET", "NOUN", "NOUN", "NOUN", "PUNCT", "NOUN"]
    assert "en_toy.conllu" in doc._.probes["saliency_parser"].supervision.text
