"""Trees and heat maps in the report."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from spacy_probe.drawing.heatmap import SHADES
from spacy_probe.drawing.tree import tree_scene
from spacy_probe.drawing.view import run_view

SVG = "{http://www.w3.org/2000/svg}"
SMALLEST_TEXT = """(svg) => Math.min(...[...svg.querySelectorAll("text")].map((text) =>
    text.getAttribute("font-size") * svg.getScreenCTM().a))"""


def go(page, state):
    page.evaluate(
        """(state) => new Promise((done) => {
            addEventListener("hashchange", () => setTimeout(done), {once: true});
            location.hash = `view=sentences&${state}`; })""",
        state,
    )


def test_pointing_names_the_words(visit, reports):
    page = visit(reports[0], "view=sentences")
    page.locator("#trees .word", has_text="ferry").hover()
    expect(page.locator("#trees .readout")).to_contain_text(re.compile("ferry.* nsubj of .*leaves"))
    page.locator("#maps .cells").click(position={"x": 70, "y": 20})  # first row, third column
    expect(page.locator("#maps .readout")).to_contain_text(re.compile("of .*leaves.* on .*The"))


def test_pictures_are_whole_and_legible_or_enlarged(visit, reports, runs, width, sticking_out):
    page = visit(reports[0], "view=sentences", width)
    for key in ("long", "longest", "arabic", "sample-34"):
        go(page, f"sentence={key}")
        words = runs[0].sentences[runs[0].index(key)].words
        for kind in ("#trees", "#maps"):
            expect(page.locator(f"{kind} .word")).to_have_text(words)
            assert page.locator(f"{kind} svg").evaluate(SMALLEST_TEXT) >= 9
        assert sticking_out(page) == []

    go(page, "sentence=long")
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


def downloaded(page, kind):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Download {kind} as SVG").click()
    return download.value.suggested_filename, ElementTree.parse(download.value.path()).getroot()


def word_marks(root):
    """Each word's paths and texts, with their numbers as numbers."""

    def mark(node):
        place = node.get("d") or f"{node.get('x')} {node.get('y')}"
        look = (node.get(name) for name in ("fill", "stroke", "stroke-dasharray"))
        return [*map(float, re.findall(r"-?[\d.]+", place))], node.text, *look

    return [(group.get("data-word"), [*map(mark, group)]) for group in root.iter(f"{SVG}g")]


@pytest.mark.parametrize("key", ["sample-34", "arabic"])
def test_a_downloaded_tree_is_the_one_that_render_draws(visit, reports, runs, key):
    name, tree = downloaded(visit(reports[0], f"view=sentences&sentence={key}", 390), "tree")
    expected = tree_scene(run_view(runs[0], runs[0].index(key))).svg()
    assert word_marks(tree) == word_marks(ElementTree.fromstring(expected))
    assert name == f"{key}-tree.svg" and "above: gold; below: first" in tree.itertext()


def test_a_downloaded_heat_map_has_the_matrix(visit, reports, runs):
    page = visit(reports[1], "view=sentences&run=2&sentence=filler-168")
    cells = {
        (float(y), float(x)): path.get("stroke")
        for path in downloaded(page, "heatmap")[1].find(f"{SVG}g")
        for x, y in re.findall(r"M([\d.]+),([\d.]+)", path.get("d"))
    }
    colours = np.array([cells[place] for place in sorted(cells)]).reshape(3, 3)
    matrix = runs[1].impacts[runs[1].index("filler-168")].matrix
    for i, j in zip(*np.nonzero(1 - np.eye(3)), strict=True):
        assert colours[i, j] == SHADES[round(15 * matrix[i, j] / np.delete(matrix[i], i).max())]
