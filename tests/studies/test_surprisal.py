"""The oracles are plain loops over stock transformers, on the sentence as it is written."""

import io
import math

import numpy as np
import pandas as pd
import pytest
import spacy
import torch
import transformers as hf
from helpers import RICH, SAMPLE, TINY
from hypothesis import given
from hypothesis import strategies as st
from published import write_blimp
from toys import save_toy

import spacy_probe as sp
from spacy_probe.common.words import Text
from spacy_probe.models.vocabulary import Vocabulary
from spacy_probe.models.written import as_written

SENTENCES = ["The heron can't swim, oddly.", "The heron can not", "She saw owls", "Owls"]


@pytest.fixture(scope="module", params=["gpt2", "opt"])  # one tuned, one stock
def causal(request, tmp_path_factory):
    return save_toy(request.param, tmp_path_factory.mktemp(request.param))


def between_spaces(folder, sentence):
    """Each word's (corrected, plain) surprisal, by equation 10 of Pimentel and Meister."""
    tokenizer = hf.AutoTokenizer.from_pretrained(folder)
    model = hf.AutoModelForCausalLM.from_pretrained(folder)
    spaced = [n for piece, n in tokenizer.get_vocab().items() if piece[0] == "Ġ"]

    def next_piece(text):
        ids = [tokenizer.bos_token_id, *text]
        with torch.no_grad():
            return model(torch.tensor([ids])).logits[0, -1].double().softmax(-1)

    found, ids, before = [], [], 1 - next_piece([])[spaced].sum()
    for number, word in enumerate(sentence.split()):
        chance = 1.0
        for piece in tokenizer(" " * bool(number) + word)["input_ids"]:
            chance *= next_piece(ids)[piece]
            ids.append(piece)
        after = next_piece(ids)[[*spaced, tokenizer.eos_token_id]].sum()
        found.append([-math.log2(chance * after / before), -math.log2(chance)])
        before = after
    return np.array(found)


def test_causal_surprisal_with_and_without_the_correction(causal):
    table = sp.surprisal(SENTENCES, model=causal, words="spaces")
    assert table["form"].tolist() == " ".join(SENTENCES).split()
    expected = np.concatenate([between_spaces(causal, sentence) for sentence in SENTENCES])
    found = table[["surprisal", "surprisal_uncorrected"]].to_numpy()
    np.testing.assert_allclose(found, expected, atol=2e-4)
    assert abs(found[:, 0] - found[:, 1]).max() > 0.1

    tokens = sp.surprisal(SENTENCES[0], model=causal, lang="en")
    assert tokens["form"].tolist() == ["The", "heron", "ca", "n't", "swim", ",", "oddly", "."]
    joined = tokens.groupby(np.array([0, 1, 2, 2, 3, 3, 4, 4]))
    np.testing.assert_allclose(joined[[*table][3:5]].sum(), expected[:5], atol=2e-4)


def test_a_long_sentence_gives_each_word_the_most_context(tmp_path):
    folder = save_toy("gpt2", tmp_path, n_positions=8)
    words = [
        "The",
        "heron",
        "can",
        "not",
        "swim",
        "by",
        "the",
        "old",
        "mill",
        "and",
        "it",
        "flew",
        "off",
    ]  # a piece each
    found = sp.surprisal([" ".join(words)], model=folder)["surprisal"]
    assert len(found) == 13 and np.isfinite(found).all()
    np.testing.assert_allclose(found[:6], between_spaces(folder, " ".join(words[:6]))[:, 0], 1e-4)


def pseudo_log_likelihood(sentence):
    """By the tokenizer's own words: each piece with the later ones of its word masked too."""
    tokenizer, model = (
        auto.from_pretrained(TINY) for auto in (hf.AutoTokenizer, hf.AutoModelForMaskedLM)
    )
    encoding, bits = tokenizer(sentence), {}
    words = encoding.word_ids()
    for at, word in enumerate(words):
        if word is not None:
            ids = torch.tensor(encoding["input_ids"])
            ids[[i for i in range(at, len(ids)) if words[i] == word]] = tokenizer.mask_token_id
            log = model(ids[None]).logits[0, at].log_softmax(-1)[encoding["input_ids"][at]]
            bits[word] = bits.get(word, 0) - log.item() / math.log(2)
    return [*bits.values()]


def test_masked_surprisal_hides_a_words_later_pieces():
    sentence = "The unflappable heron swims."
    found = sp.surprisal(sentence, model=TINY, lang="en")
    np.testing.assert_allclose(found["surprisal"], pseudo_log_likelihood(sentence), atol=1e-3)


@pytest.fixture(scope="module", params=["openai-community/gpt2", TINY])
def tokenizer(request):
    return hf.AutoTokenizer.from_pretrained(request.param)


@pytest.fixture(scope="module")
def vocabulary(tokenizer):
    return Vocabulary.of(tokenizer, "natural")


