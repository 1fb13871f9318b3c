"""A report on three runs, of which the last was fitted to gold and gives labels."""

import re

from playwright.sync_api import expect


def words_of(run):
    """Each word's sentence and gold relation, and whether head, relation and class are right."""
    for gold, parse in zip(run.sentences, run.parses, strict=True):
        for row, *own in zip(gold.word_rows, parse.heads, parse.relations, parse.upos, strict=True):
            truth = (int(row.head), row.deprel.split(":")[0], row.upos)
            yield gold.id, row.deprel, *(a == b for a, b in zip(own, truth, strict=True))


def test_scores_with_labels_stand_beside_their_supervision(visit, reports, runs):
    words = [*words_of(runs[2])]
    las = 100 * sum(head and relation for _, _, head, relation, _ in words) / len(words)
    page = visit(reports[1], "run=3")
    expect(page.locator("#all-runs th")).to_have_text(["Run", "UAS", "LAS", "UPOS", "UUAS"])
    expect(page.locator("#all-runs td:nth-child(3)")).to_contain_text(["n/a", "n/a", f"{las:.1f}%"])
    expect(page.locator("#all-runs td:first-child")).to_contain_text(
        [f"Supervision: {run.supervision.level}. {run.supervision.text}" for run in runs]
    )
    expect(page.locator(".answer:visible")).to_contain_text(f"and {las:.1f} LAS")
    expect(page.locator(".scores:visible .model td").nth(2)).to_contain_text(f"{las:.1f}%")
    for view in ("Summary", "Relations", "Distance", "Shifts"):
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.locator(f"#{view.lower()} .caution:visible")).to_have_text(
            f"Supervision: fitted. {runs[2].supervision.text}"
        )


def test_each_pair_is_compared_with_its_supervision_and_keeps_its_letters(visit, reports, runs):
    page = visit(reports[1], "view=compare&run=3")
    for rival in (1, 2):
        page.select_option("#rival", str(rival))
        pair = [runs[rival - 1], runs[2]]
        names = [f"{letter} {run.name}" for letter, run in zip("AB", pair, strict=True)]
        expect(page.locator(".contestant:visible")).to_contain_text(names)
        expect(page.locator(".supervision:visible")).to_contain_text(
            [run.supervision.text for run in pair]
        )
        expect(page.locator("[data-pair]:visible")).to_contain_text("had different supervision")
    page.get_by_role("link", name="Sentences", exact=True).click()
    expect(page.locator("#trees figcaption > div > div")).to_have_text(
        [re.compile("^A second · UAS [^L]* tuned$"), re.compile("^B third.* LAS .* fitted$")]
    )
    page.check("#errors")
    expect(page.locator("#count")).to_contain_text("a wrong head in B")


def test_wrong_relations_are_counted_listed_and_marked(visit, reports, runs):
    words = [*words_of(runs[2])]
    missed = [key for key, dep, head, relation, _ in words if dep == "det" and head > relation]
    page = visit(reports[1], "view=relations&run=3")
    row = page.locator(
        "#relations tr:visible", has=page.get_by_role("link", name="det", exact=True)
    )
    link = row.locator("td:last-child a")
    expect(link).to_have_text(str(len(missed)))
    link.click()
    expect(page.locator("#rows .key")).to_have_text([*dict.fromkeys(missed)])
    expect(page.locator("#labels")).to_be_checked()
    marked = page.locator("#trees .marked")
    expect(marked.locator("text", has_text="*vocative").first).to_be_in_viewport()
    expect(marked.locator("path[stroke-dasharray]").first).to_have_attribute(
        "stroke-dasharray", "9 2.5 1.5 2.5"
    )
    misclassed = sum(key == missed[0] and not upos for key, *_, upos in words)
    assert page.locator("#trees text", has_text="*INTJ").count() == misclassed
    page.locator("#trees .readout").focus()
    expect(page.locator("#trees .readout")).to_contain_text("right head, wrong relation")
    page.select_option("#run", "1")
    expect(page.locator("#labels, #replaced, .mislabelled").filter(visible=True)).to_have_count(0)
