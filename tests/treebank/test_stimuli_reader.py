import json
import zipfile

import openpyxl
import pandas as pd
import pytest
from published import write_blimp, write_sap

from spacy_probe import ProbeError
from spacy_probe.treebank.stimuli import Layout, read_pairs, read_stimuli, shipped_sets

CLEAN = 'sentence,target,expected,item\n"Zoë, the vet, left.",Zoë,left,1\nOwls hunt.,2,root,2\n'
READ = [
    (("Zoë", ",", "the", "vet", ",", "left", "."), 1, 6, "1"),
    (("Owls", "hunt", "."), 2, 0, "2"),
]


def read(path, lang="en", words=None, **options):
    table, stimuli = read_stimuli(path, Layout(**options), lang, words)
    rows = zip(stimuli, table.design.items, strict=True)
    return [(one.text.words, one.target, one.expected, item) for one, item in rows]


def design(rows, columns="item condition", **options):
    table = pd.DataFrame(rows, columns=columns.split()).assign(sentence="a b", critical=2)
    return read_stimuli(table, Layout(**options), "en")[0].design


def workbook(tmp_path, *rows, formats=()):
    book = openpyxl.Workbook()
    for row in [["sentence", "target", "expected", "condition", "note"], *rows]:
        book.active.append(row)
    for place, number_format in dict(formats).items():
        book.active[place].number_format = number_format
    book.save(tmp_path / "items.xlsx")
    return tmp_path / "items.xlsx"


def rewritten(path, changes):
    with zipfile.ZipFile(path) as source:
        members = {name: source.read(name).decode() for name in source.namelist()}
    for old, new in changes.items():
        assert any(old in text for text in members.values()), old
        members = {name: text.replace(old, new) for name, text in members.items()}
    with zipfile.ZipFile(path, "w") as target:
        for name, text in members.items():
            target.writestr(name, text)
    return path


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
        ("The root of the tree rots.,rots,ROOT", (6, 0)),
        ("The root of the tree rots.,root,0", (2, 0)),
        ("The root of the tree rots.,tree,root#1", (5, 2)),
        ("The root of the tree rots.,rots,root", "row 3: the expected 'root' is both a word and"),
        ('"We saw 1,000 cats","1,000",cats', (3, 4)),
        ("Agent 007 met us at the old mill,007,met", (2, 3)),
        ("Agent 007 met us at the old mill,7,met", "row 3: the target '7' is both a word and a"),
        ("It costs 2.00 now,2.00,costs", (3, 2)),
        ("It costs more now,2.00,now", "row 3: the target '2.00' is not in the sentence"),
        ("Owls \u200b hunt mice,3,hunt", (3, 2)),
        ('"Stay put,Stay,put\nGo home",Go,home', "row 3: its double quotes are broken"),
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
    table, stimuli = read_stimuli(name, Layout(), "en", steering=name != "pp-attachment")
    assert len({*zip(table.design.items, table.design.conditions, strict=True)}) == 24
    assert len({*table.design.items}) == 12 and all(one.distractor for one in stimuli)
    assert name in shipped_sets() and not table.design.notes


def test_a_quote_that_a_later_row_closes_merges_no_rows_of_a_tsv(tmp_path):
    rows = ['"Stay here\there\tStay', "Owls hunt\tOwls\thunt", 'Go home"\thome\tGo']
    path = written(tmp_path, "\n".join(["sentence\ttarget\texpected", *rows]))
    words = [row[0] for row in read(path)]
    assert words == [('"', "Stay", "here"), ("Owls", "hunt"), ("Go", "home", '"')]


def test_a_cell_may_have_several_lines(tmp_path):
    path = written(tmp_path, 'sentence,target,expected\n"Owls,\nalas, hunt",Owls,hunt\n')
    assert read(path)[0][:3] == (("Owls", ",", "alas", ",", "hunt"), 1, 5)


@pytest.mark.parametrize(
    ("word", "value", "number_format"),
    [
        ("100%", 1, "0%"),
        ("7%", 0.07, "0%"),
        ("2.00", 2, "0.00"),
        ("007", 7, "000"),
        ("1,000", 1000, "#,##0"),
        ("$5", 5, '"$"#,##0_);[Red]\\("$"#,##0\\)'),
        ("€4.00", 4, "[$€-2]#,##0.00"),
        ("TRUE", True, "General"),
    ],
)
def test_a_workbooks_cell_is_what_it_shows(tmp_path, word, value, number_format):
    row = [f"They say {word} will do for us all", value, "do"]
    path = workbook(tmp_path, row, formats={"B2": number_format})
    assert read(path, words="spaces")[0][1:3] == (3, 5)


def test_a_workbooks_format_rounds_nothing_away(tmp_path):
    path = workbook(tmp_path, ["Owls hunt", 1, 2, "a", 0.12345], formats={"E2": "0.00"})
    assert [*read_stimuli(path, Layout(), "en")[0].sheet.rows.values()][0][-1] == "0.12345"


def test_formulas_count_by_their_stored_values(tmp_path):
    path = workbook(tmp_path, ["Owls hunt", 1, 2, '="near"'])
    with pytest.raises(ProbeError, match="row 2: the cell under 'condition' is a formula with no"):
        read(path)
    rewritten(path, {'<c r="D2">': '<c r="D2" t="str">', "<v />": "<v>near</v>"})
    assert read_stimuli(path, Layout(), "en")[0].design.conditions == ["near"]
    with pytest.raises(ProbeError, match="under 'condition' holds the error #N/A"):
        read(workbook(tmp_path, ["Owls hunt", 1, 2, "#N/A"]))
    assert read(workbook(tmp_path, ["Owls hunt", 1, 2, "a", "=1+1"]))[0][1:3] == (1, 2)


