"""What a probe does to a Doc, and what can then be read from it."""

import json
from dataclasses import dataclass

import numpy as np
import pytest
import spacy
from helpers import SAMPLE, TINY
from spacy.tokens import Doc, DocBin, Span, Token
from spacy.tokens.underscore import Underscore
from spacy.training import Example
from spacy.vocab import Vocab

import spacy_probe as sp
from spacy_probe.common.impact import Impact
from spacy_probe.common.parse import Parse
from spacy_probe.common.supervision import Supervision
from spacy_probe.decoders import arc_probabilities
from spacy_probe.decoders.argmax import Argmax
from spacy_probe.decoders.eisner import Eisner, RootedEisner
from spacy_probe.pipeline.annotate import Annotator
from spacy_probe.pipeline.docs import docs_treebank
from spacy_probe.pipeline.extensions import offer_extensions
from spacy_probe.pipeline.scorer import score_examples
from spacy_probe.pipeline.storage import span_text

TEXT = 'The heron can\'t swim. It wades; we watch "it" daily.'


def probed(doc, heads, name="probe", decoder=None, impact=None, overwrite=False):
    """The Doc as one sentence, with these heads (as in CoNLL-U) from a probe."""
    doc = Doc(Vocab(), doc.split("|")) if isinstance(doc, str) else doc
    impact = impact or Impact(np.ones((len(doc), len(doc))))
    annotate = Annotator(name, decoder or Eisner(), Supervision("none", "."), overwrite=overwrite)
    annotate(doc, [doc[:]], [Parse(np.array(heads), impact)], [False])
    return doc


def parsed(words="Owls|hunt|mice", heads=(1, 1, 1), deps="nsubj|ROOT|obj"):
    return Doc(Vocab(), words.split("|"), heads=[*heads], deps=deps.split("|"))


def structure(doc):
    return [(t.head.i, t.dep_, t.is_sent_start, t.left_edge.i, t.right_edge.i) for t in doc]


def reloaded(doc):
    stored = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin().from_bytes(stored).get_docs(Vocab()))


def untrained(pipe):
    nlp = spacy.blank("en")
    options = {"parser": {"min_action_freq": 1}, "sentencizer": {"punct_chars": [";"]}}
    nlp.add_pipe(pipe, config=options.get(pipe, {}))
    gold = [*sp.read_conllu(SAMPLE, nlp.vocab)][:6]
    nlp.initialize(lambda: [Example(nlp.make_doc(doc.text), doc) for doc in gold])
    return nlp


@pytest.mark.parametrize("later", ["parser", "senter", "sentencizer"])
def test_a_later_parser_or_splitter_gives_what_it_gives_alone(later):
    nlp = untrained(later)
    alone = structure(nlp(TEXT))
    nlp.add_pipe("saliency_parser", first=True, config={"model": {"name": TINY}, "overwrite": True})
    doc = nlp(TEXT)
    assert structure(doc) == alone
    assert None not in [token._.induced_head for token in doc]
    with nlp.select_pipes(disable=later):
        assert all(token.head == token._.induced_head for token in nlp(TEXT))


def test_token_head_follows_the_last_probe():
    doc = probed(probed("a|b|c", [0, 1, 2], "first"), [2, 3, 0], "second")
    assert [t.head.i for t in doc] == [t._.induced_head.i for t in doc] == [1, 2, 2]
    no_tree = probed(reloaded(doc), [2, 1, 2], "third", Argmax())
    assert structure(no_tree) == structure(probed("a|b|c", [2, 1, 2], decoder=Argmax()))
    assert not no_tree.has_annotation("DEP") and len([*no_tree.sents]) == 1


@pytest.mark.parametrize("deps", ["nsubj|ROOT|obj", "dep|ROOT|dep"])
def test_no_number_of_probes_replaces_a_users_parse(deps):
    doc = probed(probed(parsed(deps=deps), [0, 1, 2], "first"), [2, 3, 0], "second")
    assert structure(doc) == structure(parsed(deps=deps))


def test_a_parsers_tree_that_looks_like_the_probes_is_still_the_parsers():
    doc = probed(parsed(deps="dep|ROOT|dep"), [2, 0, 2], "first")
    assert structure(probed(doc, [0, 1, 2], "second")) == structure(parsed(deps="dep|ROOT|dep"))
    assert sp.arcs(doc)["probe"].unique().tolist() == ["first", "second", "parser"]


