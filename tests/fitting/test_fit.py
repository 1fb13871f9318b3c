import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from grammar import sentences, write_treebank
from helpers import SAMPLE, is_tree, sentence
from toys import save_toy

import spacy_probe as sp
from spacy_probe import Probe, ProbeError, Runner
from spacy_probe.compute.jobs import in_process
from spacy_probe.fitting.sample import Sample
from spacy_probe.methods.fitted import Weights
from spacy_probe.treebank import Treebank, to_conllu

UNSEEN = sentences(40, seed=1)


def probe_of(folder):
    return Probe.of("en", Runner(verbose=False), fitted=folder)


def uas(probe):
    parsed = probe.parse([each.written for each in UNSEEN])
    assert all(is_tree(induced.heads) for induced in parsed)
    right = [induced.heads == each.heads for induced, each in zip(parsed, UNSEEN, strict=True)]
    return np.concatenate(right).mean()


def test_the_student_follows_its_own_teacher_on_unseen_sentences(fitted):
    probe, texts = probe_of(fitted), [each.written for each in UNSEEN]
    student, teacher, from_priors, _ = (
        np.concatenate([induced.heads for induced in each.parse(texts)])
        for each in (probe, *probe.controls().values())
    )
    assert (student == teacher).mean() > max(0.75, (from_priors == teacher).mean() + 0.1)


def test_the_ceiling_learns_the_grammar_and_knows_its_sentences(ceiling):
    assert uas(probe_of(ceiling)) > 0.95
    weights, seen = Weights.load(ceiling), sentences(1)[0].words
    assert weights.gold and list(probe_of(ceiling).controls()) == ["same fit on layer 0"]
    retyped = [seen[0].upper(), *seen[1:-2], seen[-2] + seen[-1]]
    assert probe_of(ceiling).has_seen([seen, retyped, UNSEEN[0].words]).tolist() == [
        True,
        True,
        False,
    ]


def test_each_control_is_a_parser_of_its_own(fitted):
    probe = probe_of(fitted)
    controls = probe.controls()
    assert list(controls) == ["teacher", "same fit from no-model trees", "same fit on layer 0"]
    words = [UNSEEN[0].words]
    matrices = {each.measure(words)[0].matrix.tobytes() for each in (probe, *controls.values())}
    assert len(matrices) == 4 and all(uas(control) > 0.2 for control in controls.values())


def test_only_the_words_and_the_seed_matter(quick_fit, text, tmp_path):
    bare = [
        replace(each, rows=tuple(type(row)(row.id, row.form) for row in each.rows), comments=())
        for each in sentences(150)
    ]
    (tmp_path / text.name).write_text(to_conllu(bare))
    (tmp_path / "plain.txt").write_text("\n".join(" ".join(each.words) for each in bare))
    weights = quick_fit(text)
    assert not weights.gold and "seen" not in weights.arrays
    assert quick_fit(tmp_path / text.name).files() == weights.files()
    assert quick_fit(tmp_path / "plain.txt", lang="en").record["data"] == [
        weights.record["data"][0] | {"files": ["plain.txt"]}
    ]
    assert quick_fit(text, seed=1).digest != weights.digest


def test_an_interrupted_fit_resumes_from_the_cache(quick_fit, text, tiny_folder, tmp_path):
    measured = []

    def executor(encoder, jobs):
        for job, result in in_process(encoder, jobs):
            yield job, result
            measured.extend(job.keys)
            if len(measured) == len(job.keys):
                raise KeyboardInterrupt

    options = {"runner": Runner(tmp_path / "cache", verbose=False, executor=executor)}
    options["overrides"] = {"token_budget": 64}
    with pytest.raises(KeyboardInterrupt):
        quick_fit(text, tmp_path / "probe", **options)
    assert 0 < len(measured) < 150 and not (tmp_path / "probe").exists()
    quick_fit(text, tmp_path / "probe", **options)
    assert len(measured) == len(set(measured))
    assert {each.written for each in sentences(150)} <= set(measured)


