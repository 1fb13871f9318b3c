from dataclasses import replace
from itertools import product

import pandas as pd
import pytest
from playwright.sync_api import expect

from spacy_probe.drawing.fonts import families_for
from spacy_probe.evaluation.results import from_frame
from spacy_probe.report import charts, sweep_html, sweep_summary


def row(model, method, layer, uuas, **more):
    scores = {"uas": uuas - 0.1, "uuas": uuas, "ned": uuas + 0.1}
    return {
        "treebank": "/home/ann/data/test.conllu",
        "sentences": 100,
        "treebank_sentences": 1000,
        "model": f"/home/ann/{model}",
        "method": method,
        "layer": layer,
        "decoder": "eisner",
        **{f"baseline_{metric}": 0.3 for metric in scores},
        **{
            m + end: v + gap
            for m, v in scores.items()
            for end, gap in (("", 0), ("_low", -0.02), ("_high", 0.02))
        },
        **more,
    }


def layered(**more):
    """Two models whose folders have one name. `a` peaks at layer 2, and `b` at layer 1."""
    return [
        row(f"{model}/final", "saliency", layer, top - 0.05 * abs(layer - peak), **more)
        for (model, peak, top), layer in product([("a", 2, 0.5), ("b", 1, 0.6)], range(4))
    ]


def training():
    shared = {"kind": "model", "baseline_uas_name": "fixed -1", "baseline_uuas_name": "fixed -1"}
    rows = [
        row(
            "series",
            "attention",
            layer,
            0.2 + 0.1 * rank + 0.02 * layer + 0.01 * (head or 0),
            step=step,
            head=head,
            **shared,
        )
        for (rank, step), layer, head in product(enumerate([1, 30, 1000]), [1, 2], [None, 1, 2, 3])
    ]
    control = shared | {"kind": "control", "control_of": "attention"}
    rows += [
        row("series", "attention: distance", None, 0.33, step=step, **control)
        for step in (1, 30, 1000)
    ]
    table = pd.DataFrame(rows).astype(dict.fromkeys(["layer", "head", "step"], "Int64"))
    relations = {"det": (70, 0.5), "obj": (30, 0.2)}
    return [replace(result, relations=relations) for result in from_frame(table)]


def on_dev():
    """Layer 3 was chosen. `b` is twice as deep, and the controls' order is not their models'."""
    rows = layered(kind="model") + [row("b/final", "saliency", 6, 0.2, kind="model")]
    for model, score in (("a", 0.55), ("b", 0.15)):
        control = {"kind": "control", "control_of": "saliency"}
        rows.append(row(f"{model}/final", f"saliency: only {model}", None, score, **control))
    table = pd.DataFrame(rows)
    table["las"] = (table["uas"] - 0.01).where(table["model"].str.endswith("b/final"))
    return from_frame(table.assign(chosen_on=table["layer"].map({3: "dev.conllu"})))


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweeps")
    (folder / "layers.html").write_text(sweep_html(from_frame(pd.DataFrame(layered()))))
    (folder / "training.html").write_text(sweep_html(training()))
    (folder / "dev.html").write_text(sweep_html(on_dev()))
    return folder


def test_the_answer_comes_first(visit, pages, width, sticking_out):
    page = visit((pages / "layers.html").as_uri(), width=width)
    expect(page.locator(".answer")).to_have_text(
        "On 100 of 1,000 sentences of test.conllu, the highest UUAS is 60.0%, from"
        ' "b/final, saliency" at layer 1.'
        " Against that, the best baseline has 30.0%. Supervision: tuned."
    )
    rows = page.locator(".ranking tbody tr")
    expect(rows).to_contain_text(["layer 1picked on these sentences50.0%", "layer 2", "baseline"])
    expect(rows.nth(1)).to_be_in_viewport(ratio=1)
    ticks = [
        [text for text in svg.locator("text").all_text_contents() if "%" in text]
        for svg in page.locator(".layers svg").all()
    ]
    assert {"layer", "0", "3"} <= {*page.locator(".layers text").all_text_contents()}
    expect(rows.first).to_contain_text("Decoder: eisner.")
    expect(page.locator(".supervision")).to_contain_text("trees of the sentences that score it")
    assert len(ticks) == 2 and ticks[0] == ticks[1] != []
    assert sticking_out(page) == [] and "/home" not in page.content()


