"""The model reads the sentence as written. The oracle is the tokenizer, given the plain text."""

from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from spacy_probe.common.words import Text
from spacy_probe.compute.measuring import prepare
from spacy_probe.models import Checkpoint, Encoder, load_checkpoint
from spacy_probe.models.vocabulary import Vocabulary

ROBERTA, XLMR = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"
BYTES = [ROBERTA, "answerdotai/ModernBERT-base", "openai-community/gpt2"]
SPACED = [*BYTES, XLMR]


def text(marked):
    """A bar is a word boundary without a space."""
    chunks = [chunk.split("|") for chunk in marked.split(" ")]
    spaces = [at == len(chunk) - 1 for chunk in chunks for at in range(len(chunk))]
    return Text.of(sum(chunks, []), spaces)


@cache
def loaded(name):
    tokenizer = AutoTokenizer.from_pretrained(name)
    return tokenizer, Vocabulary.of(tokenizer, "natural")


def tokens(name, marked):
    tokenizer, vocabulary = loaded(name)
    return [tokenizer.convert_ids_to_tokens(ids) for ids in vocabulary.by_word(text(marked))]


@pytest.mark.parametrize("name", SPACED)
@pytest.mark.parametrize(
    "marked",
    ["The keys|, Zoë|'s keys|, are (|still|) here|.", "猫|は 日本語|を|話す|。", "«|Да|» 🦩 !"],
)
def test_the_pieces_are_those_of_the_plain_text(name, marked):
    tokenizer, vocabulary = loaded(name)
    expected = tokenizer(marked.replace("|", ""), add_special_tokens=False)["input_ids"]
    assert sum(vocabulary.by_word(text(marked)), []) == expected


def test_only_a_piece_that_spans_two_words_is_cut():
    assert tokens(ROBERTA, "I ca|n't (|go|)|.") == [
        *(["I"], ["Ġca"], ["n", "'t"]),
        *(["Ġ("], ["go"], [")"], ["."]),
    ]
    assert tokens(XLMR, "a 日本|語 can|not") == [["▁a"], ["▁", "日本"], ["語"], ["▁can"], ["not"]]


@pytest.mark.parametrize("name", SPACED)
@given(st.lists(st.tuples(st.text("antéя日本語のです.)'", min_size=1, max_size=3), st.booleans())))
def test_each_words_pieces_spell_that_word(name, pairs):
    tokenizer, vocabulary = loaded(name)
    words, spaces = ["So", *(word for word, _ in pairs)], [True, *(space for _, space in pairs)]
    by_word = vocabulary.by_word(Text.of(words, spaces))
    assert [tokenizer.decode(ids).strip() for ids in by_word] == words
    written = "".join(word + " " * space for word, space in zip(words, spaces, strict=True))
    assert (
        tokenizer.decode(sum(by_word, []), clean_up_tokenization_spaces=False) == written.rstrip()
    )


def test_wordpiece_reads_word_by_word():
    name = "google-bert/bert-base-cased"
    assert tokens(name, "I ca|n't|.") == [["I"], ["ca"], ["n", "'", "t"], ["."]]


@pytest.mark.parametrize("name", [ROBERTA, XLMR])
def test_every_word_can_be_given_a_space(name):
    sentence, tokenizer = text("Zoë ca|n't|."), loaded(name)[0]
    if name == ROBERTA:
        tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True)
    expected = tokenizer(list(sentence), is_split_into_words=True, add_special_tokens=False)
    by_word = Vocabulary.of(loaded(name)[0], "every_word").by_word(sentence)
    assert sum(by_word, []) == expected["input_ids"]


def test_a_word_that_was_added_to_the_vocabulary_keeps_its_piece():
    tokenizer = AutoTokenizer.from_pretrained(ROBERTA)
    tokenizer.add_tokens(["zorblax"])
    by_word = Vocabulary.of(tokenizer, "natural").by_word(text("a zorblax|."))
    assert sum(by_word, []) == tokenizer("a zorblax.", add_special_tokens=False)["input_ids"]


def test_a_tokenizer_from_a_format_1_pipeline_loses_its_forced_space(shrunk, tmp_path):
    model = load_checkpoint(shrunk(ROBERTA)).model
    forced = AutoTokenizer.from_pretrained(ROBERTA, add_prefix_space=True)
    old = Checkpoint(forced, model, name="old", revision=None, has_lm_head=True, random_seed=None)
    old.tokenizer.save_pretrained(tmp_path)
    saved_again = Checkpoint(AutoTokenizer.from_pretrained(tmp_path), model, **old.provenance())
    for checkpoint in (old, saved_again):
        (pieces,) = Encoder(checkpoint).split(text("Go home|."))
        assert pieces.ids.tolist() == loaded(ROBERTA)[0]("Go home.")["input_ids"]


def test_a_line_end_between_words_is_a_space_and_a_soft_hyphen_is_not(encoder):
    sentence = Text.of(["a", "\n", "b", "\u00ad", "c", "\u200b", "d"], [0, 0, 0, 0, 0, 1, 0])
    (shown,) = prepare(encoder, [], [sentence], None).places
    assert shown == Text(("a", "b", "c", "d"), (True, False, True, False))


@pytest.mark.parametrize("name", [*SPACED, "google-bert/bert-base-cased"])
def test_a_special_token_in_the_text_is_text(name):
    literal = ["a", "[MASK]", "[SEP]", "<s>", "</s>", "<mask>", "x<pad>y", "<|endoftext|>"]
    tokenizer, vocabulary = loaded(name)
    ids = sum(vocabulary.by_word(Text.of(literal)), [])
    assert not set(ids) & set(tokenizer.all_special_ids)
    assert tokenizer.decode(ids).replace(" ", "") == "".join(literal)
