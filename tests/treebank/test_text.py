import textwrap

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_probe import ProbeError
from spacy_probe.treebank.languages import language_code, tokenizer
from spacy_probe.treebank.text import (
    read_conllu_or_text,
    require_words,
    split_sentences,
    text_sentences,
)

PROSE = [
    "The heron stood in the shallows of the Danube until Dr. Ana Petrova had gone.",
    '"Stay," she said.',
    "See Fig. 4 for the place where it nested in May.",
    "(Nobody has seen it since.)",
    "Was it the same bird that Marta ringed in Vienna?",
]


def split(text, lang="en", **options):
    """The commands' sentences, having checked that the component's are the same."""
    texts = [sentence.text for sentence in text_sentences(text, lang, **options)]
    spans = split_sentences(tokenizer(lang)(text), lang, **options)
    assert [" ".join(span.text.split()) for span in spans if span.text.strip()] == texts
    return texts


def read(tmp_path, text, name="a.txt", **options):
    (tmp_path / name).write_text(text, "utf-8")
    return read_conllu_or_text(tmp_path / name, **options)


@pytest.mark.parametrize(
    ("lang", "sentences"),
    [
        ("en", PROSE),
        ("en", ['"Go!" she said.', 'He said: "It rains.', "We stay.", 'Sit down."', "We sat."]),
        ("en", ['It is 5" long.', "It fits.", 'Mine is 6" long.']),
        ("en", ["Owls (yes, owls! Really) hoot.", "It's the owls' way."]),
        ("en", ["She saw me.", "Tom said no.", "Room No. 4 is free."]),
        ("es", ["Se fue.", "¿Volverá?", "¡Claro!"]),
        ("de", ["Am 3. Mai sagte er: „Geh.“", "„Nein“, sagte sie."]),
        ("fr", ["Il dit : « Pars. »", "« Non », dit-elle."]),
        ("zh", ["他走了。", "2008年他说：“好。”", "“真的？”", "她笑了。"]),
    ],
)
def test_running_text(lang, sentences):
    assert split(("" if lang == "zh" else " ").join(sentences), lang) == sentences


@pytest.mark.parametrize("width", [20, 33, 40, 55, 60, 72, 80, 100, 120])
def test_hard_wrapped_text_gives_the_sentences_of_the_unwrapped(width):
    paragraph = textwrap.fill(" ".join(PROSE), width)
    assert split(f"Herons\n\n{paragraph}\n \n{paragraph}\n") == ["Herons", *PROSE, *PROSE]


@pytest.mark.parametrize(
    "lines",
    [
        PROSE,
        ["A title", *PROSE, "Another title", *PROSE],
        ["the keys are on the table", "the key is on the table", "are the keys on it?"],
        ["The keys to the old cabinet in the hall are on the table"] * 3,
        ["The owl hunts", "The heron waits", "The fox sleeps."],
        ["We met on Elm St.", "Nobody came."],
        ["We saw:", "- two owls", "- a heron", "They left."],
    ],
)
def test_a_sentence_on_each_line(lines):
    assert split("\n".join(lines)) == lines


def test_line_ends_can_be_given_a_meaning():
    text = "Owls hoot. Herons\nwait."
    assert split(text, lines="break") == ["Owls hoot.", "Herons", "wait."]
    assert split(text, lines="whole") == ["Owls hoot. Herons", "wait."]
    assert split("owls\nhoot\n\nherons wait", lines="join") == ["owls hoot", "herons wait"]
    with pytest.raises(ProbeError, match="Unknown lines 'wrap'"):
        split(text, lines="wrap")


def test_sentences_know_their_words_and_lines(tmp_path):
    text = "\nOne owl can't  fly. It\nwalks. So\nit goes.\n\n# Owls\n"
    sentences = read(tmp_path, text, lang="en").sentences
    assert sentences[0].words == ["One", "owl", "ca", "n't", "fly", "."]
    assert [(s.id, s.line) for s in sentences] == [("1", 2), ("2", 2), ("3", 3), ("4", 6)]


@given(st.lists(st.sampled_from([*"\n\n  .?\"'()«。好\u200b\r", "Owl", "owl", "Dr."])).map("".join))
def test_no_text_is_lost(text):
    doc = tokenizer("en")(text)
    assert [token.i for span in split_sentences(doc, "en") for token in span] == [*range(len(doc))]
    written = "".join(word for s in text_sentences(text, "zh") for word in s.words)
    assert written.replace("\u200b", "") == "".join(text.replace("\u200b", "").split())


@pytest.mark.parametrize(
    "text", ["我爱你。", "猫が魚を食べた。", "แมวกินปลาอยู่", "Hi.\n\n他用iPhone拍了照片。"]
)
def test_text_without_spaces_needs_its_language(tmp_path, text):
    with pytest.raises(ProbeError, match=r"a.txt, line \d: .* without spaces"):
        read(tmp_path, text)
    with pytest.raises(ProbeError, match="without spaces"):
        require_words(spacy.blank("xx")(text), "xx")


def test_segmented_or_quoted_chinese_needs_none():
    assert (
        split("我 喜欢 图书馆 。\nThe sign on the gate reads 北京大学 in red.", "xx")[0]
        == "我 喜欢 图书馆 。"
    )
    require_words(Doc(spacy.Vocab(), ["我", "喜欢", "图书馆"], [False] * 3), "xx")


@pytest.mark.parametrize(("name", "lang"), [("zh_x.txt", None), ("en_x.txt", "zh-CN")])
def test_one_language_picks_the_model_and_the_tokenizer(tmp_path, name, lang):
    treebank = read(tmp_path, "我爱你。", name, lang=lang)
    assert (treebank.lang, treebank.sentences[0].words) == ("zh", [*"我爱你。"])
    assert read(tmp_path, "Owls hoot.", "my_notes.txt").lang == "xx"


def test_language_codes():
    codes = {"ZH": "zh", "zh-Hant": "zh", "zho": "zh", "pt_BR": "pt", "eng": "en", "tgl": "tl"}
    codes |= {code: code for code in ("xx", "wo", "no", "lzh", "swl", "qtd")}
    assert {tag: language_code(tag) for tag in codes} == codes
    for unknown in ("english", "jp", "cn", "", "../en", "punctuation"):
        with pytest.raises(ProbeError, match="Unknown language"):
            language_code(unknown)
    assert split("새가 운다. 비가 온다.", "ko") == ["새가 운다.", "비가 온다."]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.CSV", "sentence\nOwls hoot.\n"),
        ("a.txt", 'id,sentence\n1,"Owls, too, hoot."\n'),
        ("a.txt", "1;Owls hoot.\n2;Herons wait.\n"),
        ("a.txt", "1\tOwls hoot.\n2\tHerons wait.\n"),
    ],
)
def test_a_table_is_refused(tmp_path, name, text):
    with pytest.raises(ProbeError, match="is a table"):
        read(tmp_path, text, name)


@pytest.mark.parametrize("line", ["Yes, go.", "1,000 came.", 'I said "go," twice.', "\tGo."])
def test_prose_is_no_table(tmp_path, line):
    assert len(read(tmp_path, f"{line}\n{line}\n").sentences) == 2


def test_conllu_plus_is_not_prose(tmp_path):
    treebank = read(tmp_path, "# global.columns = ID FORM\n1\tOwls\n2\thoot\n")
    assert [sentence.words for sentence in treebank.sentences] == [["Owls", "hoot"]]