def test_a_retokenised_parse_of_ours_is_replaced():
    doc = probed("a|b|c|d", [0, 1, 2, 3])
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:3])
    assert [token.head.i for token in probed(doc, [2, 3, 0])] == [1, 2, 2]


def test_a_probe_is_given_composed_text():
    text = span_text(Doc(Vocab(), ["Zoe\u0308", "!"], [False, True])[:])
    assert (text.words, text.spaces) == (("Zo\xeb", "!"), (False, True))


@pytest.fixture
def just_installed(monkeypatch):
    for kind in ("doc", "span", "token"):
        monkeypatch.setattr(Underscore, f"{kind}_extensions", {})
    return offer_extensions


@pytest.mark.parametrize("users_first", [True, False])
def test_a_users_extensions_stay_theirs(just_installed, users_first):
    if not users_first:
        just_installed()
        assert not hasattr(parsed()[0]._, "gold_head")
    Token.set_extension("gold_head", default="mine")
    Span.set_extension("impact", getter=lambda span: "huge")
    just_installed()
    doc = probed(next(sp.read_conllu(SAMPLE, Vocab())), [0, 1, 2, 3, 4, 5])
    assert (doc[0]._.gold_head, doc[:]._.impact) == ("mine", "huge")
    assert sp.arcs(doc)["gold_head"].tolist() == [2, 3, 0, 5, 3, 3]
    assert "<svg" in sp.render_heatmap(doc, against="gold")


def test_stored_docs_are_readable_with_no_pipe_and_no_import(just_installed):
    doc = reloaded(probed("a|b", [2, 0]))
    for extensions in Underscore.get_state():
        extensions.clear()
    just_installed()
    assert (doc[0]._.induced_head.i, doc[:]._.impact.shape, [*doc._.probes]) == (
        1,
        (2, 2),
        ["probe"],
    )


def test_arc_probabilities_keep_the_decoders_options_and_root_scores():
    generator = np.random.default_rng(0)
    impact = Impact(generator.random((4, 4), np.float32), generator.random(4, np.float32))
    doc = probed("a|\u200b|b|.", [0, 1, 1, 1], decoder=RootedEisner(True), impact=impact)
    expected = arc_probabilities(RootedEisner(True), impact, ["a", "\u200b", "b", "."])
    as_json = json.loads(json.dumps(doc.to_json(underscore=["probe_records"])))
    for copy in (doc, reloaded(doc), Doc(Vocab()).from_json(as_json)):
        assert np.array_equal(copy[:]._.arc_probabilities, expected)
    assert np.array_equal(doc[2:]._.arc_probabilities, expected[2:, 2:])
    assert doc[:3].as_doc(copy_user_data=True)[:]._.arc_probabilities is None
    assert sp.render(doc, shade=True).views[0].below.probabilities.tolist() == [
        expected[i, 0] for i in range(4)
    ]


def test_a_decoder_that_cannot_be_rebuilt_still_gives_heads():
    @dataclass(frozen=True)
    class Unregistered(Argmax):
        weights: list

    doc = reloaded(probed("a|b", [2, 1], decoder=Unregistered([1])))
    with pytest.raises(sp.ProbeError, match="import the code that registers it"):
        doc[:]._.arc_probabilities  # noqa: B018
    table = sp.arcs(doc)
    assert table["head"].tolist() == [2, 1] and table["probability"].isna().all()


def test_arcs_has_a_row_per_word_and_probe():
    doc = parsed("Owls| |hunt|mice", [2, 0, 2, 2], "nsubj|dep|ROOT|obj")
    matrix = np.array([[0, 0, 3, 1], [0, 0, 0, 0], [1, 0, 0, 4], [1, 0, 1, 0]])
    table = sp.arcs([probed(doc, [3, 1, 4, 1], decoder=Argmax(), impact=Impact(matrix))])
    assert table[["probe", "token", "id", "head"]].to_numpy().tolist() == [
        *(["probe", 0, 1, 2], ["probe", 2, 2, 3], ["probe", 3, 3, 1]),
        *(["parser", 0, 1, 2], ["parser", 2, 2, 0], ["parser", 3, 3, 2]),
    ]
    assert table["probability"][:3].tolist() == [0.75, 0.8, 0.5]
    assert table[["gold_head", "correct"]].isna().all(axis=None) and sp.arcs([]).empty
    gold = sp.arcs(probed(next(sp.read_conllu(SAMPLE, Vocab())), [2, 0, 2, 5, 3, 3]))
    assert gold["correct"].tolist() == [True, False, False, True, True, True]
    assert gold["gold_probability"][0] == gold["probability"][0] > 0


