import shutil
import types
from dataclasses import dataclass, replace
from importlib import import_module
from pkgutil import iter_modules

import numpy as np
import pytest
import spacy
import torch
import transformers
from helpers import SAMPLE, WORDS, run_of, sentence

import spacy_probe as sp
from spacy_probe.evaluation.run import with_distinct_names


@pytest.mark.parametrize(
    ("options", "label"),
    [
        ({}, "tiny, saliency, eisner"),
        ({"overrides": {"method.layer": 1}, "decoder": "mst"}, "tiny, saliency(layer=1), mst"),
        ({"protocol": "best"}, "tiny, best"),
        ({"protocol": "thesis-2022"}, "tiny, thesis-2022"),
        ({"protocol": "wu-2020"}, "tiny, wu-2020 (given the gold root)"),
        (
            {"protocol": "best", "overrides": {"method.method.attention": 0.5}, "decoder": "mst"},
            "tiny, best with priors(method=consensus(attention=0.5)), mst",
        ),
        (
            {"overrides": {"model.random_seed": 3}},
            "tiny (random weights, seed 3), saliency, eisner",
        ),
    ],
)
def test_a_label_names_the_protocol_and_whatever_differs(tiny_folder, tmp_path, options, label):
    (tmp_path / "tiny").symlink_to(tiny_folder)
    assert sp.Probe.of(model=tmp_path / "tiny", **options).label == label


def test_runs_of_one_name_are_told_apart_by_their_records(run):
    def variant(**changes):
        return replace(run, record=run.record | changes)

    layered = variant(settings=run.record["settings"] | {"method": {"layer": 1}})
    retrained = variant(model=run.record["model"] | {"fingerprint": "abcdef0123"})
    assert with_distinct_names([run, layered])[1].name == f"{run.name} (layer 1)"
    assert with_distinct_names([run, retrained])[1].name == f"{run.name} (weights abcdef01)"
    assert with_distinct_names([run, run])[1].name == f"2: {run.name}"


def test_an_array_option_is_labelled_by_its_whole_content():
    @dataclass(frozen=True)
    class Own:
        weights: torch.Tensor

    one, other = torch.zeros(2, 5000)
    other[2500] = 1
    assert sp.registry.methods.label(Own(one)) != sp.registry.methods.label(Own(other))


def test_every_interface_gives_the_same_matrices_for_a_partial_block(
    make_nlp, tiny_folder, tmp_path
):
    options = {"protocol": "best", "method": {"@probe_methods": "priors", "side_bonus": 0.1}}
    run = sp.evaluate(SAMPLE, model=tiny_folder, limit=1, **options)
    assert run.record["settings"]["method"]["method"]["attention"] == 0.75  # the protocol's
    (text,) = [one.written for one in run.sentences]
    (induced,) = sp.Probe.of(model=tiny_folder, **options).parse([text])
    assert np.array_equal(induced.heads, run.heads[0])
    nlp = make_nlp(model=tiny_folder, **options)
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path)):
        matrix = pipeline(run.sentences[0].text)[:]._.impact
        np.testing.assert_allclose(matrix, run.impacts[0].matrix, rtol=1e-4)


def test_a_reused_runner_reads_a_folders_new_weights(tiny_folder, tmp_path):
    folder, runner = shutil.copytree(tiny_folder, tmp_path / "model"), sp.Runner()

    def matrix(runner):
        return sp.Probe.of(runner=runner, model=folder).measure([WORDS])[0].matrix

    before = matrix(runner)
    config = transformers.AutoConfig.from_pretrained(folder)
    transformers.BertForMaskedLM(config).save_pretrained(folder)
    assert np.array_equal(matrix(runner), matrix(sp.Runner(cache=False)))
    assert not np.allclose(matrix(runner), before)


def test_model_overrides_at_load_time_are_honoured(nlp, make_nlp, tiny_folder, shrunk, tmp_path):
    def matrix(pipeline):
        return pipeline("Owls hoot at night.")[:]._.impact

    nlp.to_disk(tmp_path)
    for key, value in [
        ("random_seed", 1),
        ("name", shrunk("FacebookAI/roberta-base")),
    ]:
        override = {"components": {"saliency_parser": {"model": {key: value}}}}
        expected = matrix(make_nlp(model={"name": tiny_folder, key: value}))
        assert np.array_equal(matrix(spacy.load(tmp_path, config=override)), expected), key
        assert not np.allclose(expected, matrix(nlp))


def test_evaluate_and_score_take_docs(run, nlp, tiny_folder):
    docs = list(sp.read_conllu(SAMPLE, nlp.vocab))
    for other in (sp.evaluate(docs, model=tiny_folder), sp.score(SAMPLE, nlp.pipe(docs))):
        assert np.array_equal(other.model.heads, run.model.heads)
        assert np.array_equal(other.gold.head, run.gold.head)


def test_degenerate_trees_are_flagged():
    gold = sentence("a b c d e f g h i j", [*range(2, 11), 0])
    (warning,) = run_of([gold], [[10] * 9 + [0]]).warnings
    assert "90% of words hang under one token" in warning
    assert run_of([gold], [gold.heads]).warnings == []


def test_no_module_shadows_a_public_name():
    for module in iter_modules(sp.__path__):
        import_module(f"spacy_probe.{module.name}")
    modules = [name for name in sp.__all__ if isinstance(getattr(sp, name), types.ModuleType)]
    assert modules == ["registry"]
