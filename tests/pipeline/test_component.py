import pickle
import shutil

import numpy as np
import pytest
import spacy
import torch
from helpers import SAMPLE, TINY, assert_close, matrix
from spacy import displacy
from spacy.tokens import Doc
from spacy.training import Example

import spacy_probe
from spacy_probe import ProbeError

TEXT = "The heron can't swim. It wades in the shallow river."


def heads(doc):
    return [token._.induced_head.i for token in doc]


def test_it_finds_sentences_and_fills_the_parse(nlp, encoder):
    doc = nlp(TEXT)
    assert [len(sentence) for sentence in doc.sents] == [6, 7]
    assert heads(doc) == [token.head.i for token in doc]
    for sentence in doc.sents:
        assert_close(sentence._.impact, matrix(encoder, "saliency", [t.text for t in sentence]))
        assert sentence.root._.induced_head == sentence.root
    drawn = displacy.render(doc, options={"collapse_punct": False})
    assert drawn.count('class="displacy-arrow"') == len(doc) - 2
    assert (doc[0]._.gold_head, doc[0]._.gold_dep, doc[:]._.impact) == (None, None, None)


@pytest.mark.parametrize(
    ("lang", "name"), [("en", "cased"), ("zh", "chinese"), ("fr", "multilingual-cased")]
)
def test_the_model_follows_the_language(lang, name):
    parser = spacy.blank(lang).add_pipe("saliency_parser")
    assert parser.settings.model == {"name": f"google-bert/bert-base-{name}"}


def test_chinese_is_parsed_in_words_unless_a_pipe_was_trained_on_characters(make_nlp, tmp_path):
    nlp = make_nlp("zh")
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert [token.text for token in pipeline("中国文化。")] == ["中国", "文化", "。"]
        assert [token.text for token in pipeline("中国文化 大 。")] == ["中国文化", "大", "。"]
    assert len(spacy.load(tmp_path, exclude=["saliency_parser"])("中国文化。")) == 5
    nlp.add_pipe("tagger")
    assert len(nlp.make_doc("中国文化。")) == 5


def test_a_missing_fitted_folder_is_named_on_first_use(make_nlp):
    with pytest.raises(ProbeError, match="nope"):
        make_nlp(fitted="nope")(TEXT)


def test_two_probes_sit_side_by_side(make_nlp, nlp, encoder):
    both = make_nlp()
    block = {"@probe_methods": "perturbed_masking", "layer": 1}
    config = {"model": {"name": TINY}, "method": block, "decoder": "argmax"}
    both.add_pipe("saliency_parser", name="masking", config=config)
    doc = both(TEXT)
    assert [head.i for head in doc._.probes["saliency_parser"].heads] == heads(nlp(TEXT))
    assert [head.i for head in doc._.probes["masking"].heads] == heads(doc) != heads(nlp(TEXT))
    expected = matrix(encoder, "perturbed_masking", [token.text for token in doc[:6]], layer=1)
    assert_close(doc._.probes["masking"].impacts[0], expected)


def test_a_graph_that_is_no_tree_leaves_the_parse_alone(make_nlp):
    doc = make_nlp(decoder="argmax")(TEXT)
    assert not doc.has_annotation("DEP")
    assert [sentence._.impact.shape for sentence in doc.sents] == [(6, 6), (7, 7)]


def test_a_parse_is_overwritten_only_when_asked(nlp, make_nlp):
    kept, replaced = (
        pipeline(next(spacy_probe.read_conllu(SAMPLE, nlp.vocab)))
        for pipeline in (nlp, make_nlp(overwrite=True))
    )
    gold = [1, 2, 2, 4, 2, 2]
    assert [token.head.i for token in kept] == gold != heads(kept)
    assert [token.head.i for token in replaced] == heads(kept)
    assert [token._.gold_head.i for token in replaced] == gold


@pytest.mark.parametrize("config", [{}, {"decoder": "mst"}, {"protocol": "best"}])
def test_whitespace_is_never_a_head_and_changes_no_tree(make_nlp, config):
    def arcs(doc):
        return [(t.text, t.head.text) for t in doc if t.text.strip("\u200b \n\t")]

    nlp = make_nlp(**config)
    doc = nlp("\n The   heron \u200b can't swim.\n\nIt wades \t in the shallow river.\n")
    assert arcs(doc) == arcs(nlp(TEXT))
    assert all(token.head.text.strip("\u200b \n\t") for token in doc)
    assert len([*doc.sents]) == 2


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Yes",
        "🦉 likes ☃\ufe0f \u0301 \U000f0000",
        "a [MASK] or [SEP]",
        "see http://a.bc/" + "d/" * 95,
    ],
)
def test_odd_texts_give_one_tree(nlp, text):
    doc = nlp(text)
    assert sum(token._.induced_head == token for token in doc) == bool(text)
    assert np.count_nonzero(doc[:]._.impact if text else 0) == len(doc) * (len(doc) - 1)


