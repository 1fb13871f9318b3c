"""The report in headless Chromium, with no network. Set PROBE_RUN to check a run of your own."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import HOSTILE, run_of, sentence
from playwright.sync_api import expect, sync_playwright

import spacy_probe as sp

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    page, faults = browser.new_context(offline=True).new_page(), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
    yield page
    assert faults == []


def test_from_a_table_to_a_tree(page, saved):
    folder = Path(os.environ.get("PROBE_RUN", saved)).resolve()
    run = sp.load_run(folder)
    page.goto((folder / "report.html").as_uri())
    expect(page.locator(".headline tbody tr").first).to_contain_text(
        f"{100 * sp.scores(run).loc[0, 'uas']:.1f} ("
    )

    shift = sp.shifts(run).iloc[0][["dep", "h_u", "h_b"]]
    found = sp.examples(run, *shift)
    page.get_by_role("button", name="-".join(shift), exact=True).click()
    expect(page.locator("#count")).to_have_text(
        f"{found['sentence'].nunique()} of {len(run.sentences)} sentences"
    )
    second = found.drop_duplicates("sentence").iloc[1]
    page.locator("#sentences tr").nth(1).click()
    expect(page.locator("#title")).to_have_text(second["sent_id"])
    expect(page.locator("#tree .marked").first).to_have_text(second["form"])
    expect(page.locator("#heatmap svg")).to_be_in_viewport()

    page.get_by_role("button", name="amod", exact=True).first.click()
    expect(page.locator("#count")).to_contain_text(
        f"{sum('amod' in s.relations for s in run.sentences)} of"
    )
    page.click("#clear")
    page.select_option("#order", "1")
    scores = [float(text) for text in page.locator("#sentences td:nth-child(2)").all_inner_texts()]
    assert scores == sorted(scores) and scores[0] < scores[-1]
    page.fill("#search", run.sentences[-1].text.upper())
    expect(page.locator("#title")).to_have_text(run.sentences[-1].id)


def test_several_runs_and_hostile_text(page, tmp_path):
    attack = "</script><img src=x onerror=alert(1)>'\""
    gold = sentence([attack, *HOSTILE], range(7), ["root", attack, *HOSTILE[1:]], attack)
    first = replace(run_of([gold], [[0] + [1] * 6]), name=attack)
    sp.write_report([first, replace(first, name="second", heads=[gold.heads])], tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    expect(page.locator("#comparison")).to_contain_text(f"UAS: {attack} minus second is -71.4")
    page.get_by_role("button", name=attack, exact=True).first.click()
    expect(page.locator("#title")).to_have_text(attack)
    expect(page.locator("#tree")).to_contain_text(HOSTILE[0])
    page.select_option("#run", "second")
    expect(page.locator("#sentences td").nth(1)).to_have_text("100.0")
    assert page.locator("img").count() == 0