def test_a_strict_workbook_with_an_escaped_line_end(tmp_path):
    usual, strict = "http://schemas.openxmlformats.org/", "http://purl.oclc.org/ooxml/"
    changes = {
        f"{usual}spreadsheetml/2006/main": f"{strict}spreadsheetml/main",
        f"{usual}officeDocument/2006/relationships": f"{strict}officeDocument/relationships",
        "<workbook ": '<workbook conformance="strict" ',
        "Owls hunt": "Owls_x000D_\nhunt_x000D_",
    }
    path = rewritten(workbook(tmp_path, ["Owls hunt", "Owls", "hunt"]), changes)
    assert read(path)[0][:3] == (("Owls", "hunt"), 1, 2)


def test_json_lines(tmp_path):
    records = [
        {"sentence": "Zoë, the vet, left.", "target": "Zoë", "expected": 6, "item": 1},
        {"item": 2, "Sentence": "Owls hunt.", "target": 2, "expected": "root", "note": None},
    ]
    path = tmp_path / "items.jsonl"
    path.write_text("\r\n\r\n".join(map(json.dumps, records)), "utf-8-sig")
    assert read(path) == READ
    path.write_text(json.dumps(records[0]) + '\n{"sentence": "Owls')
    with pytest.raises(ProbeError, match="items.jsonl, line 2: it is not JSON"):
        read(path)


def test_a_position_needs_a_way_of_counting_where_they_differ():
    def target(cell, sentence="I don't think, dogs bark.", **options):
        table = pd.DataFrame({"sentence": [sentence], "target": [cell], "expected": ["root"]})
        words, position, *_ = read(table, **options)[0]
        return words[position - 1]

    with pytest.raises(ProbeError, match="number 4 depends on the language.*--words spaces"):
        target(4, lang="xx")
    assert (target(4), target(4, words="spaces"), target(1, lang="xx")) == ("think", "dogs", "I")
    assert (target("think", words="spaces"), target("dogs", lang="xx")) == ("think,", "dogs")
    assert target(3, "Well, dogs bark.", lang="xx") == "dogs"


def test_saps_layout_is_read_by_mapping_its_columns(tmp_path):
    columns = {
        "sentence": ["ambiguous", "unambiguous"],
        "critical": ["disambPositionAmb", "disambPositionUnamb"],
        "target": "critical-1",
        "expected": "critical",
        "distractor": "root",
    }
    path = write_sap(tmp_path / "sap.csv")
    table, stimuli = read_stimuli(path, Layout(columns), "en", "spaces")
    named = {(one.form(one.target), one.form(one.critical), one.distractor) for one in stimuli}
    assert named == {("soup", "boiled", 0), ("plane", "shook", 0), ("hymn", "echoed", 0)}
    assert table.design.factors == ["condition", "version"] and not table.design.notes
    assert table.design.contrasts([("Ambiguous", "unambiguous")]) == [
        ("NPS_UAMB / ambiguous", "NPS_UAMB / unambiguous"),
        ("NPZ_UAMB / ambiguous", "NPZ_UAMB / unambiguous"),
    ]
    assert len(table.design.contrasts()) == 4  # not the two that differ in both factors

    table, _ = read_stimuli(path, Layout(columns, only={"condition": "NPZ_UAMB"}), "en")
    assert len(table.roles) == 6 and "matters in 3 of the rows" in table.design.notes[0]
    with pytest.raises(ProbeError, match="Unknown column 'position'"):
        read(path, columns=columns | {"critical": "position"})
    with pytest.raises(ProbeError, match="Unknown column to map 'critcal'"):
        read(path, columns={"critcal": "item"})
    with pytest.raises(ProbeError, match="Unknown condition 'plain'"):
        table.design.contrasts([("ambiguous", "plain")])


def test_letter_case_makes_no_new_condition_unless_it_is_all_that_differs():
    slip = design([(1, "Comma"), (1, "none"), (2, "comma"), (2, "none")])
    assert slip.conditions == ["Comma", "none"] * 2 and "count as one" in slip.notes[0]
    meant = design([(1, "A"), (1, "a"), (2, "A"), (2, "a")])
    assert meant.conditions == ["A", "a"] * 2 and "count as different" in meant.notes[0]
    assert design([("x1", "a"), ("X1", "b")]).items == ["x1", "x1"]


def test_pairs_from_a_folder_of_blimps_files(tmp_path):
    table, pairs = read_pairs(write_blimp(tmp_path / "blimp"), Layout())
    assert pairs[0][1:] == ("The cook isn't late.", "The cook aren't late.")
    assert table.design.conditions == ["number"] * 3 + ["order"] * 3
    assert [*read_pairs(tmp_path / "blimp", Layout(by="field"))[0].design.levels] == ["syntax"]
    with pytest.raises(ProbeError, match="row 2: there is nothing under 'bad'"):
        read_pairs(written(tmp_path, "good,bad\nOwls hunt.,\n"), Layout())


def test_only_a_whole_header_is_taken_for_a_repeated_one(tmp_path):
    rows = ["good,bad,first,second", "Owls hunt.,Owls hunts.,good,bad"]
    assert len(read_pairs(written(tmp_path, "\n".join(rows * 2)), Layout())[1]) == 2
