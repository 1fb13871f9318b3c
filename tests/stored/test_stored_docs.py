"""Arc probabilities on Docs of each format version. Never rewrite a stored file."""

from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import DocBin

import spacy_probe as sp


def stored(version):
    path = Path(__file__).parent / version / "docs.spacy"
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
