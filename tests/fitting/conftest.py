from dataclasses import replace

import pytest
from grammar import write_treebank

import spacy_probe
from spacy_probe.fitting import recipe


@pytest.fixture(scope="session")
def text(tmp_path_factory):
    return write_treebank(tmp_path_factory.mktemp("text") / "en_grammar.conllu")


@pytest.fixture(scope="session")
def fitted(text, tiny_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted") / "probe"
    spacy_probe.fit(text, folder, model=tiny_folder, verbose=False)
    return folder


@pytest.fixture(scope="session")
def ceiling(text, tiny_folder, tmp_path_factory, cli):
    folder = tmp_path_factory.mktemp("fitted") / "ceiling"
    result = cli("fit", text, "--gold", "--model", tiny_folder, "--output", folder)
    assert "the gold trees of 1," in result.stdout
    return folder


@pytest.fixture
def quick_fit(monkeypatch, tiny_folder):
    """`fit` with few steps, for tests that do not look at the trees."""
    monkeypatch.setattr(
        recipe, "SELF_TRAINING", replace(recipe.SELF_TRAINING, rounds=2, least_steps=1)
    )

    def fit(inputs, output=None, **options):
        return spacy_probe.fit(inputs, output, **{"model": tiny_folder, "verbose": False} | options)

    return fit
