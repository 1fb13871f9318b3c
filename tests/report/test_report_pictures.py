"""Trees and heat maps in the report."""

import re
from xml.etree import ElementTree

import numpy as np
from playwright.sync_api import expect

from spacy_probe.drawing.heatmap import SHADES
from spacy_probe.drawing.tree import tree_scene
from spacy_probe.drawing.view import run_view

SVG = "{http://www.w3.org/2000/svg}"
SERIALISED = "(svg) => new XMLSerializer().serializeToString(svg)"
SMALLEST_TEXT = """(svg) => Math.min(...[...svg.querySelectorAll("text")].map((text) =>
    text.getAttribute("font-size") * svg.getScreenCTM().a))"""


def test_pointing_names_the_words(visit, reports):
    page = visit(reports[0], "view=sentences")
    page.locator("#trees .word", has_text="ferry").hover()
    expect(page.locator("#trees .readout")).to_contain_text(re.compile("ferry.* nsubj of .*leaves"))
    page.locator("#maps .cells").click(position={"x": 70, "y": 20})  # first row, third column
    expect(page.locator("#maps .readout")).to_contain_text(re.compile("of .*leaves.* on .*The"))


def test_pictures_are_whole_and_legible_or_enlarged(visit, reports, runs, width, sticking_out, go):
    page = visit(reports[0], "view=sentences", width)
    for key in ("long", "longest", "arabic", "sample-34"):
        go(f"sentence={key}")
        words = runs[0].sentences[runs[0].index(key)].words
        for kind in ("#trees", "#maps"):
            expect(page.locator(f"{kind} .word")).to_have_text(words)
            assert page.locator(f"{kind} svg").evaluate(SMALLEST_TEXT) >= 9
        assert sticking_out(page) == []

    go("sentence=long")
    page.click("#enlarged")
    for key in ("longest", "arabic"):
        page.locator("#trees .canvas").evaluate("(box) => box.scrollLeft = 500")
        page.click("#next")
        expect(page.locator("#title")).to_have_text(key)
        first, box = (
            page.locator(f"#trees {p}").first.bounding_box() for p in (".word", ".canvas")
        )
        assert box["x"] <= first["x"] <= box["x"] + box["width"] - first["width"]
        assert page.locator("#trees svg").evaluate(SMALLEST_TEXT) > 12
    expect(page.locator("#maps .word").first).to_have_text("طَارَ")
    columns = page.locator("#maps .column").evaluate_all(
        "(all) => all.map((t) => +t.getAttribute('x'))"
    )
    assert columns == sorted(columns, reverse=True) and len(columns) == 28


def test_a_marked_arc_and_its_row_are_on_one_screen(visit, reports, go):
    page = visit(reports[0], "view=sentences&dep=nmod&errors=1&order=long")
    expect_marks_in_view(page)
    page.click("#next")
    expect(page.locator("#title")).to_have_text("long")
    expect_marks_in_view(page)
    for state in ("dep=punct&errors=1", "dep=vocative&order=long"):  # the last word of 60
        go(state)
        expect_marks_in_view(page)


def expect_marks_in_view(page):
    expect(page.locator("#maps .word")).to_have_count(page.locator("#trees .word").count())
    word = page.locator("#trees .marked").first.get_attribute("data-word")
    for part in page.locator(f'#trees [data-word="{word}"]').all():
        expect(part).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#maps .marked .band").first).to_be_in_viewport(ratio=0.99)
    assert page.locator("#maps .marked").first.get_attribute("data-word") == word
    expect(page.locator("#next")).to_be_in_viewport()


def downloaded(page, kind, form="as SVG"):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Download {kind} {form}").click()
    return download.value.suggested_filename, ElementTree.parse(download.value.path()).getroot()


def small_print(root):
    return " ".join(text.text for text in root.findall(f"{SVG}text"))


def word_marks(root):
    """Each word's paths and texts, with their numbers as numbers."""

    def mark(node):
        place = node.get("d") or f"{node.get('x')} {node.get('y')}"
        look = (node.get(name) for name in ("fill", "stroke", "stroke-dasharray"))
        return [*map(float, re.findall(r"-?[\d.]+", place))], node.text, *look

    return [(group.get("data-word"), [*map(mark, group)]) for group in root.iter(f"{SVG}g")]


def test_a_downloaded_tree_is_the_one_that_render_draws(visit, reports, runs, go):
    page = visit(reports[1], "view=sentences")
    for number, key in [(1, "sample-34"), (1, "arabic-short"), (3, "sample-34")]:
        run = runs[number - 1]
        go(f"run={number}&sentence={key}&size=large")
        name, tree = downloaded(page, "tree")
        drawn = ElementTree.fromstring(tree_scene(run_view(run, run.index(key))).svg())
        assert (
            name == f"{key}-tree-{number}-{run.name}{'-fitted-to-gold-trees' * (number == 3)}.svg"
        )
        assert f"above: gold; below: {run.name}" in small_print(tree)
        assert run.supervision.text in small_print(tree)
        if number == 3:  # the words of every run are spaced for this one's labels
            assert word_marks(tree) == word_marks(drawn)


def test_a_download_is_what_is_on_screen_or_fits_a_column(visit, reports):
    page = visit(reports[0], "view=sentences&sentence=long&q=long7")
    shown = ElementTree.fromstring(page.locator("#trees svg").evaluate(SERIALISED))
    tree, narrow = downloaded(page, "tree")[1], downloaded(page, "tree", "for one column")[1]
    assert word_marks(tree) == word_marks(shown) and tree.get("width") == shown.get("width")
    assert int(narrow.get("width")) <= 400 < int(tree.get("width")) < 1100
    for root in (tree, narrow):
        assert [text.text for text in root.iter(f"{SVG}text") if text.get("stroke")] == ["long7"]

    visit(reports[0], "view=sentences&dep=nsubj")
    for kind in ("tree", "heatmap"):
        root = downloaded(page, kind)[1]
        bold = root.findall(f".//{SVG}g/{SVG}text[@font-weight='700'][@class='word']")
        assert [text.text for text in bold] == ["ferry"]
        assert "In bold: each word whose gold relation is nsubj." in small_print(root)


def test_a_downloaded_heat_map_has_the_matrix(visit, reports, runs):
    page = visit(reports[1], "view=sentences&run=2&sentence=filler-165")
    cells = {
        (float(y), float(x)): path.get("stroke")
        for path in downloaded(page, "heatmap")[1].find(f"{SVG}g")
        for x, y in re.findall(r"M([\d.]+),([\d.]+)", path.get("d"))
    }
    colours = np.array([cells[place] for place in sorted(cells)]).reshape(3, 3)
    matrix = runs[1].impacts[runs[1].index("filler-165")].matrix
    for i, j in zip(*np.nonzero(1 - np.eye(3)), strict=True):
        assert colours[i, j] == SHADES[round(15 * matrix[i, j] / np.delete(matrix[i], i).max())]
