"""Finding sentences, and stepping through them."""

import re

import numpy as np
from playwright.sync_api import expect

SHOWN = """() => [...["run", "q", "dep", "order"].map((id) => document.getElementById(id).value),
    document.getElementById("errors").checked,
    ...["title", "count", "rows", "trees"].map((id) => document.getElementById(id).textContent)]"""


def keys(page):
    return page.locator("#rows .key").all_inner_texts()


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


def test_a_stale_address_says_what_is_missing(visit, reports, go):
    page = visit(reports[0], "view=sentences&run=9&against=1&order=gain&sentence=<b>gone")
    expect(page.locator("#replaced")).to_contain_text(re.compile("run=9.*against=1.*order=gain"))
    expect(page.locator("#missing")).to_contain_text(re.compile("no sentence with the id.*<b>gone"))
    expect(page.locator("#sentence")).to_be_hidden()
    expect(page.locator("#count")).to_have_text("All 216 sentences.")
    go("sentence=filler-165")
    expect(page.locator("#replaced, #missing").filter(visible=True)).to_have_count(0)
    expect(page.locator("#rows [aria-current]")).to_be_in_viewport()
    page.click("#earlier")
    assert keys(page)[0] == "filler-15" and keys(page)[-1] == "filler-165"


def test_search_finds_whole_words_and_marks_them(visit, reports):
    page = visit(reports[0], "view=sentences")
    for query, found, marked in [
        ("CAFE", ["accents"], ["café"]),
        ("zoe's cafe", ["accents"], ["Zoë", "’s", "café"]),
        ("caf", [], []),
        ("longest5*", ["longest"], ["longest5", *(f"longest5{i}" for i in range(10))]),
        ("طار", ["arabic", "arabic-short"], ["طَارَ", "طار"]),
        ("al rio", ["rich-1"], ["al", "río"]),
        ("a el mar.", ["rich-1"], ["al", "mar", "."]),
        ("10 000", ["rich-2"], ["10 000"]),
        ("filler-3", ["filler-3"], []),
        ("(", [], []),
        ("華人", ["chinese"], ["中華", "人民"]),
        ("共和", ["chinese"], ["共和國"]),
        ("「人民 共和國」", ["chinese"], ["人民", "共和國"]),
        ("16天", ["chinese"], ["2016", "天"]),
        ("016", ["chinese"], ["2016"]),
        ("*", [], []),
        ("華民", [], []),
        (
            '"Rainy States"',
            ["quoted", "unquoted"],
            ["“", "Rainy", "States", "”", "Rainy", "States"],
        ),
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


def test_a_phone_lists_several_sentences(visit, reports):
    page = visit(reports[0], "view=sentences&order=long", 390)
    expect(page.locator("#rows a").nth(3)).to_be_in_viewport(ratio=1)
    page.locator("#rows a").nth(1).click()
    expect(page.locator("#title")).to_have_text("arabic")
    expect(page.locator("#trees .word").first).to_be_in_viewport()


def test_a_link_on_a_phone_opens_at_its_tree(visit, reports):
    page = visit(reports[0], "view=sentences&sentence=long", 390)
    expect(page.locator("#trees .word").nth(12)).to_be_in_viewport()


def test_reload_keeps_the_place_and_the_order(visit, reports, width):
    place = """() => [scrollY, ...[...document.querySelectorAll(".long, .canvas")].map(
        (box) => box.scrollTop + box.scrollLeft)].map(Math.round).join()"""

    def stays_after_reload():
        before = page.evaluate(place)
        assert page.evaluate("scrollY") > 100
        page.reload()
        page.wait_for_function(f"(before) => ({place})() === before", arg=before)

    page = visit(reports[0], "view=relations", width)
    names = page.locator("#relations tbody td:first-child")
    unsorted = names.all_inner_texts()
    page.get_by_role("button", name="Wrong heads").click(click_count=2)
    order, link = names.all_inner_texts(), page.url.partition("#")[2]
    page.evaluate("scrollTo(0, 300); document.querySelector('#relations .long').scrollTop = 150")
    stays_after_reload()
    assert names.all_inner_texts() == order != unsorted
    visit(reports[0], link, width)
    assert names.all_inner_texts() == order

    visit(reports[0], "view=sentences&sentence=longest&size=large", width)
    page.locator("#maps .canvas").evaluate("(box) => { box.scrollLeft = 200; scrollTo(0, 900) }")
    stays_after_reload()
