"""A probe with relations and word classes, in spaCy."""

import shutil

import pytest
import spacy
from grammar import write_treebank
from spacy import displacy
from spacy.cli import app
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from typer.testing import CliRunner
from udtools import Validator, udeval

import spacy_probe as sp
from spacy_probe.treebank import read_treebank

TEXT = "the owlmill owlsaw a foxgrey foxdoor in the lakehill."
RELATIONS = ["det", "nsubj", "root", "det", "amod", "obj", "case", "det", "obl:place", "punct"]
TAGS = ["DET", "NOUN", "VERB", "DET", "ADJ", "NOUN", "ADP", "DET", "NOUN", "PUNCT"]
CHUNKS = ["the owlmill", "a foxgrey foxdoor", "the lakehill"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, tiny_folder):
    folder = tmp_path_factory.mktemp("labelled")
    trees = write_treebank(folder / "en_grammar.conllu")
    sp.fit(trees, folder / "probe", model=tiny_folder, gold=True, verbose=False)
    return folder


@pytest.fixture(scope="module")
def labelled(make_nlp, folder):
    return make_nlp(fitted=str(folder / "probe"))


@pytest.fixture(scope="module")
def gold(folder):
    """Unseen trees, some of them mirrored so that the probe makes mistakes."""
    parts = [write_treebank(folder / "a", 6, seed=1 + m, mirrored=m).read_text() for m in (0, 1)]
    (folder / "gold.conllu").write_text("".join(parts))
    return folder / "gold.conllu"


def texts(spans):
    return [span.text for span in spans]


def test_labels_reach_tokens_displacy_the_matcher_and_arcs(labelled):
    doc = labelled(TEXT)
    assert [t._.induced_dep for t in doc] == RELATIONS == sp.arcs(doc)["dep"].tolist()
    assert [t._.induced_pos for t in doc] == [t.pos_ for t in doc] == TAGS
    assert [t.dep_ for t in doc] == [*RELATIONS[:2], "ROOT", *RELATIONS[3:]]
    assert doc._.probes["saliency_parser"].supervision.level == "fitted"
    assert set(sp.arcs(doc)["supervision"]) == {"fitted"}
    drawn = displacy.parse_deps(doc, {"collapse_phrases": True, "collapse_punct": False})
    assert [word["text"] for word in drawn["words"] if " " in word["text"]] == CHUNKS
    assert [arc["label"] for arc in drawn["arcs"]] == ["nsubj", "obj", "case", "obl:place", "punct"]
    matcher = DependencyMatcher(labelled.vocab)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB"}}
    thing = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "it", "RIGHT_ATTRS": {"DEP": "obj"}}
    matcher.add("object", [[verb, thing]])
    assert [tokens for _, tokens in matcher(doc)] == [[2, 5]]


def test_an_unlabelled_probe_has_no_labels_and_refuses_noun_chunks(nlp):
    doc = nlp(TEXT)
    assert {(t._.induced_dep, t._.induced_pos, t.pos_) for t in doc} == {(None, None, "")}
    for copy in (doc, Doc(nlp.vocab).from_bytes(doc.to_bytes(exclude=["user_data"]))):
        with pytest.raises(sp.ProbeError, match="supervised"):
            list(copy.noun_chunks)


def test_a_docs_own_tags_tree_and_chunks_stay(labelled, make_nlp, folder):
    def own(vocab):
        labels = {"deps": ["nsubj", "ROOT", "dobj"], "pos": ["PRON", "AUX", "PRON"]}
        return Doc(vocab, ["a", "b", "c"], heads=[1, 1, 1], **labels)

    doc = labelled(own(labelled.vocab))
    assert [(t.dep_, t.pos_) for t in doc] == [(t.dep_, t.pos_) for t in own(doc.vocab)]
    assert texts(doc.noun_chunks) == ["a", "c"] and None not in [t._.induced_pos for t in doc]
    doc = make_nlp(fitted=str(folder / "probe"), overwrite=True)(own(doc.vocab))
    assert [t.pos_ for t in doc] == [t._.induced_pos for t in doc]


def test_a_pipeline_with_a_parser_keeps_its_own_noun_chunks(make_nlp, folder):
    nlp = make_nlp(fitted=str(folder / "probe"))
    nlp.add_pipe("parser", first=True)
    words, labels = ["a", "b", "c"], {"deps": ["nsubj", "ROOT", "obj"], "pos": ["NOUN"] * 3}
    alone = Doc(spacy.blank("en").vocab, words, heads=[1, 1, 1], **labels)
    beside = nlp.get_pipe("saliency_parser")(Doc(nlp.vocab, words, heads=[1, 1, 1], **labels))
    assert texts(beside.noun_chunks) == texts(alone.noun_chunks) == ["a"]  # English has no `obj`


@pytest.mark.parametrize("lang", ["en", "eu"])  # spaCy has no rules for Basque
def test_noun_chunks_survive_spacys_containers(make_nlp, folder, lang):
    nlp = make_nlp(lang, fitted=str(folder / "probe"))
    doc = nlp(TEXT)
    stored = [DocBin(docs=[doc], store_user_data=keep).get_docs(nlp.vocab) for keep in (0, 1)]
    for copy in (doc, doc[:], doc[:].as_doc(), Doc.from_docs([doc]), *map(next, stored)):
        assert texts(copy.noun_chunks) == CHUNKS


