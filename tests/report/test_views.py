"""The summary, the tables and charts, and the comparison of runs."""

import base64
import gzip
import json
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote, urlparse

import numpy as np
import pytest
from helpers import HOSTILE, run_of, sentence
from playwright.sync_api import expect

import spacy_probe as sp
from spacy_probe.common.parse import Parse
from spacy_probe.common.supervision import Supervision
from spacy_probe.evaluation.run import Run
from spacy_probe.evaluation.storage import run_tables
from spacy_probe.report import report_html


def source(uri):
    return Path(unquote(urlparse(uri).path)).read_text()


def hits(run):
    return [heads == gold.heads for heads, gold in zip(run.heads, run.sentences, strict=True)]


def test_the_first_screen_says_what_was_run_and_how_it_did(visit, reports, runs, width):
    page = visit(reports[0], width=width)
    lead, answer = page.locator("#summary .lead"), page.locator("#summary .answer")
    expect(lead).to_contain_text('model toy by the protocol "best"')
    expect(lead).to_contain_text("mixed.conllu (216 sentences")
    uas = np.concatenate(hits(runs[0])).mean()
    chain = np.mean(
        [
            h == (i + 2) % (len(s.words) + 1)
            for s in runs[0].sentences
            for i, h in enumerate(s.heads)
        ]
    )
    expect(answer).to_contain_text(f"scores {100 * uas:.1f} UAS")
    expect(answer).to_contain_text(
        f'"priors, no model" ({100 * chain:.1f}) by {100 * (uas - chain):.1f} points'
    )
    supervision = page.locator("#summary .supervision")
    expect(supervision).to_have_text(f"Supervision: tuned. {runs[0].supervision.text}")
    for part in (answer, supervision, lead, page.locator(".example svg")):
        expect(part).to_be_in_viewport(ratio=1)
    rows = page.locator(".scores tbody tr")
    expect(rows.first).to_contain_text(f"{100 * uas:.1f}%")
    assert page.locator(".scores td:first-child small").count() == rows.count() == 9
    assert page.locator("#summary dt").all_inner_texts() == ["UAS", "UUAS", "NED", "Root"]
    text = page.inner_text("#summary")
    assert "p < 0.001" in text and not re.search(r"minus|0\.\d{4}|_low", text)
    assert "/home" not in source(reports[0]) and "ann lee" not in source(reports[0])


def test_every_view_fits_the_window(visit, reports, width, sticking_out):
    page = visit(reports[1], "run=3&against=2", width)
    for view in ("Summary", "Relations", "Distance", "Shifts", "Compare", "Sentences"):
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.locator(f"#{view.lower()}")).to_be_visible()
        assert sticking_out(page) == [], view


@pytest.mark.parametrize("subtype_means", [False, True])
def test_scatter_plots_count_words_unless_they_replicate_the_thesis(visit, tmp_path, subtype_means):
    """Next word gets all 9 `compound` but not the one `compound:prt`; the run, the reverse."""
    common = sentence("a b c", [2, 3, 0], "compound nsubj root")
    rare = sentence("a b c", [0, 1, 1], "root compound:prt obj")
    run = run_of([common] * 9 + [rare], [[3, 3, 0]] * 9 + [[0, 1, 1]])
    (tmp_path / "a.html").write_text(report_html([run], [run_tables(run)], subtype_means))
    page = visit((tmp_path / "a.html").as_uri(), "view=relations")
    points = page.locator("#relations figure").first.locator("#points use")
    place = "(all) => all.map((use) => [use.x.baseVal.value, use.y.baseVal.value])"
    compound, nsubj, obj = np.array(points.evaluate_all(place))  # nsubj is at (1, 1), obj at (0, 1)
    unit = nsubj[0] - obj[0]
    drawn = [(compound[0] - obj[0]) / unit, 1 - (compound[1] - obj[1]) / unit]
    assert drawn == pytest.approx([0.5, 0.5] if subtype_means else [0.9, 0.1], abs=1e-3)
    assert ("unweighted mean" in page.inner_text("#relations")) == subtype_means


def test_tables_sort(visit, reports):
    page = visit(reports[0], "view=relations")
    errors = page.locator("#relations tbody td:nth-child(3)")
    for descending in (True, False):
        page.get_by_role("button", name="Wrong heads").click()
        numbers = [*map(int, errors.all_inner_texts())]
        assert numbers == sorted(numbers, reverse=descending) and len(set(numbers)) > 3
    page.get_by_role("button", name="Relation").press("Enter")
    names = page.locator("#relations tbody td:first-child").all_inner_texts()
    assert names == sorted(names)


