import re

import pytest
import srsly
from helpers import ROOT, SAMPLE

import spacy_probe as sp
from spacy_probe.studies import citing


def cited(folder):
    """The keys in the paragraph, which must be exactly those of the references."""
    keys = set(re.findall(r"@([\w-]+)[];]", (folder / "methods.md").read_text()))
    assert keys == set(re.findall(r"(?m)^@\w+\{(.+),", (folder / "references.bib").read_text()))
    return keys


def test_a_run_cites_what_ran_and_states_its_supervision(saved, tiny_folder, tmp_path):
    assert {"simonyan-2014", "eisner-1996", "spacy-probe"} < cited(saved)
    assert "wu-2020" not in cited(saved)
    run = sp.evaluate(SAMPLE, model=tiny_folder, protocol="wu-2020", limit=2)
    sp.save_run(run, tmp_path)
    assert "wu-2020" in cited(tmp_path) and "simonyan-2014" not in cited(tmp_path)
    text = (tmp_path / "methods.md").read_text()
    assert run.supervision.text in text and "en_sample.conllu (2 sentences)" in text
    assert "at layer 2" in text and tiny_folder not in text


def test_a_users_own_references_are_not_overwritten(run, tmp_path):
    (tmp_path / "references.bib").write_text("mine")
    with pytest.raises(sp.ProbeError, match="references.bib"):
        sp.save_run(run, tmp_path)
    assert (tmp_path / "references.bib").read_text() == "mine"


def test_every_reference_is_in_the_manual_and_every_key_has_one():
    entries = citing.references()
    manual = " ".join((ROOT / "docs/bibliography.md").read_text().split())
    manual += srsly.read_yaml(ROOT / "CITATION.cff")["title"]
    for entry in entries.values():
        assert re.search(r" title = \{\{(.*)\}\}", entry)[1] in manual
    assert {key for claim in citing._PARTS.values() for key in claim.keys} < entries.keys()
