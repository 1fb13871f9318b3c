"""Reports in headless Chromium, with no network. The runs are made up, so no model is loaded."""

import shutil
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from helpers import RICH, SAMPLE, sentence
from playwright.sync_api import sync_playwright

import spacy_probe as sp
from spacy_probe.common.impact import Impact
from spacy_probe.common.parse import Parse
from spacy_probe.common.supervision import Supervision
from spacy_probe.evaluation.run import Run
from spacy_probe.treebank import read_treebank

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


TUNED = Supervision("tuned", "Seven settings were chosen against the gold trees of dev.conllu.")
FITTED = Supervision("fitted", "The weights were fitted to the gold trees of <train>.conllu.")


def chain(words, sent_id, last="amod"):
    """Every third word hangs under the one three before it, and heads the two after it."""
    heads = [max(i - 2, 0) if i % 3 == 0 else i - i % 3 + 1 for i in range(len(words))]
    relations = ["amod" if i % 3 else "nmod" if i else "root" for i in range(len(words))]
    return sentence(words, heads, [*relations[:-1], last], sent_id)


def made_up_run(name, sentences, wrong, seed, supervision):
    """A fitted one also has labels: gold's with no subtypes, but for a share that are `wrong`."""
    random = np.random.default_rng(seed)

    def spoiled(labels, other):
        return [other if random.random() < wrong else own.split(":")[0] for own in labels]

    parses = []
    for gold in sentences:
        size = len(gold.words)
        guesses = (np.arange(size) + random.integers(1, 3, size)) % size + 1
        heads = np.where(random.random(size) < wrong, guesses, gold.heads)
        parse = Parse(heads, Impact(random.random((size, size), np.float32)))
        if supervision == FITTED:
            arcs = zip(heads, spoiled(gold.relations, "vocative"), strict=True)
            relations = [relation if head else "root" for head, relation in arcs]
            upos = spoiled([row.upos for row in gold.word_rows], "INTJ")
            parse = replace(parse, relations=relations, upos=upos)
        parses.append(parse)
    control = [Parse(np.r_[2 : len(gold.words) + 1, 0]) for gold in sentences]
    record = {
        "model": {"name": "/home/ann lee/models/toy"},
        "settings": {"protocol": "best", "method": {"path": "/home/ann lee/probe"}},
        "data": {"path": "/home/ann lee/data/mixed.conllu"},
    }
    controls = {"priors, no model": control}
    return Run(name, sentences, parses, supervision=supervision, controls=controls, record=record)


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    rich = tmp_path_factory.mktemp("rich") / "rich.conllu"
    rich.write_text(RICH)
    sentences = [
        *read_treebank(SAMPLE).sentences,
        *read_treebank(rich).sentences,
        chain([f"long{i}" for i in range(24)], "long"),
        chain([f"longest{i}" for i in range(60)], "longest", last="vocative"),
        chain(["طَارَ", *["الطائر", "فوق", "النهر"] * 9], "arabic"),
        chain(["Zoë", "’s", "café", "in", "to", "cafés", "鹳", "飞"], "accents"),
        chain(["他", "在", "中華", "人民", "共和國", "住", "了", "2016", "天"], "chinese"),
        chain(["طار", "الطائر", "فوق", "النهر"], "arabic-short"),
        chain(["the", "“", "Rainy", "States", "”", "flooded"], "quoted"),
        chain(["the", "Rainy", "States", "dried"], "unquoted"),
        *(chain(["more", "filler", "here"], f"filler-{i}") for i in range(166)),
    ]
    return [
        made_up_run("first", sentences, 0.2, 1, TUNED),
        made_up_run("second", sentences, 0.4, 2, TUNED),
        made_up_run("third", sentences, 0.15, 3, FITTED),
    ]


@pytest.fixture(scope="session")
def reports(runs, tmp_path_factory):
    """The addresses of a report on the first run, and of one on all three."""
    folder = tmp_path_factory.mktemp("reports")
    sp.write_report(runs[0], folder / "one.html")
    sp.write_report(runs, folder / "all.html")
    return (folder / "one.html").as_uri(), (folder / "all.html").as_uri()


@pytest.fixture(scope="module")
def tab():
    if not CHROMIUM:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(offline=True)
        page.faults, page.visits = [], count()
        page.on("console", lambda message: page.faults.append(message.text))
        page.on("pageerror", lambda error: page.faults.append(str(error)))
        page.on("dialog", lambda dialog: page.faults.append(dialog.message) or dialog.dismiss())
        local = ("file:", "data:", "blob:")
        page.on("request", lambda r: r.url.startswith(local) or page.faults.append(r.url))
        page.set_default_timeout(15_000)
        yield page


@pytest.fixture
def visit(tab):
    """Load a page afresh. Any error, dialog or request for the network fails the test."""

    def load(uri, state="", width=1280):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(f"{uri}?{next(tab.visits)}#{state}")
        if tab.locator("nav").count():
            tab.wait_for_selector("nav [aria-current]")
        return tab

    tab.faults.clear()
    yield load
    assert tab.faults == []


@pytest.fixture
def go(tab):
    """Open another state of the Sentences view, as a link within the page would."""
    script = """(state) => new Promise((done) => {
        addEventListener("hashchange", () => setTimeout(done), {once: true});
        location.hash = `view=sentences&${state}`; })"""
    return lambda state: tab.evaluate(script, state)


@pytest.fixture(params=[1280, 390])
def width(request):
    return request.param


@pytest.fixture(scope="session")
def sticking_out():
    """Whatever is cut off at the side of the window, or of a box that scrolls."""
    script = """() => [...document.querySelectorAll("html, main *:not(svg *, select *, .key)")]
        .filter((e) => e.matches("html, .long, .canvas, .figures, td")
            ? e.scrollWidth > e.clientWidth + 1
            : e.getBoundingClientRect().right > innerWidth)
        .map((e) => e.outerHTML.slice(0, 120))"""
    return lambda page: page.evaluate(script)
