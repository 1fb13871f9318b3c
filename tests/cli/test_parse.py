"""`parse` as a stream, and its part in correcting a treebank."""

import gzip
import weakref
from dataclasses import replace

import pytest
from helpers import SAMPLE

from spacy_probe import Probe, Runner
from spacy_probe.studies.parsing import parse_stream
from spacy_probe.treebank import read_treebank, to_conllu
from spacy_probe.treebank.inputs import Input


@pytest.fixture
def parse(cli, tiny_folder):
    def run(*arguments, **options):
        return cli("parse", *arguments, "--model", tiny_folder, "--method", "attention", **options)

    return run


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr("spacy_probe.studies.parsing._CHUNK", 100)


def test_chunks_change_nothing(parse, tmp_path, request):
    whole = parse(SAMPLE).stdout
    request.getfixturevalue("small_chunks")
    parse("-", "--lang", "en", "-o", tmp_path / "a.conllu.gz", stdin=SAMPLE.read_text())
    assert gzip.decompress((tmp_path / "a.conllu.gz").read_bytes()).decode() == whole


def test_only_a_chunk_is_held_at_a_time(tiny_folder, small_chunks):
    read = []

    def watched():
        for sentence in Input(SAMPLE).sentences():
            read.append(weakref.ref(sentence))
            yield sentence

    probe = Probe.of("en", Runner(False, verbose=False), model=tiny_folder, method="attention")
    done = 0
    for chunk in parse_stream(probe, watched()):
        done += len(chunk)
        assert len(read) == done and sum(one() is not None for one in read) <= len(chunk) < 20
    assert done == 40


def test_a_late_fault_leaves_the_old_output_whole(parse, cli, tmp_path, small_chunks):
    broken, output = SAMPLE.read_text() + "1\tlate\n", tmp_path / "out.conllu"
    output.write_text("old")
    assert "line 446" in parse("-", "-o", output, stdin=broken, code=1).stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    (tmp_path / "in.conllu").write_text(broken)  # a file is checked before any model loads
    assert "line 446" in cli("parse", tmp_path / "in.conllu", "--model", "absent", code=1).stderr


def test_keep_passes_on_what_a_person_made_or_corrected(parse, tmp_path):
    parse(SAMPLE, "--limit", 5, "--confidence", "--decoder", "mst", "-o", tmp_path / "first.conllu")
    ours = read_treebank(tmp_path / "first.conllu").sentences
    gold = read_treebank(SAMPLE).sentences
    corrected = ours[1].with_tree(gold[1].heads, gold[1].relations)
    checked = replace(ours[2], comments=tuple(c for c in ours[2].comments if "unchecked" not in c))
    bare = gold[4].with_tree(["_"] * len(gold[4].words), ["_"] * len(gold[4].words))
    (tmp_path / "mixed.conllu").write_text(to_conllu([gold[0], corrected, checked, ours[3], bare]))
    result = parse(tmp_path / "mixed.conllu", "--keep", "--lang", "en")
    afresh = parse(SAMPLE, "--limit", 5).stdout.split("\n\n", 3)[3]
    assert result.stdout == to_conllu([gold[0], corrected, checked]) + afresh
    assert "Kept 3 finished sentences, and parsed 2" in result.stderr


def test_text_that_the_model_cannot_read_gives_no_output(parse):
    result = parse("-", stdin="ᎣᏏᏲ ᏙᎯᏧ ᎠᏍᎦᏯ", code=1)
    assert result.stdout == "" and "unknown" in result.stderr


def test_words_between_spaces(parse):
    lines = parse("-", "--words", "spaces", stdin="Owls don't, though.").stdout.splitlines()
    forms = [line.split("\t")[1] for line in lines if line[:1].isdigit()]
    assert forms == ["Owls", "don't,", "though."]
