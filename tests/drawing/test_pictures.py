import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import HOSTILE, SAMPLE, TINY, sentence
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.textpath import TextPath
from spacy.tokens import Doc

import spacy_probe as sp
from spacy_probe.common.impact import Impact
from spacy_probe.common.parse import Parse
from spacy_probe.common.supervision import Supervision
from spacy_probe.decoders.eisner import Eisner
from spacy_probe.drawing import Markup, fonts
from spacy_probe.drawing.heatmap import heatmap_scene
from spacy_probe.drawing.layout import arc_levels
from spacy_probe.drawing.scene import STYLES, Label, Path, text_width
from spacy_probe.drawing.tree import tree_scene
from spacy_probe.drawing.view import NamedParse, View
from spacy_probe.pipeline.annotate import Annotator
from spacy_probe.pipeline.docs import sentence_doc


def named(heads, relations=None, upos=None, name="probe", **more):
    impact = Impact(np.ones((len(heads), len(heads))))
    return NamedParse(name, Parse(np.array(heads), impact, relations, upos), **more)


RELATIONS, UPOS = ["nmod:poss", "nsubj", "root", "obj"], ["PRON", "NOUN", "VERB", "NOUN"]
GOLD = named([2, 3, 0, 3], RELATIONS, UPOS, "gold", is_gold=True)
VIEW = View(["her", "owl", "ate", "mice"], named([2, 0, 2, 1]), GOLD)


def texts(markup):
    return [
        node.text
        for node in ElementTree.fromstring(markup).iter("{http://www.w3.org/2000/svg}text")
    ]


def word_marks(scene):
    return [mark for mark in scene.marks if isinstance(mark, Label) and mark.size == 15]


def test_gold_is_above_and_each_verdict_below_has_its_own_style():
    scene = tree_scene(VIEW)
    line = word_marks(scene)[0].y
    arcs = [m for m in scene.marks if isinstance(m, Path) and m.word and not m.filled]
    below = [all(float(y) > line for y in re.findall(r",([\d.]+)", arc.data)) for arc in arcs]
    assert below == [False] * 4 + [True] * 4
    assert [arc.style for arc in arcs[4:]] == [
        STYLES[v] for v in ("correct", "wrong", "reversed", "wrong")
    ]
    assert texts(scene.svg()).count("root") == 2
    assert not {"NOUN", "right head, wrong relation"} & {*texts(scene.svg())}


def test_labels_are_drawn_and_wrong_ones_marked_in_every_format(tmp_path):
    """`her` lacks only a subtype, `owl` has the wrong relation, and `mice` is no verb."""
    below = named(
        [2, 3, 0, 2],
        ["nmod", "obl", "root", "obj"],
        ["PRON", "NOUN", "VERB", "VERB"],
        supervision=Supervision("fitted", "It saw 50% of a_b."),
    )
    view = View(VIEW.words, below, GOLD)
    picture = Markup.of([view])
    assert [text for text in texts(picture) if re.match(r"\*\w", text)] == ["*obl", "*VERB"]
    assert texts(picture).count("NOUN") == 3 and "nmod" in texts(picture)
    arcs = [m for m in tree_scene(view).marks if isinstance(m, Path) and m.word and not m.filled]
    assert [arc.style for arc in arcs[4:]] == [
        STYLES[verdict] for verdict in ("correct", "mislabelled", "correct", "wrong")
    ]
    assert len({style.dashes for name, style in STYLES.items() if name != "plain"}) == 4
    for markup in (picture, Markup.of([view], heatmap=True)):
        assert "Supervision: fitted. It saw 50% of a_b." in texts(markup)
    for kind in ("tex", "pdf"):
        picture.save(tmp_path / f"a.{kind}")
    source = (tmp_path / "a.tex").read_text()
    assert re.search(r"edge below.*dash dot.*\{3\}\{2\}\{\{\*\}obl\}", source)
    assert r"{\scriptsize {*}VERB} \\" in source and r"fitted. It saw 50\% of a\_b." in source


def test_gold_without_labels_makes_none_wrong():
    bare = named([2, 3, 0, 3], ["dep", "dep", "root", "dep"], ["_"] * 4, "gold", is_gold=True)
    lower = View(VIEW.words, named([2, 3, 0, 3], RELATIONS, UPOS), bare).lower
    assert (lower.verdicts, lower.labels, lower.tags) == (["correct"] * 4, RELATIONS, UPOS)


