"""Finding sentences, and stepping through them."""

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


def test_a_stale_address_still_opens(visit, reports):
    page = visit(reports[0], "view=sentences&run=9&against=1&differ=1&order=gain&sentence=gone")
    expect(page.locator("#count")).to_have_text("All 216 sentences.")
    expect(page.locator("#title")).to_have_text("sample-01")
    visit(reports[0], "view=sentences&sentence=filler-169")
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


def test_a_phone_lists_several_sentences(visit, reports):
    page = visit(reports[0], "view=sentences&order=long", 390)
    expect(page.locator("#rows a").nth(3)).to_be_in_viewport(ratio=1)
    page.locator("#rows a").nth(1).click()
    expect(page.locator("#title")).to_have_text("arabic")
    expect(page.locator("#trees .word").first).to_be_in_viewport()
