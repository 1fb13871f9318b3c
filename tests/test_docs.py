"""Runs each page's Python blocks and `spacy probe` lines in order, on a small 12-layer model."""

import re
import shlex
from dataclasses import replace

import catalogue
import pytest
import transformers
from grammar import write_treebank
from helpers import ROOT, SAMPLE
from published import write_stand_ins

import spacy_probe
from spacy_probe import registry
from spacy_probe.compute.opening import open_encoder
from spacy_probe.fitting import recipe
from spacy_probe.treebank import read_treebank, to_conllu

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_MORE_THAN_A_LAPTOP = ("--ray", "--gpu-id", " replicate ")  # each has tests of its own


@pytest.fixture(scope="module")
def twelve_layers(tmp_path_factory, encoder):
    folder = tmp_path_factory.mktemp("twelve")
    config = transformers.BertConfig(hidden_size=24, intermediate_size=24, initializer_range=0.2)
    transformers.BertForMaskedLM(config).save_pretrained(folder)
    encoder.checkpoint.tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module", autouse=True)
def hasty_fits():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("SELF_TRAINING", "SUPERVISED", "CONTINUED"):
            schedule = replace(getattr(recipe, name), rounds=1, epochs=1, least_steps=1)
            patch.setattr(recipe, name, schedule)
        yield


@pytest.fixture(scope="module")
def stand_in_weights(tmp_path_factory, twelve_layers):
    text = write_treebank(tmp_path_factory.mktemp("text") / "en_grammar.conllu")
    options = {"model": twelve_layers, "verbose": False}
    return [spacy_probe.fit(text, gold=gold, **options) for gold in (False, True)]


@pytest.fixture
def project(tmp_path, monkeypatch, twelve_layers, stand_in_weights, nlp):
    """A project folder in which a test treebank is a few sample sentences, and dev a grammar's."""
    monkeypatch.setattr("spacy_probe.methods.fitted.shipped.shipped", lambda: stand_in_weights)
    monkeypatch.setattr(
        "spacy_probe.compute.runner.open_encoder",
        lambda model, *rest: open_encoder(model | {"name": twelve_layers, "lm_head": None}, *rest),
    )
    monkeypatch.setattr("catalogue.REGISTRY", catalogue.REGISTRY.copy())  # examples register parts
    monkeypatch.chdir(tmp_path)
    (tmp_path / "assets").mkdir()
    (tmp_path / "configs").symlink_to(ROOT / "configs")
    for name in re.findall(r"assets/\S+\.conllu", (ROOT / "project.yml").read_text()):
        (tmp_path / name).write_text(to_conllu(read_treebank(SAMPLE).sentences[10:13]))
    write_treebank(tmp_path / "assets/en_ewt-dev-r2.9.conllu")
    write_stand_ins(tmp_path / "assets")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, project, cli):
    text, namespace = page.read_text(), {}
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    for language, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", text):
        if language == "python":
            exec(block, namespace)
        for line in block.replace("\\\n", " ").splitlines() if language == "sh" else ():
            if line.startswith("spacy probe") and not any(
                o in line for o in NEEDS_MORE_THAN_A_LAPTOP
            ):
                cli(*shlex.split(line, comments=True)[2:])


def test_every_public_name_is_in_the_reference():
    text = (ROOT / "docs/api.md").read_text()
    assert [name for name in spacy_probe.__all__ if f"`{name}`" not in text] == []


def test_every_part_is_documented():
    text = (ROOT / "docs/methods.md").read_text()
    names = [*registry.methods.get_all(), *registry.decoders.get_all()]
    assert [name for name in names if f"| `{name}` |" not in text] == []