def test_steps_relations_heads_and_controls(visit, pages, width, sticking_out):
    page = visit((pages / "training.html").as_uri(), width=width)
    expect(page.locator(".answer")).to_contain_text(
        "at step 1000, layer 2, head 3. Against that, the best baseline (next word) has 30.0%"
        ' and its control "distance" 33.0%.'
    )
    expect(page.locator(".steps svg")).to_contain_text(["training step"] * 2)
    expect(page.locator(".relations svg")).to_contain_text(["det (70 words)", "obj (30 words)"])
    assert page.locator(".grid td[title]").all_inner_texts() == ["43", "44", "45", "45", "46", "47"]
    expect(page.locator(".grid .best")).to_have_text("47")
    assert sticking_out(page) == []


def test_a_dev_treebank_and_models_of_different_depths(visit, pages, width, sticking_out):
    page = visit((pages / "dev.html").as_uri(), width=width)
    expect(page.locator(".answer")).to_contain_text('50.0%, from "b/final, saliency" at layer 3.')
    expect(page.locator(".ranking tbody tr").first).to_contain_text("layer 3chosen on dev.conllu")
    expect(page.locator(".ranking .supervision")).to_contain_text("tuned. Its layer or head was")
    expect(page.locator(".ranking th")).to_contain_text(["UAS", "LAS", "UUAS"])
    expect(page.locator(".layers svg").first).to_contain_text("relative depth")
    assert sticking_out(page) == []


@pytest.mark.parametrize("card", [".ranking", ".everything"])
def test_controls_stay_under_their_model_however_a_table_is_sorted(visit, pages, card):
    page, orders = visit((pages / "dev.html").as_uri()), []
    for _ in range(2):
        page.locator(card).get_by_text("UAS", exact=True).first.click()
        orders.append(names := page.locator(f"{card} tbody td:first-child").all_inner_texts())
        for model in "ab":
            (at,) = (at for at, name in enumerate(names) if f"only {model}" in name)
            assert at and names[at - 1].startswith(f"{model}/final, saliency\n")
    assert orders[0] != orders[1]


def test_a_layer_chosen_on_dev_is_reported_though_another_scores_higher():
    table = pd.DataFrame(layered(degenerate=True))
    table["chosen_on"] = table["layer"].map({3: "dev.conllu"})
    text = sweep_summary(table)
    assert 'the highest UUAS is 50.0%, from "b/final, saliency" at layer 3.' in text
    assert "chosen on dev.conllu" in text and "too high" not in text
    assert "most words hang under one token" in text
    assert "likely too high" in sweep_summary(pd.DataFrame(layered()))


def test_a_table_without_kinds_still_sets_its_control_apart():
    rows = [row("a", "priors", None, 0.4), row("a", "priors: priors, no model", None, 0.5)]
    text = sweep_summary(pd.DataFrame(rows))
    assert 'highest UUAS is 40.0%, from "a, priors".' in text
    assert 'its control "priors, no model" 50.0%' in text


def test_a_chart_as_pdf_finds_a_font_for_its_script(recwarn):
    table = pd.DataFrame(layered()).assign(method="\U0001d49c")  # not in DejaVu Sans
    if families_for("\U0001d49c")[1]:
        pytest.skip("needs a font with mathematical letters")
    chart = charts.curves(table, "layer", "uas", line="method", x_label="layer", y_label="UAS")
    assert chart.pdf().startswith(b"%PDF") and not [w for w in recwarn if "Glyph" in str(w.message)]
