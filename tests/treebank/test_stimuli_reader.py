import openpyxl
import pandas as pd
import pytest

from spacy_probe import ProbeError
from spacy_probe.treebank.stimuli import read_stimuli, shipped_sets, stimuli_sheet

CLEAN = 'sentence,target,expected,item\n"Zoë, the vet, left.",Zoë,left,1\nOwls hunt.,2,root,2\n'
READ = [
    (("Zoë", ",", "the", "vet", ",", "left", "."), 1, 6, "1"),
    (("Owls", "hunt", "."), 2, 0, "2"),
]


def read(path, **options):
    stimuli = read_stimuli(stimuli_sheet(path, **options), "en")
    return [(one.text.words, one.target, one.expected, one.item) for one in stimuli]


def written(tmp_path, text, encoding="utf-8"):
    (tmp_path / "items.csv").write_bytes(text.encode(encoding))
    return tmp_path / "items.csv"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n").replace("ë", "e\u0308"),
        "Study 1, pilot\n\n" + CLEAN.replace("\nOwls", "\n,,,\nOwls").replace(",2", ",2.0"),
        "sep=;\nITEM; Sentence ;Target;Expected;\n"
        "1;Zoë, the vet, left.;zoë;#6;\n2;Owls hunt.;2;0;\n",
        "sentence\ttarget\texpected\titem\n"
        "Zoë, the\xa0vet, left.\t1\t6\t1\nOwls  hunt.\thunt\t0\t2",
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert read(written(tmp_path, text)) == READ


def test_another_encoding_is_named_not_guessed(tmp_path):
    with pytest.raises(ProbeError, match="line 2: this is not utf-8 text.*--encoding"):
        read(written(tmp_path, CLEAN, "cp1252"))
    assert read(written(tmp_path, CLEAN, "utf-16"), encoding="utf-16") == READ


def test_quotes_in_a_typed_tsv_are_text(tmp_path):
    path = written(tmp_path, 'sentence\ttarget\texpected\n"Stay," she said.\tshe\tsaid\n')
    assert read(path)[0][:3] == (('"', "Stay", ",", '"', "she", "said", "."), 5, 6)


def test_workbooks_and_data_frames(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the design"])
    sheet = book.create_sheet("Items")
    rows = [["Zoë, the vet, left.", "Zoë", 6.0, 1], ["Owls hunt.", 2, 0, 2]]
    for row in [["Pilot"], [], ["Sentence", "Target", "Expected", "Item"], *rows]:
        sheet.append(row)
    book.save(tmp_path / "items.xlsx")
    assert read(tmp_path / "items.xlsx") == READ
    assert read(pd.DataFrame(rows, columns=["Sentence", "target", "expected", "item"])) == READ
    book.copy_worksheet(sheet).merge_cells("D4:D5")
    book.save(tmp_path / "items.xlsx")
    with pytest.raises(ProbeError, match="Items, Items Copy. Choose with --sheet"):
        read(tmp_path / "items.xlsx")
    assert [row[3] for row in read(tmp_path / "items.xlsx", sheet="Items Copy")] == ["1", "1"]


@pytest.mark.parametrize(
    ("row", "outcome"),
    [
        ("The cat saw the dog,the#2,dog", (4, 5)),
        ("The cat saw the dog,The,cat", (1, 2)),
        ("I don’t know,n't,KNOW", (3, 4)),
        ("In 1990 we met,1990,met", (2, 4)),
        ("We saw 2 cats,#2,2#1", (2, 3)),
        ("We saw 2 cats,2,cats", "row 3: the target '2' is both a word and a position"),
        ("a cat saw a dog,a,dog", "row 3: the target 'a' is ambiguous: it is word 1 and 4"),
        ("Owls hunt,Owls,hunts", "row 3: the expected 'hunts' is not in .*: 1 Owls, 2 hunt"),
        ("Owls hunt,Owls,3", "row 3: the expected '3' is not in"),
        ("Owls hunt,0,hunt", "row 3: the target must be a word"),
        ("Owls hunt,2,hunt", "row 3: target, expected must be different"),
        ("Owls hunt,,hunt", "row 3: there is nothing under 'target'"),
        ("Owls, alas, hunt,Owls,hunt", "row 3: it has 5 cells under 3 columns"),
        ('"Owls hunt,Owls,hunt', "row 3: its double quotes are broken"),
    ],
)
def test_naming_words(tmp_path, row, outcome):
    path = written(tmp_path, f"sentence,target,expected\n\n{row}\n")
    if isinstance(outcome, str):
        with pytest.raises(ProbeError, match=outcome):
            read(path)
    else:
        assert read(path)[0][1:3] == outcome


def test_a_missing_column_is_named(tmp_path):
    with pytest.raises(ProbeError, match="no column 'expected'.*row 1 has: sentence, target, head"):
        read(written(tmp_path, "sentence;target;head\nOwls hunt;1;2\n"))


@pytest.mark.parametrize("name", ["agreement", "garden-paths", "pp-attachment"])
def test_each_shipped_set_pairs_twelve_items(name):
    stimuli = read_stimuli(stimuli_sheet(name), "en")
    assert len({(one.item, one.condition) for one in stimuli}) == 24 and name in shipped_sets()
    assert len({one.item for one in stimuli}) == 12 and all(one.distractor for one in stimuli)