@pytest.mark.parametrize("kind", ["gpt2", "t5"])
def test_other_kinds_of_model_fit(text, tmp_path, kind):
    sp.fit(text, tmp_path / "probe", model=save_toy(kind, tmp_path / kind), verbose=False)
    probe, texts = probe_of(tmp_path / "probe"), [each.written for each in UNSEEN]
    student, teacher = (
        np.concatenate([parse.heads for parse in each.parse(texts)])
        for each in (probe, probe.controls()["teacher"])
    )
    assert uas(probe) > 0.25 and (student == teacher).mean() > 0.5  # by chance, both would be 0.1


def test_a_borrowed_teacher_is_named_and_may_not_know_gold(
    quick_fit, text, fitted, ceiling, tmp_path
):
    shutil.copytree(fitted, tmp_path / "teacher")
    options = {"model": save_toy("gpt2", tmp_path / "gpt2")}
    weights = quick_fit(text, tmp_path / "probe", teacher=tmp_path / "teacher", **options)
    assert weights.label.startswith("taught by tiny")
    assert weights.digest != quick_fit(text, **options).digest
    assert "teacher" not in probe_of(tmp_path / "probe").controls()
    with pytest.raises(ProbeError, match="fitted to gold trees, so it cannot be a teacher"):
        quick_fit(text, teacher=ceiling, **options)


def test_much_text_is_sampled_down_from_the_largest_language():
    sizes = {"en": 900, "de": 40, "fr": 300}
    treebanks = [Treebank(sentences(n, seed=n), lang, "", lang) for lang, n in sizes.items()]
    english, german, french = Sample.of(treebanks, 2400, seed=0).describe()
    assert german["sentences"] == 40 and abs(english["words"] - french["words"]) < 30
    assert 2380 < english["words"] + german["words"] + french["words"] <= 2400


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_words": 10}, "at least 1,000"),
        ({"glod": True}, "Unknown fit setting 'glod'. Did you mean 'gold'"),
        ({"glod": True, "runner": Runner()}, "Did you mean 'gold'"),
        ({"hidden_layer": 8}, "only for a fit to gold trees"),
        ({"precision": "int8"}, "int8 is for parsing"),
        ({"start": "supervised", "gold": True}, "No supervised weights ship"),
        ({"seed": -1}, "seed must be"),
        ({"layers": [3]}, "layer 3 is out of range"),
        ({"gold": True, "teacher": "a-model"}, "has no teacher"),
        ({"overrides": {"method.layer": 1}}, "not method.layer"),
    ],
)
def test_bad_options_are_refused(quick_fit, text, options, message):
    with pytest.raises(ProbeError, match=message):
        quick_fit(text, **options)


def test_too_little_text_is_refused_before_a_model_loads(quick_fit, text, tmp_path):
    (tmp_path / "same.txt").write_text("The owl saw the mill.\n" * 500)
    for inputs in (SAMPLE, tmp_path / "same.txt", []):
        with pytest.raises(ProbeError, match="Too little text to fit"):
            quick_fit(inputs, model="no/such-model")
    with pytest.raises(ProbeError, match="Too little text in de"):
        quick_fit([text, write_treebank(tmp_path / "de_few.conllu", 5)], model="no/such-model")


def test_text_without_punctuation_or_a_repeated_word_fits_and_bare_marks_do_not(quick_fit):
    def treebank(word):
        lines = [[word(5 * line + at) for at in range(5)] for line in range(220)]
        return Treebank([sentence(words, [0] * 5) for words in lines], "made", "", "xx")

    with torch.inference_mode():
        weights = quick_fit(treebank(str))
    assert all(np.isfinite(values).all() for values in weights.arrays.values())
    with pytest.raises(ProbeError, match="all punctuation"):
        quick_fit(treebank(lambda number: f"{number:b}".replace("0", ".").replace("1", "!")))


def test_a_users_own_files_are_not_overwritten(quick_fit, text, tmp_path):
    (tmp_path / "weights.npz").write_text("mine")
    with pytest.raises(ProbeError, match="does not hold a fitted probe"):
        quick_fit(text, tmp_path)
    assert (tmp_path / "weights.npz").read_text() == "mine"
