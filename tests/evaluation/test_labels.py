"""LAS and UPOS, and the supervision of trees that come from a file."""

import io
import random
from dataclasses import replace

import pandas as pd
import pytest
from helpers import SAMPLE
from udtools import udeval

import spacy_probe as sp
from spacy_probe.common.parse import Parse
from spacy_probe.evaluation.summary import terminal_summary
from spacy_probe.treebank import read_treebank, to_conllu

GOLD = read_treebank(SAMPLE).sentences


def edited(path, edit, *comments):
    def one(sentence):
        rows = tuple(edit(row, sentence) if row.is_word else row for row in sentence.rows)
        return replace(sentence, rows=rows, comments=(*sentence.comments, *comments))

    path.write_text(to_conllu(map(one, GOLD)))
    return path


def noisy(path, seed):
    """Some words climb to the root word, and some get another relation, subtype or word class."""
    chance = random.Random(seed)

    def edit(row, sentence):
        if row.head != "0" and chance.random() < 0.2:
            row = row._replace(head=str(sentence.root + 1))
        subtyped = row.deprel.partition(":")[0] + ":new"
        relation = (
            chance.choice([row.deprel] * 3 + [subtyped, "obj"]) if row.head != "0" else "root"
        )
        return row._replace(deprel=relation, upos=chance.choice([row.upos] * 4 + ["NOUN"]))

    return edited(path, edit)


def bare(row, sentence):
    return row._replace(deprel="root" if row.head == "0" else "dep")


@pytest.mark.parametrize("seed", range(3))
def test_las_and_upos_equal_the_official_evaluators(seed, tmp_path):
    file = noisy(tmp_path / "parsed.conllu", seed)
    official = udeval.evaluate(*(udeval.load_conllu_file(str(one)) for one in (SAMPLE, file)))
    ours = sp.scores(sp.score(SAMPLE, file))
    expected = [official[metric].f1 for metric in ("UAS", "LAS", "UPOS")]
    assert ours.loc[0, ["uas", "las", "upos"]].tolist() == pytest.approx(expected)
    assert 0.5 < expected[1] < expected[0] < 1
    assert ours.query("kind != 'model'")[["las", "upos"]].isna().all(axis=None)


def test_labels_reach_the_terminal_the_folder_and_compare(cli, tmp_path):
    first, second = (sp.score(SAMPLE, noisy(tmp_path / f"{n}.conllu", n)) for n in (0, 1))
    controls = {"labelled": second.parses, "bare": [*map(Parse, second.heads)]}
    run = replace(first, controls=controls)
    tables = sp.save_run(run, tmp_path / "a")
    pd.testing.assert_frame_equal(sp.scores(sp.load_run(tmp_path / "a")), tables["scores"])
    las = tables["scores"]["las"]
    assert las[1] == sp.scores(second).loc[0, "las"] and pd.isna(las[2])
    assert set(tables["significance"].query("metric == 'las'")["against"]) == {"labelled"}
    assert f" and {100 * las[0]:.1f} LAS." in terminal_summary(run, tables).splitlines()[0]
    by_relation = tables["by_relation"].query("system == 'model' and punctuation == 'with'")
    assert (by_relation["las"] * by_relation["words"]).sum() / len(run.gold.id) == pytest.approx(
        las[0]
    )
    again = sp.score(SAMPLE, tmp_path / "a/predictions.conllu")
    assert sp.scores(again).loc[0, "las"] == las[0]
    printed = cli("compare", tmp_path / "a", tmp_path / "a", "--format", "csv").stdout
    assert {"las", "upos"} < set(pd.read_csv(io.StringIO(printed))["metric"])
    assert sp.compare(first, second).query("metric == 'las'")["difference"].iloc[0] == (
        pytest.approx(las[0] - las[1])
    )


def test_labels_that_were_not_predicted_or_are_not_in_gold_get_no_score(saved, tmp_path):
    unlabelled = edited(tmp_path / "bare.conllu", bare)
    for gold, predicted in ((SAMPLE, saved / "predictions.conllu"), (SAMPLE, unlabelled)):
        assert not {"las", "upos"} & {*sp.scores(sp.score(gold, predicted))}
    assert {"las", "upos"} & {*sp.scores(sp.score(unlabelled, SAMPLE))} == {"upos"}


def test_a_file_keeps_its_supervision_and_a_strangers_is_not_unsupervised(run, saved, tmp_path):
    assert sp.score(SAMPLE, saved / "predictions.conllu").supervision == run.supervision
    stranger = sp.score(SAMPLE, SAMPLE)
    assert stranger.supervision.level == "fitted" and stranger.label == SAMPLE.name
    released = "# spacy_probe_reads_gold = the decoder was given the gold root"
    marked = sp.score(SAMPLE, edited(tmp_path / "old.conllu", bare, released))
    assert marked.supervision.level == "oracle" and marked.given_root