def test_a_trained_parsers_tree_is_written_and_drawn(tmp_path):
    doc = parsed("Owls| |hunt|mice", [1, 2, 2, 2], "nsubj|dep|ROOT|obj")  # Owls hangs on a space
    sp.write_conllu([doc], tmp_path / "parser.conllu")
    lines = [line.split("\t") for line in (tmp_path / "parser.conllu").read_text().splitlines()]
    arcs = [(line[1], *line[6:8]) for line in lines if len(line) == 10]
    assert arcs == [("Owls", "2", "nsubj"), ("hunt", "0", "root"), ("mice", "2", "obj")]
    (view,) = sp.render(probed(doc, [0, 1, 1, 3]), against="parser").views
    assert (view.upper.heads, view.lower.heads) == ([2, 0, 2], [0, 1, 2])
    assert view.upper.labels == ["nsubj", "root", "obj"]
    with pytest.raises(sp.ProbeError, match="no whole gold tree"):
        sp.render(doc, against="gold")


def test_neither_gold_nor_a_probe_passes_for_a_parser_nor_a_probe_for_gold():
    for doc in (next(sp.read_conllu(SAMPLE, Vocab())), probed("a|b", [0, 1])):
        with pytest.raises(sp.ProbeError, match="no trained parser's tree"):
            docs_treebank([doc], "parser")
    with pytest.raises(sp.ProbeError, match="no whole gold tree"):
        docs_treebank([probed("a|b", [0, 1])])


def test_docs_become_a_treebank(nlp):
    treebank = docs_treebank(sp.read_conllu(SAMPLE, nlp.vocab))
    lines = [line for line in SAMPLE.read_text().splitlines() if line[:1].isdigit()]
    assert ["\t".join(row) for sentence in treebank.sentences for row in sentence.rows] == lines
    assert treebank.lang == "en"
    assert docs_treebank(parsed()).sentences[0].heads.tolist() == [2, 0, 2]
    with pytest.raises(sp.ProbeError, match="never given a head"):
        docs_treebank(parsed(heads=[1, 1, 2], deps="nsubj|ROOT|"))


def test_words_with_no_gold_head_are_not_scored():
    reference = parsed("a|b|c|d|e", [1, 1, 2, 1, 4], "nsubj|ROOT||obj|")
    example = Example(probed(Doc(reference.vocab, [*"abcde"]), [2, 0, 2, 3, 4]), reference)
    scores = score_examples([example], "probe", sp.Scoring())
    assert (scores["probe_uas"], scores["probe_uuas"], scores["probe_root"]) == (2 / 3, 1 / 2, 1)
    assert scores["probe_baselines"]["fixed -1"]["uas"] == 1 / 3
    assert set(scores["probe_per_relation"]) == {"nsubj", "root", "obj"}
    assert scores["probe_per_relation"]["root"]["uuas"] is None
    json.dumps(scores, allow_nan=False)


def test_a_parser_is_scored_without_the_gold_that_it_would_leave_in_place():
    nlp = untrained("parser")
    docs = [*nlp.pipe(sp.read_conllu(SAMPLE, nlp.vocab, bare=True))]
    for doc, heads in zip(docs, sp.score(SAMPLE, docs, heads="parser").heads, strict=True):
        alone = nlp(
            Doc(
                nlp.vocab,
                [t.text for t in doc],
                [bool(t.whitespace_) for t in doc],
                sent_starts=[t.i == 0 for t in doc],
            )
        )
        assert heads.tolist() == [0 if t.head == t else t.head.i + 1 for t in alone]
    assert docs[0][0]._.gold_head.i == 1 and not docs[0].has_annotation("POS")
    with pytest.raises(sp.ProbeError, match="bare=True"):
        sp.score(SAMPLE, nlp.pipe(sp.read_conllu(SAMPLE, nlp.vocab)))