@pytest.mark.parametrize(
    "tree",
    [
        "[My/PRON/3/nmod:poss very/ADV/2/advmod old/ADJ/3/amod dog/NOUN/3/ROOT]",
        "[Ann/PROPN/2/nmod:poss 's/PART/0/case owl/NOUN/2/ROOT] and/CCONJ/4/cc [I/PRON/2/conj]",
        "[la/DET/1/det voiture/NOUN/1/ROOT rouge/ADJ/1/amod] de/ADP/4/case"
        " [Jean/PROPN/1/nmod Roy/PROPN/4/flat:name] ./PUNCT/1/punct",
        "[猫/NOUN/5/nsubj] が/ADP/0/case [二/NUM/3/nummod 匹/NOUN/5/obj]"
        " を/ADP/3/case 見/VERB/5/ROOT",
        "[red/ADJ/3/amod and/CCONJ/2/cc blue/ADJ/0/conj owls/NOUN/3/ROOT] in/ADP/7/case"
        " front/NOUN/4/fixed of/ADP/4/fixed [us/PRON/3/nmod]",
        "[He/PRON/3/nsubj] is/AUX/3/cop [a/DET/3/det man/NOUN/3/ROOT] [who/PRON/5/nsubj]"
        " sings/VERB/3/acl:relcl",
    ],
)
def test_ud_noun_chunks(labelled, tree):
    """Each word is form/class/head/relation, and the brackets mark the chunks."""
    words, pos, heads, deps = zip(*(w.strip("[]").split("/") for w in tree.split()), strict=True)
    doc = Doc(labelled.vocab, [*words], pos=[*pos], heads=[*map(int, heads)], deps=[*deps])
    starts = [at for at, word in enumerate(tree.split()) if word[0] == "["]
    ends = [at + 1 for at, word in enumerate(tree.split()) if word[-1] == "]"]
    assert [(chunk.start, chunk.end) for chunk in doc.noun_chunks] == [
        *zip(starts, ends, strict=True)
    ]


def test_every_way_of_scoring_equals_the_official_evaluator(labelled, folder, gold, cli, tmp_path):
    output = tmp_path / "parsed.conllu"
    cli("parse", gold, "--fitted", folder / "probe", "--output", output)
    official = udeval.evaluate(*(udeval.load_conllu_file(str(file)) for file in (gold, output)))
    assert 0 < official["LAS"].f1 < 1
    docs = [*sp.read_conllu(gold, labelled.vocab)]
    bare = [*sp.read_conllu(gold, labelled.vocab, bare=True)]
    scores = labelled.evaluate([*map(Example, bare, docs)])
    of_docs = sp.scores(sp.score(gold, labelled.pipe(docs))).loc[0]
    for ours, spacys in {"uas": "dep_uas", "las": "dep_las", "upos": "pos_acc"}.items():
        found = [scores[f"saliency_parser_{ours}"], scores[spacys], of_docs[ours]]
        assert found == pytest.approx([official[ours.upper()].f1] * 3)
    assert scores["saliency_parser_supervision"]["level"] == "fitted"


def test_another_pipes_word_classes_keep_their_score(make_nlp, folder, gold):
    nlp = make_nlp(fitted=str(folder / "probe"))
    nlp.add_pipe("attribute_ruler", first=True).add([[{}]], {"POS": "INTJ"})
    scores = nlp.evaluate(
        [Example(nlp.make_doc(d.text), d) for d in sp.read_conllu(gold, nlp.vocab)]
    )
    assert scores["pos_acc"] == 0 < scores["saliency_parser_upos"]


def test_spacy_evaluate_prints_the_scores_of_a_pipeline_whose_folder_is_gone(
    make_nlp, folder, gold, cli, tmp_path, caplog
):
    nlp = make_nlp(fitted=str(shutil.copytree(folder / "probe", tmp_path / "probe")))
    nlp.to_disk(tmp_path / "pipeline")
    shutil.rmtree(tmp_path / "probe")
    cli("convert", gold, tmp_path / "gold.spacy")
    files = [str(tmp_path / name) for name in ("pipeline", "gold.spacy")]
    printed = CliRunner().invoke(app, ["evaluate", *files], catch_exceptions=False).stdout
    docs = sp.read_conllu(gold, nlp.vocab)
    scores = nlp.evaluate([Example(nlp.make_doc(doc.text), doc) for doc in docs])
    assert ["LAS", f"{100 * scores['saliency_parser_las']:.2f}"] in map(
        str.split, printed.split("\n")
    )
    assert "best baseline" in caplog.text and "Supervision: fitted" in caplog.text


def test_labelled_output_with_confidence_is_valid(labelled, folder, cli, tmp_path):
    output = tmp_path / "out.conllu"
    cli("parse", "-", "--fitted", folder / "probe", "--confidence", "-o", output, stdin=TEXT)
    assert Validator(lang="ud", level=2).validate_files([str(output)]).passed()
    (sentence,) = read_treebank(output).sentences
    assert (sentence.relations, [row.upos for row in sentence.rows]) == (RELATIONS, TAGS)
    written = [
        float(row.misc.split("|")[0].removeprefix("HeadConfidence=")) for row in sentence.rows
    ]
    expected = sp.arcs(labelled(TEXT))["probability"]
    assert written == pytest.approx(expected.tolist(), abs=1e-3)
    assert float(sentence.comment("spacy_probe_confidence")) == pytest.approx(
        expected.mean(), abs=1e-3
    )
