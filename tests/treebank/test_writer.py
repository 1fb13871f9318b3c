from dataclasses import replace

import numpy as np
import pytest
from helpers import RICH
from hypothesis import given, settings
from hypothesis import strategies as st
from udtools import Validator

from spacy_probe.common.parse import Parse
from spacy_probe.common.supervision import Supervision
from spacy_probe.treebank import read_treebank, to_conllu, with_parse
from spacy_probe.treebank.text import text_sentences
from spacy_probe.treebank.writer import is_finished, stated_parse, stated_supervision

TUNED = Supervision("tuned", "Three settings = tuned.")
GOLD = RICH.replace("|Odd", "")


def chained(sentence, **options):
    return with_parse(sentence, Parse(np.arange(len(sentence.words))), TUNED, **options)


def read(folder, text):
    (folder / "a.conllu").write_text(text, "utf-8")
    return read_treebank(folder / "a.conllu").sentences


def is_valid(folder, sentences):
    (folder / "out.conllu").write_text(to_conllu(sentences), "utf-8")
    validator = Validator(lang="ud", level=2, output=None)
    return validator.validate_files([str(folder / "out.conllu")]).passed()


@pytest.mark.parametrize("has_comments", [True, False])
def test_parsed_conllu_passes_level_2_of_the_ud_validator(tmp_path, has_comments):
    lines = [line for line in GOLD.split("\n") if has_comments or not line.startswith("#")]
    sentences = read(tmp_path, "\n".join(lines))
    assert sentences[0].has_empty_nodes
    assert is_valid(tmp_path, [chained(s, confidence=np.ones(len(s.words))) for s in sentences])


PARTS = [
    *'\n  ."(#=_|好。\t\u200b\u00a0\u2028\x1c\x85',
    "Owl",
    "don't",
    "e\u0301",
    "\u0301",
    "1 000",
]


TEXTS = st.lists(st.lists(st.sampled_from(PARTS)).map("".join), min_size=10, max_size=10)


@settings(max_examples=8)  # the validator is slow to start
@given(TEXTS, st.sampled_from(["auto", "spaces"]))
def test_parsed_text_passes_too(tmp_path_factory, texts, words):
    sentences = text_sentences("\n\n".join([*texts, "Owls."]), "en", words=words)
    assert is_valid(tmp_path_factory.getbasetemp(), map(chained, sentences))


def test_output_says_what_was_predicted_and_under_what_supervision(tmp_path):
    gold = read(tmp_path, GOLD)[1]
    labels = Parse(np.array([0, 1]), None, ["root", "flat"], ["NOUN", "NOUN"])
    bare, labelled = read(tmp_path, to_conllu([chained(gold), with_parse(gold, labels, TUNED)]))
    assert [row.upos for row in bare.rows] == ["NUM", "NOUN"]  # the input's, so not predicted
    assert (stated_parse(bare).relations, stated_parse(bare).upos) == (None, None)
    assert stated_parse(labelled).relations == labels.relations
    assert stated_parse(labelled).upos == labels.upos
    assert (stated_supervision(bare), stated_supervision(gold)) == (TUNED, None)
    mark = "# spacy_probe_reads_gold = the decoder was given the gold root"
    assert stated_supervision(replace(gold, comments=(mark,))).level == "oracle"


@pytest.mark.parametrize(
    ("change", "finished"),
    [({"head": "0"}, True), ({"deprel": "obj"}, True), ({"upos": "X"}, True)]
    + [({}, False), ({"lemma": "gosling"}, False), ({"head": "_"}, False)],
)
def test_our_output_is_finished_once_it_is_corrected(tmp_path, change, finished):
    gold = read(tmp_path, GOLD)[1]
    ours = chained(gold)
    edited = replace(ours, rows=(ours.rows[0], ours.rows[1]._replace(**change)))
    assert is_finished(gold) and is_finished(read(tmp_path, to_conllu([edited]))[0]) == finished


def test_parsing_again_leaves_nothing_of_the_earlier_parse(tmp_path):
    gold = read(tmp_path, GOLD)[0]
    assert chained(chained(gold, seen=True, confidence=np.ones(10))) == chained(gold)