@given(st.integers(1, 60).flatmap(lambda n: st.lists(st.integers(0, n), min_size=n, max_size=n)))
def test_any_graph_is_drawn_within_bounds_without_overlap(heads):
    words = [("长" if head % 2 else "w") * (1 + head % 7) for head in heads]
    labelled = named(heads, ["nsubj:pass"] * len(heads), ["PROPN"] * len(heads))
    scene = tree_scene(View(words, labelled if heads[0] % 2 else named(heads), labelled))
    edges = [
        m.x + side * text_width(m.text, m.size) / 2 for m in word_marks(scene) for side in (-1, 1)
    ]
    assert edges == sorted(edges) and edges[0] > 0 and edges[-1] < scene.width
    assert all(0 < m.y < scene.height for m in scene.marks if isinstance(m, Label))
    levels = arc_levels(heads)
    cells = [
        (gap, level) for w, level in levels.items() for gap in range(*sorted((w, heads[w] - 1)))
    ]
    assert len(cells) == len(set(cells))


@pytest.mark.parametrize("word", ["=" * 40, "<+#~^&>", "http://example.org/a_b?c=1"])
def test_signs_get_the_room_that_a_wide_font_needs(word):
    assert text_width(word, 15) >= 0.98 * TextPath((0, 0), word, 15).get_extents().width


def test_arabic_runs_from_the_right():
    view = View(["طار", "الطائر", "."], named([0, 1, 1]))
    positions = [mark.x for mark in word_marks(tree_scene(view))]
    assert positions == sorted(positions, reverse=True)
    marks = heatmap_scene(view).marks
    columns = [mark.x for mark in marks if isinstance(mark, Label) and mark.angle]
    rows = [mark.x for mark in marks if isinstance(mark, Label) and mark.word]
    assert columns == sorted(columns, reverse=True) and min(rows) > max(columns)
    dots = [mark for mark in marks if isinstance(mark, Path) and mark.word and mark.filled]
    assert [abs(float(dot.data[1:].split(",")[0]) - columns[0]) < 8 for dot in dots] == [True] * 3


def test_arcs_are_shaded_by_probability_in_every_format(tmp_path):
    below = VIEW.below._replace(probabilities=np.array([1, 0.6, 0, 0.2]))
    picture = Markup.of([View(VIEW.words, below, GOLD)])
    for kind in ("svg", "tex", "pdf"):
        picture.save(tmp_path / f"a.{kind}")
    expected = ["0.66", "0.15", "0.32"]
    assert re.findall(r'opacity="(.*?)"', (tmp_path / "a.svg").read_text())[::2] == expected
    assert re.findall(r"opacity=([\d.]+)", (tmp_path / "a.tex").read_text()) == expected
    alphas = re.findall(rb"/CA (0\.\d+)", (tmp_path / "a.pdf").read_bytes())
    assert {alpha.decode() for alpha in alphas} == set(expected)
    assert "Fainter arcs are less probable" in picture and "opacity" not in Markup.of([VIEW])


def test_docs_spans_lists_and_two_probes(make_nlp):
    nlp = make_nlp()
    nlp.add_pipe(
        "saliency_parser", name="other", config={"model": {"name": TINY}, "decoder": "argmax"}
    )
    gold = next(sp.read_conllu(SAMPLE, nlp.vocab))
    assert "above: gold" in texts(sp.render(gold))
    assert {"above: gold; below: other", "nsubj", "wrong"} <= set(texts(sp.render(nlp(gold))))
    assert "…" in texts(sp.render(gold[3:5]))
    doc = nlp("Owls  hoot. Herons wade.")
    assert sp.render([doc, doc[4:]]).count("<svg") == 3
    assert texts(sp.render(doc[:4]))[:5] == [
        "below: other",
        "Supervision: none. No setting was chosen against gold trees.",
        *("Owls", "hoot", "."),
    ]
    both = sp.render(gold, "saliency_parser", against="other")
    assert {"above: other; below: saliency_parser", "different"} <= set(texts(both))
    assert both in both._repr_html_()
    assert texts(sp.render_heatmap(gold)).count("ferry") == 2
    with pytest.raises(sp.ProbeError, match="Did you mean 'other'"):
        sp.render(doc, "othr")
    with pytest.raises(sp.ProbeError, match="Run the saliency_parser first"):
        sp.render(nlp.make_doc("Owls hoot."))


