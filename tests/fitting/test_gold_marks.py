"""A probe that was fitted to gold says so wherever its trees go."""

import pandas as pd
import pytest
import spacy
from helpers import SAMPLE
from spacy.training import Example

import spacy_probe as sp

MARK = "(fitted to gold trees)"


@pytest.fixture(scope="module")
def supervised(ceiling):
    nlp = spacy.blank("en")
    nlp.add_pipe("saliency_parser", config={"fitted": str(ceiling)})
    return nlp


def test_docs_carry_the_mark(supervised):
    gold = [*sp.read_conllu(SAMPLE, supervised.vocab)][:2]
    docs = [supervised(doc.copy()) for doc in gold]
    assert "Supervision: fitted." in sp.render(docs[0][1:].as_doc(copy_user_data=True))
    assert sp.arcs(docs)["reads_gold"].all()
    assert MARK in sp.paper_table(sp.score(gold, docs))
    scores = supervised.evaluate([Example(doc.copy(), doc) for doc in gold])
    assert scores["saliency_parser_reads_gold"] is True


def test_sentences_that_it_was_fitted_to_get_no_score(supervised, text):
    gold = next(sp.read_conllu(text, supervised.vocab))
    with pytest.raises(sp.ProbeError, match="would mean nothing"):
        sp.score([gold], [supervised(gold.copy())])
    with pytest.raises(sp.ProbeError, match="would mean nothing"):
        supervised.evaluate([Example(gold.copy(), gold)])


def test_stimuli_carry_the_mark(ceiling, cli, tmp_path):
    cli("stimuli", "agreement", "--fitted", ceiling, "--output", tmp_path)
    assert all(MARK in model for model in pd.read_csv(tmp_path / "items.csv")["model"])
    controls = set(pd.read_csv(tmp_path / "controls.csv")["model"])
    assert controls == {"distance", f"same fit on layer 0 {MARK}"}
    assert MARK in (tmp_path / "table.tex").read_text()
