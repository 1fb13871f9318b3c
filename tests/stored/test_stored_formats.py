"""Files that each format version wrote, from a toy model. Add folders here; never rewrite one."""

from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

import spacy_probe as sp

V1, V2 = (Path(__file__).parent / version for version in ("v1", "v2"))
HEADS, IMPACT = [0, 5, 1, 2, 2, 0], pytest.approx(0.6303158, rel=1e-4)


def test_docs():
    (doc,) = DocBin().from_disk(V1 / "docs.spacy").get_docs(spacy.blank("xx").vocab)
    assert [token._.induced_head.i for token in doc] == HEADS
    assert (doc[:]._.impact[0, 1], doc[0]._.gold_head.i, doc[0]._.gold_dep) == (
        IMPACT,
        1,
        "nmod:poss",
    )


def test_component():
    nlp = spacy.blank("xx")
    nlp.add_pipe("saliency_parser").from_disk(V1 / "component")
    doc = nlp("My neighbour grows purple carrots.")
    assert ([token.head.i for token in doc], doc[:]._.impact[0, 1]) == (HEADS, IMPACT)


@pytest.mark.parametrize("config", [{}, {"fitted": str(V1 / "fitted")}], ids=["saved", "folder"])
def test_a_fitted_probe_in_a_component_and_in_its_folder(config):
    nlp = spacy.blank("xx")
    parser = nlp.add_pipe("saliency_parser", config=config).from_disk(V2 / "component")
    assert parser.settings.method.folder == config.get("fitted", "probe")
    doc = nlp("My neighbour grows purple carrots.")
    assert [token.head.i for token in doc] == [1] * 6
    assert doc[:]._.impact[0, 1] == pytest.approx(0.755387, rel=1e-4)


def test_run():
    run = sp.load_run(V1 / "run")
    assert (run.heads[0].tolist(), run.impacts[0].matrix[0, 1]) == ([0, 6, 2, 3, 3, 1], IMPACT)
    assert sp.scores(run).loc[0, "uas"] == pytest.approx(1 / 6)
    assert run.supervision.level == "none"
