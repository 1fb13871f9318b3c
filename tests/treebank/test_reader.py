import gzip
import io
import re
import unicodedata

import pytest
from helpers import RICH, sentence, trees
from hypothesis import given
from hypothesis import strategies as st

from spacy_probe import ProbeError
from spacy_probe.treebank import read_treebank, to_conllu


def read(tmp_path, data, name="a.conllu", **options):
    (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return read_treebank(tmp_path / name, **options)


def test_only_syntactic_words_are_words_and_all_lines_survive(tmp_path):
    first, second = sentences = read(tmp_path, RICH).sentences
    assert first.words == ["Vamos", "a", "el", "río", "y", "ellos", "a", "el", "mar", "."]
    assert first.heads.tolist() == [0, 4, 4, 1, 6, 1, 9, 9, 6, 1]
    assert (second.id, second.words) == ("rich-2", ["10 000", "geese"])
    assert to_conllu(sentences) == RICH


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("bom.conllu", "\ufeff" + RICH),
        ("joined.conllu", "\ufeff" + RICH.replace("\n\n#", "\n\n\ufeff#")),
        ("crlf.conllu", RICH.replace("\n", "\r\n")),
        ("cr.conllu", RICH.replace("\n", "\r")),
        ("extra.conllu", "\n\n" + RICH.replace("\n\n", "\n \n\t\n\n")),
        ("missing.conllu", RICH.replace("\n\n", "\n").rstrip()),
        ("padded.conllu", RICH.replace("\n", " \t\n")),
        ("mac.conllu", unicodedata.normalize("NFD", RICH)),
        ("UPPER.CONLLU.GZ", gzip.compress(RICH.encode())),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_files_as_users_save_them(tmp_path, name, data):
    assert to_conllu(read(tmp_path, data, name).sentences) == RICH


def test_spacing_comes_from_the_text_where_no_row_gives_it(tmp_path):
    bare = RICH.replace("SpaceAfter=No", "_")
    for data in (RICH, bare):
        assert read(tmp_path, data).sentences[0].spaces == [True] * 8 + [False, True]
    assert all(read(tmp_path, bare.replace("= Vamos", "= Van")).sentences[0].spaces)


def test_no_comments_and_no_blank_lines(tmp_path):
    bare = re.sub("(?m)^(#.*)?\n", "", RICH)
    assert [(s.id, len(s.words)) for s in read(tmp_path, bare).sentences] == [("1", 10), ("2", 2)]


def test_folder_and_standard_input(tmp_path, monkeypatch):
    first, second, _ = RICH.split("\n\n")
    (tmp_path / "es_a-ud-dev.conllu").write_text(first)
    (tmp_path / "es_b-ud-dev.CONLL").write_text(second)
    (tmp_path / "README.txt").write_text("not a treebank")
    treebank = read_treebank(tmp_path)
    assert (to_conllu(treebank.sentences), treebank.lang) == (RICH, "es")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(RICH.encode())))
    assert to_conllu(read_treebank("-").sentences) == RICH


def test_conll_x_loses_its_second_gold_tree(tmp_path):
    data = "1\tOwls\t_\tN\tNNS\tpl\t2\tSBJ\t2\tSBJ\n2\thoot\t_\tV\tVBP\t_\t0\tROOT\t0\tROOT\n"
    (only,) = read(tmp_path, data, "a.conll").sentences
    assert only.relations == ["SBJ", "root"]
    assert {(row.deps, row.misc) for row in only.rows} == {("_", "_")}


@pytest.mark.parametrize(
    ("name", "lang"),
    [
        ("zh_pud-r2.9.conllu", "zh"),
        ("EN_EWT-UD-DEV.CONLLU", "en"),
        ("gold.conllu", "xx"),
        ("wo_wtb-ud-dev.conllu", "wo"),
        ("qz_x.conllu", "xx"),
    ],
)
def test_language_comes_from_a_ud_file_name(tmp_path, name, lang):
    assert read(tmp_path, RICH, name).lang == lang


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t4:det\t_", "\t4:det", "line 8: expected 10 tab-separated columns, found 9"),
        ("\t", "    ", "line 5: .* spaces where tabs belong"),
        ("\t6\tcc", "\t11\tcc", "line 10: HEAD 11 is out of range for 10 words"),
        ("\t6\tcc", "\t-1\tcc", "line 10: HEAD -1 is out of range"),
        ("\t6\tcc", "\tsix\tcc", "line 10: HEAD must be a number"),
        ("\t1\tconj", "\t5\tconj", "line 10: the heads form a cycle"),
        ("\t6\tcc", "\t5\tcc", "line 10: the heads form a cycle"),
        ("5\ty\t", "7\ty\t", "line 10: the ID is 7, where word 5 comes next"),
        ("5\ty\t", "x\ty\t", "line 10: "),
        ("5\ty\t", "5\t\t", "line 10: the FORM column is empty"),
        ("7-8\t", "7-18\t", "line 13: the token 7-18 runs past"),
        ("4\trío", "\n4\trío", "line 9: a blank line splits"),
        (RICH, "# only a comment\n", "line 1: there are no sentences"),
    ],
    ids=lambda value: repr(value)[:12],
)
def test_faults_name_the_file_and_the_line(tmp_path, old, new, message):
    with pytest.raises(ProbeError, match=f"a.conllu, {message}"):
        read(tmp_path, RICH.replace(old, new))


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 4), ("utf-16", 1), ("utf-16-le", 1)])
def test_another_encoding(tmp_path, encoding, line):
    with pytest.raises(ProbeError, match=f"line {line}: .*UTF-8"):
        read(tmp_path, RICH.encode(encoding))