def test_pipe_agrees_with_single_calls_in_any_batch_or_process(nlp):
    texts = [line[9:] for line in SAMPLE.read_text().splitlines() if line.startswith("# text")][:12]
    expected = [heads(nlp(text)) for text in texts]
    assert [*map(heads, nlp.pipe(texts[::-1]))] == expected[::-1]
    threads = torch.get_num_threads()
    torch.set_num_threads(2)  # a pool of threads is what a fork can break
    try:
        nlp(texts[0])
        assert [*map(heads, nlp.pipe(texts, batch_size=5, n_process=2))] == expected
    finally:
        torch.set_num_threads(threads)


def test_the_error_handler_gets_only_the_culprit(make_nlp):
    nlp = make_nlp(method={"@probe_methods": "perturbed_masking", "max_words": 3})
    with pytest.raises(ProbeError, match="max_words"):
        list(nlp.pipe(["one two three four"]))
    failed = []
    nlp.set_error_handler(lambda name, pipe, docs, error: failed.extend(d.text for d in docs))
    assert [doc.text for doc in nlp.pipe(["a b", "a b c d", "c d"])] == ["a b", "c d"]
    assert failed == ["a b c d"]


@pytest.mark.parametrize("source", [TINY, "FacebookAI/roberta-base", "answerdotai/ModernBERT-base"])
def test_a_saved_pipeline_needs_no_source(tiny_folder, shrunk, make_nlp, tmp_path, source):
    folder = shutil.copytree(tiny_folder if source == TINY else shrunk(source), tmp_path / "model")
    nlp = make_nlp(model={"name": str(folder)}, protocol="best")
    nlp.to_disk(tmp_path / "pipeline")
    expected = nlp(TEXT)[:6]._.impact
    shutil.rmtree(folder)
    loaded = spacy.load(tmp_path / "pipeline")
    again = make_nlp(model={"name": "unused"}, protocol="best").from_bytes(loaded.to_bytes())
    for other in (loaded, again, pickle.loads(pickle.dumps(nlp))):
        assert np.array_equal(other(TEXT)[:6]._.impact, expected)


def test_load_time_overrides_win_over_saved_settings(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path, config={"components": {"saliency_parser": {"decoder": "argmax"}}})
    assert not loaded(TEXT).has_annotation("DEP")


def test_it_lives_beside_a_trained_parser_and_a_stock_transformer(nlp, tiny_folder):
    full = spacy.blank("en")
    full.add_pipe("transformer", config={"model": {"name": tiny_folder}})
    full.add_pipe("parser", config={"min_action_freq": 1})
    full.add_pipe("saliency_parser", config={"model": {"name": tiny_folder}})
    examples = [
        Example(full.make_doc(d.text), d) for d in spacy_probe.read_conllu(SAMPLE, full.vocab)
    ]
    optimizer = full.initialize(lambda: examples)
    full.update(examples[:8], sgd=optimizer, exclude=["transformer"])
    doc, parsed = full(TEXT), full(TEXT, disable=["saliency_parser"])
    assert [(t.head.i, t.dep_) for t in doc] == [(t.head.i, t.dep_) for t in parsed]
    assert doc._.probes["saliency_parser"].sentences == [*doc.sents]
    assert doc._.trf_data is not None


def test_nlp_evaluate_agrees_with_a_corpus_run(nlp, run):
    docs = [*spacy_probe.read_conllu(SAMPLE, nlp.vocab)]
    scores = nlp.evaluate([Example(nlp.make_doc(doc.text), doc) for doc in docs])
    table = spacy_probe.scores(run).set_index(["system", "punctuation"])
    assert scores["saliency_parser_uas"] == table.loc[("model", "with"), "uas"]
    assert scores["saliency_parser_ned_no_punct"] == table.loc[("model", "without"), "ned"]
    baseline = scores["saliency_parser_baselines"]["fixed -1"]
    assert baseline["uuas"] == table.loc[("fixed -1", "with"), "uuas"]
    assert "det" in scores["saliency_parser_per_relation"]


def test_words_that_are_tokenised_differently_count_as_wrong(nlp):
    gold = Doc(nlp.vocab, ["New York"], [False], heads=[0], deps=["ROOT"])
    assert nlp.evaluate([Example(nlp.make_doc("New York"), gold)])["saliency_parser_uas"] == 0


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"protocol": "wu-2020"}, "given the gold root"),
        ({"decoder": "eisnr"}, "Did you mean 'eisner'"),
        ({"fitted": "nope", "decoder": "eisnr"}, "Did you mean 'eisner'"),
        ({"fitted": "nope", "protocol": "bestt"}, "Did you mean 'best'"),
        ({"precision": "float16"}, "Unknown precision"),
        ({"methd": "saliency"}, "methd"),
        ({"method": {"@probe_methods": "saliency", "layr": 1}}, "layr"),
    ],
)
def test_bad_settings_fail_at_once(make_nlp, config, message):
    with pytest.raises(ValueError, match=message):
        make_nlp(**config)