def test_a_shift_leads_to_its_words(visit, reports, runs):
    page = visit(reports[0], "view=shifts")
    found = sp.examples(runs[0], *sp.shifts(runs[0]).iloc[0][["dep", "h_u", "h_b"]])
    page.locator("#shifts tbody a").first.click()
    expect(page.locator("#count")).to_contain_text(f"{found['sentence'].nunique()} of 216")
    expect(page.locator("#count")).to_contain_text(f"({len(found)} such words")
    expect(page.locator("#title")).to_have_text(found["sent_id"][0])
    expect(page.locator("#trees .marked .word").first).to_have_text(found["form"][0])


def test_a_comparison_lists_differences_and_draws_both_trees(visit, reports, runs, width, go):
    differing = [int((a != b).sum()) for a, b in zip(runs[0].heads, runs[1].heads, strict=True)]
    most = runs[0].sentences[np.argmax(differing)]
    page = visit(reports[1], "view=compare", width)
    expect(page.locator("#compare .answer:visible")).to_contain_text("In UAS, A beats B by")
    agreement = 1 - sum(differing) / sum(map(len, runs[0].heads))
    expect(page.locator(".agreement:visible")).to_contain_text(
        f"{100 * agreement:.1f}% of words the same"
    )
    page.get_by_role("link", name=f"{np.count_nonzero(differing)} sentences where they").click()
    expect(page.locator("#title")).to_have_text(most.id)
    listed = [
        int(re.search(r"(\d+) differ", t)[1])
        for t in page.locator(".facts :last-child").all_inner_texts()
    ]
    assert listed == sorted(differing, reverse=True)[:100]
    assert page.locator("#trees .letter").all_inner_texts() == ["A", "B"]
    assert page.locator("#trees .name").all_inner_texts() == ["first", "second"]
    expect(page.locator("#trees .side")).to_have_text(["gold", "A", "B"])
    for title in page.locator("#trees .side").all():
        expect(title).to_be_in_viewport(ratio=1)
    assert page.locator("#trees text", has_text="amod").count() == most.relations.count("amod")
    right = sum(hits(run)[np.argmax(differing)].sum() for run in runs[:2])
    assert page.locator('#trees path[stroke="#0072b2"]').count() == right

    go("against=2&differ=1&sentence=sample-34")  # short enough to lie flat
    expect(page.locator("#trees svg")).to_have_count(1)
    for title in page.locator("#trees .side").all():
        expect(title).to_be_in_viewport(ratio=1)


def test_switching_runs_keeps_the_sentence(visit, reports):
    page = visit(reports[1], "view=sentences&order=worst&errors=1")
    worst = page.inner_text("#title")
    page.select_option("#run", "2")
    expect(page.locator("#trees .name")).to_have_text("second")
    assert page.inner_text("#title") == worst != page.locator(".key").first.inner_text()


def test_runs_share_their_gold(reports):
    data = json.loads(re.search(r'application/json">(.*?)</script>', source(reports[1]))[1])
    trees = gzip.decompress(base64.b64decode(data["trees"])).decode()
    assert trees.count('"longest59"') == trees.count('"gold"') == 1


def test_hostile_text_odd_runs_and_other_treebanks(visit, tmp_path):
    attack = "</script><img src=x onerror=alert(1)>'\"&q=#%"
    gold = sentence([attack, *HOSTILE], range(7), ["root", attack, *HOSTILE[1:]], attack)
    flat = Parse(np.array([0] + [1] * 6), None, ["root", *HOSTILE], [attack] * 7)
    first = Run(attack, [gold, gold], [flat] * 2, supervision=Supervision("oracle", attack))
    lone = replace(run_of([sentence("Hush", [0])], [[0]]), name="lone")
    sp.write_report(
        [first, replace(first, name="b", parses=[Parse(gold.heads)] * 2), lone], tmp_path / "a.html"
    )
    page = visit((tmp_path / "a.html").as_uri(), "view=relations")
    expect(page.locator("#relations .caution").first).to_have_text(f"Supervision: oracle. {attack}")
    page.get_by_role("link", name=attack, exact=True).click()
    page.click("#next")
    expect(page.locator("#title")).to_have_text(f"{attack} (2)")
    expect(page.locator("#trees")).to_contain_text(HOSTILE[0])
    expect(page.locator("#trees figcaption")).to_contain_text("supervision: oracle")
    assert page.locator("img").count() == 0
    page.select_option("#run", "3")
    page.click("#clear")
    expect(page.locator("#text")).to_have_text("Hush")
    page.get_by_role("link", name="Compare", exact=True).click()
    expect(page.locator("#no-rival")).to_be_visible()
    assert not re.search(r"\bnan\b", page.text_content("main").split("</style>")[0], re.I)


def test_a_real_run(visit, saved, run):
    page = visit((saved / "report.html").as_uri())
    expect(page.locator("#summary .lead")).to_contain_text('by the method "saliency"')
    expect(page.locator(".scores .model")).to_contain_text(f"{100 * sp.scores(run).uas[0]:.1f}%")
    assert str(saved.parent) not in page.content()