def test_missing_and_truncated_files(tmp_path):
    with pytest.raises(ProbeError, match="spacy project assets"):
        read_treebank(tmp_path / "absent.conllu")
    with pytest.raises(ProbeError, match="not a whole gzip file"):
        read(tmp_path, gzip.compress(RICH.encode())[:-20], "a.conllu.gz")


def test_predictions_may_have_cycles(tmp_path):
    data = to_conllu([sentence("a b", [2, 1])])
    assert read(tmp_path, data, allow_cycles=True).sentences[0].heads.tolist() == [2, 1]


def test_no_heads_reads_but_has_no_gold(tmp_path):
    treebank = read(tmp_path, RICH.replace("\t6\tcc", "\t_\t_"))
    with pytest.raises(ProbeError, match="line 10: HEAD is _, so there is no gold"):
        treebank.require_heads()


PLUS = """\
# global.columns = FORM ID PARSEME:MWE DEPREL HEAD
# sent_id = plus-1
#owls\t1\t*\tnsubj\t2
hoot\t2\t1:VID\troot\t0
"""


def test_conllu_plus_is_read_by_its_header(tmp_path):
    assert to_conllu(read(tmp_path, PLUS, "a.conllup").sentences) == (
        "# sent_id = plus-1\n"
        "1\t#owls\t_\t_\t_\t_\t2\tnsubj\t_\t_\n"
        "2\thoot\t_\t_\t_\t_\t0\troot\t_\t_\n\n"
    )
    with pytest.raises(ProbeError, match="line 4: expected the 5 tab-separated columns"):
        read(tmp_path, PLUS.replace("\t1:VID", ""))
    with pytest.raises(ProbeError, match="line 1: global.columns must name ID and FORM"):
        read(tmp_path, PLUS.replace("FORM", "LEMMA"))


def test_masked_words_are_refused_even_in_one_sentence(tmp_path):
    masked = to_conllu([sentence("_ _ .", [2, 0, 2])])
    with pytest.raises(ProbeError, match="line 2: the words are masked"):
        read(tmp_path, masked)
    with pytest.raises(ProbeError, match="line 25: the words are masked"):
        read(tmp_path, RICH + masked.replace("1\t_\t_\t_", "1\t_\t_\tNOUN"))
    assert read(tmp_path, RICH + masked).sentences[2].words == ["_", "_", "."]  # a ruled line
    assert len(read(tmp_path, masked, allow_masked=True).sentences) == 1


FORMS = st.text(st.characters(codec="utf-8", exclude_categories=["Cc", "Zs"]), min_size=1).map(
    lambda form: unicodedata.normalize("NFC", form)
)


@given(st.lists(trees(), min_size=1, max_size=3), st.data())
def test_what_is_written_is_read_back(tmp_path_factory, all_heads, data):
    written = [sentence([data.draw(FORMS) for _ in heads], heads) for heads in all_heads]
    assert (
        read(tmp_path_factory.getbasetemp(), to_conllu(written), allow_masked=True).sentences
        == written
    )


@given(st.integers(0, len(RICH)), st.integers(0, 9), st.text("0123456789-._#\t\n x²", max_size=3))
def test_damage_is_read_or_refused_by_line(tmp_path_factory, at, cut, inserted):
    try:
        treebank = read(tmp_path_factory.getbasetemp(), RICH[:at] + inserted + RICH[at + cut :])
    except ProbeError as error:
        assert re.search(r"a\.conllu, line \d+: ", str(error))
    else:
        assert all(len(s.spaces) == len(s.words) > 0 for s in treebank.sentences)
