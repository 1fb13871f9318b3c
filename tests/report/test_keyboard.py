"""The report with no mouse."""

import re

from playwright.sync_api import expect

IS_UNCOVERED = """() => {
    const { x, y, width, height } = document.activeElement.getClientRects()[0];
    return document.elementFromPoint(x + width / 2, y + height / 2) === document.activeElement; }"""


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_from_a_relation_to_its_sentences_and_back(visit, reports):
    page = visit(reports[0], "view=relations")
    link = page.get_by_role("link", name="det", exact=True)
    link.press("Enter")
    expect(page.locator("#sentences")).to_be_visible()
    press(page, "Tab")
    expect(page.locator("#q")).to_be_focused()
    press(page, *["Tab"] * 5)
    listed = page.locator("#rows .key").all_inner_texts()
    for keys, position in [("ArrowDown Enter", 1), ("n", 2), ("p", 1), ("p", 0), ("p", 0)]:
        press(page, *keys.split())
        expect(page.locator("#title")).to_have_text(listed[position])
        expect(page.locator("#rows [aria-current]")).to_be_focused()
    press(page, "Tab")
    expect(page.locator("#previous")).to_be_focused()
    for _ in range(3):
        page.go_back()
    expect(link).to_be_focused()


def test_the_focus_stays_at_the_last_sentence(visit, reports):
    page = visit(reports[0], "view=sentences&q=rainy")
    page.locator("#next").press("Enter")
    press(page, "Enter")
    expect(page.locator("#position")).to_have_text("2 of 2")
    expect(page.locator("#next")).to_be_focused()
    expect(page.locator("#next")).to_be_disabled()


def test_arrows_scroll_and_open_nothing(visit, reports):
    page = visit(reports[0], "view=sentences&sentence=longest")
    page.click("#enlarged")
    press(page, "ArrowRight", "ArrowDown")
    page.wait_for_function("document.querySelector('#trees .canvas').scrollLeft > 0 && scrollY > 0")
    expect(page.locator("#title")).to_have_text("longest")


def test_readouts(visit, reports):
    page = visit(reports[0], "view=sentences")
    tree, heat = page.locator("#trees .readout"), page.locator("#maps .readout")
    page.get_by_role("button", name="Download tree as SVG").press("Tab")
    press(page, "ArrowRight")
    expect(tree).to_contain_text(re.compile("^.{2}ferry.{2} is nsubj of .{2}leaves"))
    press(page, "ArrowDown")
    expect(tree).to_contain_text(re.compile(r"^.{2}leaves.{2} is the root\."))
    expect(page.locator("#maps .pointed .word")).to_have_text("leaves")
    press(page, "Tab", "Tab", "ArrowDown", "ArrowRight", "ArrowRight")
    expect(heat).to_contain_text(re.compile("impact of .{2}leaves.{2} on .{2}ferry"))
    expect(page.locator("#maps .cursor")).to_be_in_viewport()


def test_a_table_is_one_stop_and_its_header_hides_no_link(visit, reports, width):
    page = visit(reports[0], "view=shifts", width)
    first, second = (page.locator("#shifts table").nth(number) for number in (0, 1))
    links = first.locator("a")
    assert links.count() > 40
    links.first.press("End")
    for _ in range(20):
        press(page, "ArrowUp")
        assert page.evaluate(IS_UNCOVERED)
    expect(links.nth(-21)).to_be_focused()
    press(page, "Tab")
    expect(second.locator("button").first).to_be_focused()