PARTS = ["ca", "n't", "do", "gon", "na", ".", '"', "can", "not", "'s", "é", "我", "们", "-", "10"]


@given(st.lists(st.tuples(st.sampled_from(PARTS), st.booleans()), min_size=1, max_size=7))
def test_the_model_is_fed_the_tokenizers_own_pieces(tokenizer, vocabulary, parts):
    text, units = as_written(Text.of(*zip(*parts, strict=True)), vocabulary)
    written = "".join(word + " " * space for word, space in parts).strip()
    fed = [piece for unit in vocabulary.by_word(text) for piece in unit]
    assert fed == tokenizer(written, add_special_tokens=False)["input_ids"]
    assert [unit for unit in units if unit is not None] == [*range(len(text))]


def test_a_piece_goes_to_the_word_that_it_starts_in(vocabulary):
    text = Text.of(["I", "do", "n't", "can", "not", "."], [1, 0, 1, 0, 0, 0])
    written = as_written(text, vocabulary)
    assert written.text.words == ("I", "don", "'t", "cannot", ".")
    assert written.units == [0, 1, 2, 3, None, 4]


def test_docs_join_their_arcs(nlp, tiny_folder):
    docs = [*nlp.pipe(["Owls hunt.  Mice\nhide.", "", "It flew."])]
    table, arcs = sp.surprisal(docs, model=tiny_folder), sp.arcs(docs)
    both = arcs.merge(table, on=["doc", "sentence", "token", "id", "form"], validate="1:1")
    assert len(both) == len(arcs) == len(table) == 9
    plain = sp.surprisal("Owls hunt. Mice hide. It flew.", model=tiny_folder, lang="en")
    assert plain["sentence"].tolist() == [0] * 3 + [1] * 3 + [2] * 3
    np.testing.assert_allclose(both["surprisal"], plain["surprisal"], atol=1e-4)


def test_a_contraction_is_read_as_written(tmp_path, cli):
    (path := tmp_path / "es.conllu").write_text(RICH.partition("\n\n")[0] + "\n\n", "utf-8")
    table = pd.read_csv(io.StringIO(cli("surprisal", path, "--model", TINY).stdout))
    assert table.loc[1:2, "form"].tolist() == ["a", "el"] and table.loc[2, "surprisal"] == 0
    expected = pseudo_log_likelihood("Vamos al río y ellos al mar.")
    np.testing.assert_allclose(table["surprisal"].drop([2, 7]), expected, atol=1e-3)
    docs = sp.read_conllu(path, spacy.blank("es").vocab)
    np.testing.assert_allclose(sp.surprisal(docs, model=TINY)["surprisal"], table["surprisal"])


def test_what_cannot_be_measured_is_refused(tmp_path, cli):
    with pytest.raises(sp.ProbeError, match="There is no file my notes.txt"):
        sp.surprisal("my notes.txt", model=TINY)
    with pytest.raises(sp.ProbeError, match="no trained language-model head"):
        sp.surprisal("Owls hunt.", model=save_toy("t5", tmp_path))
    with pytest.raises(sp.ProbeError, match="no use for a method"):
        sp.surprisal("Owls hunt.", model=TINY, method="saliency")
    assert "would change the input" in cli("surprisal", SAMPLE, "-o", SAMPLE, code=1).output


def test_pairs_compare_total_log_probabilities(causal, tmp_path, cli):
    blimp, out = write_blimp(tmp_path / "blimp"), tmp_path / "out"
    shown = cli("pairs", blimp, "-o", out, "--model", causal, "--model", TINY).stdout
    assert "control: shorter sentence" in shown and "Supervision: none" in shown
    results = sp.load_stimuli(out)
    items = results.items
    assert len(items) == 12 and items["pairID"].tolist() == ["0", "1", "2"] * 4
    for row in items.iloc[[0, 4]].itertuples():
        good, bad = (between_spaces(causal, s)[:, 1].sum() for s in row[2:4])
        assert [row.good_log_probability, row.margin] == pytest.approx(
            [-good, bad - good], abs=1e-3
        )
        assert row.correct == (good < bad)
    masked = -sum(pseudo_log_likelihood(items.loc[9, "sentence_bad"]))
    assert items.loc[9, "bad_log_probability"] == pytest.approx(masked, abs=1e-3)

    accuracy = results.summary.query("measure == 'correct'").set_index(["model", "condition"])
    own = items.groupby(["model", "UID"])["correct"].mean()
    assert accuracy.loc[own.index, "mean"].tolist() == pytest.approx(own.tolist())
    assert accuracy.loc[(items["model"][0], "all"), "items"] == 6
    assert accuracy.loc["shorter sentence", "mean"].tolist() == [1, 0.5, 0.75]


def test_a_pair_of_equal_sentences_is_no_hit():
    table = pd.DataFrame({"good": ["Owls hunt."], "bad": ["Owls  hunt."]})
    results = sp.pairs(table, model=TINY)
    assert results.items["correct"].tolist() == [False] and "the same" in results.notes[0]