def test_a_probe_with_labels_keeps_its_heat_map_shades_and_supervision(nlp):
    doc = next(sp.read_conllu(SAMPLE, nlp.vocab))
    heads = np.array([0 if token.head == token else token.head.i + 1 for token in doc])
    relations = ["obl" if token.dep_ == "nsubj" else token.dep_.lower() for token in doc]
    parse = Parse(heads, Impact(np.ones((len(doc), len(doc)))), relations, ["X"] * len(doc))
    Annotator("p", Eisner(), Supervision("fitted", "To gold."))(doc, [doc[:]], [parse], [False])
    picture = sp.render(doc, shade=True)
    assert {"*obl", "*X", "NOUN", "Supervision: fitted. To gold."} <= {*texts(picture)}
    assert picture.views[0].lower.verdicts.count("mislabelled") == 1 and "opacity" in picture
    assert texts(sp.render_heatmap(doc)).count("ferry") == 2


def test_a_sentence_under_two_sentences_of_the_tree_above(nlp):
    doc = nlp(Doc(nlp.vocab, ["Owls", "hoot", "herons", "wade"], sent_starts=[1, 0, 0, 0]))
    doc.from_array(["HEAD"], np.array([1, 0, 1, 0], np.uint64))
    for token, dep, pos in zip(doc, ["nsubj", "ROOT"] * 2, ["NOUN", "VERB"] * 2, strict=True):
        token.dep_, token.pos_ = dep, pos
    upper = sp.render(doc, against="parser").views[0].upper
    assert (upper.heads, upper.tags) == ([2, 0, 4, 0], ["NOUN", "VERB"] * 2)
    assert upper.labels == ["nsubj", "root"] * 2


def test_text_stays_text(nlp, tmp_path):
    words = [*HOSTILE, "a\x0bb"]
    doc = nlp(sentence_doc(sentence(words, range(len(words)), words), nlp.vocab))
    assert all(texts(sp.render(doc)).count(word) == 2 for word in HOSTILE[1:])
    assert texts(sp.render_heatmap(doc)).count("a&b") == 2
    for kind in ("tex", "pdf"):
        sp.render(doc).save(tmp_path / f"a.{kind}")
    source = (tmp_path / "a.tex").read_text()
    assert "\\input" not in source and source.count(r"\&") == len(words) - 1
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_tikz_has_every_arc(tmp_path):
    Markup.of([VIEW]).save(tmp_path / "a.tex")
    edges = re.findall(
        r"\\depedge\[(edge below)?.*\]\{(\d)\}\{(\d)\}", (tmp_path / "a.tex").read_text()
    )
    assert [(bool(b), h + d) for b, h, d in edges] == [
        (False, "21"), (False, "32"), (False, "34"), (True, "21"), (True, "23"), (True, "14"),
    ]  # fmt: skip


def test_a_pdf_is_refused_rather_than_printed_with_boxes(monkeypatch, tmp_path):
    monkeypatch.setattr(fonts.font_manager, "findSystemFonts", list)
    with pytest.raises(sp.ProbeError, match="No installed font has '鹳'"):
        Markup.of([View(["鹳"], named([0]))]).save(tmp_path / "a.pdf")


def test_another_process_writes_the_same_bytes(cli, saved, tmp_path):
    script = (
        "import sys; from spacy_probe import load_run\n"
        "from spacy_probe.drawing import Markup, view\n"
        "picture = Markup.of([view.run_view(load_run(sys.argv[1]), 33)])\n"
        "for kind in ('svg', 'pdf', 'tex'): picture.save(f'{sys.argv[2]}/b.{kind}')"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    subprocess.run([sys.executable, "-c", script, saved, tmp_path], env=environment, check=True)
    for kind in ("svg", "pdf", "tex"):
        cli("render", "--run", saved, "--sentence", "sample-34", "--output", tmp_path / f"a.{kind}")
        assert (tmp_path / f"a.{kind}").read_bytes() == (tmp_path / f"b.{kind}").read_bytes()


def test_the_command_draws_a_text(cli, tiny_folder, saved):
    drawn = cli("render", "Owls hoot. Herons wade.", "--model", tiny_folder, "--heatmap").stdout
    assert texts(drawn).count("Herons") == 2
    assert "Its ids run from" in cli("render", "--run", saved, "--sentence", "x", code=1).stderr
    assert "Unknown extension" in cli("render", "Owls hoot.", "-o", "a.png", code=1).stderr
