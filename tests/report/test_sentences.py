"""Finding sentences, stepping through them, and their pictures."""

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
SHOWN = """() => [...["run", "q", "dep", "order"].map((id) => document.getElementById(id).value),
    document.getElementById("errors").checked,
    ...["title", "count", "rows", "trees"].map((id) => document.getElementById(id).textContent)]"""


def keys(page):
    return page.locator("#rows .key").all_inner_texts()


def go(page, state):
    page.evaluate(
        """(state) => new Promise((done) => {
            addEventListener("hashchange", () => setTimeout(done), {once: true});
            location.hash = `view=sentences&${state}`; })""",
        state,
    )


def test_the_address_holds_the_whole_state(visit, reports, width):
    page = visit(reports[1], "view=sentences", width)
    states = [page.evaluate(SHOWN)]
    for act in (
        lambda: page.select_option("#run", "2"),
        lambda: page.locator("#q").press_sequentially("the"),
        lambda: page.select_option("#dep", "det"),
        lambda: page.check("#errors"),
        lambda: page.select_option("#order", "long"),
        lambda: page.click("#next"),
    ):
        act()
        states.append(page.evaluate(SHOWN))
        assert states[-1] != states[-2]

    def shows(state):
        page.wait_for_function(
            f"(state) => JSON.stringify(({SHOWN})()) === JSON.stringify(state)", arg=state
        )

    page.reload()
    shows(states[-1])
    page.goto("about:blank")
    for state in reversed(states):
        page.go_back()
        shows(state)


def test_a_stale_address_still_opens(visit, reports):
    page = visit(reports[0], "view=sentences&run=9&against=1&differ=1&order=gain&sentence=gone")
    expect(page.locator("#count")).to_have_text("All 216 sentences.")
    expect(page.locator("#title")).to_have_text("sample-01")
    go(page, "sentence=filler-169")
    expect(page.locator("#rows [aria-current]")).to_be_in_viewport()
    page.click("#earlier")
    assert keys(page)[0] == "filler-19" and keys(page)[-1] == "filler-169"


def test_search_finds_whole_words_and_marks_them(visit, reports):
    page = visit(reports[0], "view=sentences")
    for query, found, marked in [
        ("CAFE", ["accents"], ["café"]),
        ("zoe's cafe", ["accents"], ["Zoë", "’s", "café"]),
        ("caf", [], []),
        ("longest5*", ["longest"], ["longest5", *(f"longest5{i}" for i in range(10))]),
        ("طار", ["arabic"], ["طَارَ"]),
        ("al rio", ["rich-1"], ["al", "río"]),
        ("a el mar.", ["rich-1"], ["al", "mar", "."]),
        ("10 000", ["rich-2"], ["10 000"]),
        ("filler-3", ["filler-3"], []),
        ("(", [], []),
    ]:
        page.fill("#q", query)
        assert keys(page) == found, query
        assert page.locator("#rows mark").all_inner_texts() == marked
        expect(page.locator("#sentence")).to_be_visible(visible=bool(found))
    page.fill("#q", "into")
    assert "accents" not in keys(page)
    page.fill("#q", "ferry leaves")
    assert page.locator("#trees .hit .word").all_text_contents() == ["ferry", "leaves"]


def test_orders_and_filters(visit, reports, runs):
    run, page = runs[0], visit(reports[0], "view=sentences")
    right = {s.id: heads == s.heads for s, heads in zip(run.sentences, run.heads, strict=True)}
    for order, rank in {
        "short": len,
        "long": lambda hits: -len(hits),
        "worst": np.mean,
        "best": lambda hits: -hits.mean(),
    }.items():
        page.select_option("#order", order)
        assert keys(page) == sorted(right, key=lambda key: rank(right[key]))[:100]
    page.select_option("#order", "")
    page.select_option("#dep", "det")
    dets = {s.id: np.array(s.relations) == "det" for s in run.sentences}
    assert keys(page) == [key for key in dets if dets[key].any()]
    page.check("#errors")
    wrong = {key: int((dets[key] & ~right[key]).sum()) for key in dets}
    assert keys(page) == [key for key in wrong if wrong[key]]
    expect(page.locator("#count")).to_contain_text(
        f"whose gold relation is det and that got a wrong head ({sum(wrong.values())} such words"
    )


def test_by_keyboard(visit, reports):
    page = visit(reports[0], "view=relations")
    link = page.get_by_role("link", name="det", exact=True)
    link.press("Enter")
    expect(page.locator("#sentences")).to_be_visible()
    page.keyboard.press("Tab")
    expect(page.locator("#q")).to_be_focused()
    for _ in range(5):
        page.keyboard.press("Tab")
    listed = keys(page)
    for key, position in [("Down", 1), ("Right", 2), ("Up", 1), ("Left", 0), ("Left", 0)]:
        page.keyboard.press(f"Arrow{key}")
        expect(page.locator("#title")).to_have_text(listed[position])
        expect(page.locator("#rows [aria-current]")).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator("#next")).to_be_focused()
    page.go_back()
    page.go_back()
    expect(link).to_be_focused()


def test_pointing_names_the_words(visit, reports):
    page = visit(reports[0], "view=sentences")
    page.locator("#trees .word", has_text="ferry").hover()
    expect(page.locator("#trees .readout")).to_contain_text(re.compile("ferry.* nsubj of .*leaves"))
    page.locator("#maps .cells").click(position={"x": 70, "y": 20})  # first row, third column
    expect(page.locator("#maps .readout")).to_contain_text(re.compile("of .*leaves.* on .*The"))


def test_a_phone_lists_several_sentences(visit, reports):
    page = visit(reports[0], "view=sentences&order=long", 390)
    expect(page.locator("#rows a").nth(3)).to_be_in_viewport(ratio=1)
    page.locator("#rows a").nth(1).click()
    expect(page.locator("#title")).to_have_text("arabic")
    expect(page.locator("#trees .word").first).to_be_in_viewport()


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
