import textwrap

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_probe import ProbeError
from spacy_probe.treebank.inputs import Input, read_each
from spacy_probe.treebank.languages import language_code
from spacy_probe.treebank.splitting import require_words, split_sentences
from spacy_probe.treebank.text import text_sentences
from spacy_probe.treebank.tokenizing import tokenize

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
    spans = split_sentences(tokenize(text, lang), lang, **options)
    assert [" ".join(span.text.split()) for span in spans if span.text.strip()] == texts
    return texts


def read(tmp_path, text, name="a.txt", **options):
    (tmp_path / name).write_text(text, "utf-8")
    return Input(tmp_path / name, **options).treebank()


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
        ("fr", ["Il voit M. Dupont et J. Dupont.", "M. Le Pen a un plan B.", "Il part."]),
        ("de", ["Das war im 19. Jahrhundert.", "Er kam 1990.", "Anna wurde 3.", "Dann ging sie."]),
        ("tr", ["O yıl 2. Dünya Savaşı bitti.", "Herkes döndü."]),
        ("hr", ["Došao je 1. svibnja 2004. godine.", "Ostao je."]),
        ("en", ["• Owls hoot.", "They hunt.", "• Herons wade.", "They fish."]),
        ("en", ["- Owls hoot.", "They hunt."]),
        ("ta", ["விலை ரூ. 500 ஆகும்.", "அவர் வந்தார்."]),
        ("en", ["He met J. Smith in the U.S.", "So did I.", "Then he scored 2.", "Smith left."]),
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
    doc = tokenize(text, "en")
    assert [token.i for span in split_sentences(doc, "en") for token in span] == [*range(len(doc))]
    written = "".join(word for s in text_sentences(text, "zh") for word in s.words)
    assert written.replace("\u200b", "") == "".join(text.replace("\u200b", "").split())


def words(text, lang="xx", **options):
    return [word for sentence in text_sentences(text, lang, **options) for word in sentence.words]


@pytest.mark.parametrize(
    ("lang", "expected"),
    [
        ("zh", "我们|喜欢|图书|，|也|喜欢|音乐|。"),
        ("zh", "我們|喜歡|音樂|和|iPhone|，|http://a.bc/d|。"),
        ("xx", "猫|が|魚|を|見る|。"),
        ("xx", "แมว|กิน|ปลา"),
    ],
)
def test_text_without_spaces_is_cut_into_words(lang, expected):
    text = expected.replace("|", "")
    assert words(text, lang) == expected.split("|")
    with pytest.raises(ProbeError, match="without spaces"):  # a pipeline has its own tokenizer
        require_words(spacy.blank("xx")(text), "xx")


def test_a_users_spaces_between_chinese_words_are_kept():
    spaced = "中华人民共和国 在 1949年 成立 了 。"
    assert words(spaced, "zh") == words(spaced) == spaced.split()
    assert words("我们喜欢音乐 他们喜欢电影", "zh") == [
        "我们",
        "喜欢",
        "音乐",
        "他们",
        "喜欢",
        "电影",
    ]
    require_words(Doc(spacy.Vocab(), ["我", "喜欢", "图书馆"], [False] * 3), "xx")


@pytest.mark.parametrize(
    ("lang", "text"), [("ka", "ეს არის სახლი."), ("hy", "Սա է տուն։"), ("gu", "આ ઘર છે.")]
)
def test_a_sentences_stop_is_a_word_in_any_script(lang, text):
    assert words(text, lang) == [*text[:-1].split(), text[-1]]
    assert words("Սա է։", "hy")[-2:] == ["է", "։"]


def test_words_can_be_what_stands_between_spaces():
    found = text_sentences("Well,  I don't know. Dr. Li does.", "en", words="spaces")
    assert [s.words for s in found] == [["Well,", "I", "don't", "know."], ["Dr.", "Li", "does."]]
    with pytest.raises(ProbeError, match="Did you mean 'spaces'"):
        words("a", words="space")


@pytest.mark.parametrize(("name", "lang"), [("zh_x.txt", None), ("en_x.txt", "zh-CN")])
def test_one_language_picks_the_model_and_the_tokenizer(tmp_path, name, lang):
    treebank = read(tmp_path, "我们喜欢音乐。", name, lang=lang)
    assert (treebank.lang, treebank.sentences[0].words) == ("zh", ["我们", "喜欢", "音乐", "。"])
    assert read(tmp_path, "Owls hoot.", "my_notes.txt").lang == "xx"


def test_each_file_of_a_folder_has_its_own_language(tmp_path):
    (tmp_path / "de_a.txt").write_text("Im 19. Jahrhundert.")
    (tmp_path / "en_a.txt").write_text("Owls don't.")
    found = [(one.lang, one.sentences[0].words) for one in read_each(tmp_path)]
    assert found == [("de", ["Im", "19.", "Jahrhundert", "."]), ("en", ["Owls", "do", "n't", "."])]


@pytest.mark.parametrize("width", [72, 10_000])
@pytest.mark.parametrize("between", [" ", "\n", "\n\n"])
@pytest.mark.parametrize("lines", ["auto", "join"])
def test_reading_in_blocks_changes_no_sentence(monkeypatch, width, between, lines):
    paragraphs = between.join([" ".join(PROSE)] * 12).split("\n")
    text = "\n".join(textwrap.fill(paragraph, width) for paragraph in paragraphs)
    whole = text_sentences(text, "en", lines)
    monkeypatch.setattr("spacy_probe.treebank.text._BLOCK", 300)
    in_blocks = text_sentences(text, "en", lines)
    assert in_blocks == whole and [s.line for s in in_blocks] == [s.line for s in whole]
    assert [s.text for s in whole] == PROSE * 12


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


@pytest.mark.parametrize("row", ["1\t2.5\t3\t4\t5", "\t".join("1234567890"), "1 of _ _"])
def test_a_row_of_figures_is_no_conll(tmp_path, row):
    for lines in (["Owls hoot.", row], [row, "Owls hoot.", "Herons wait."]):
        assert "Owls hoot." in [s.text for s in read(tmp_path, "\n".join(lines)).sentences]


def test_conll_under_another_name_has_its_faults_named_by_line(tmp_path):
    rows = "1\tOwls" + "\t_" * 8 + "\n2\thoot" + "\t_" * 8 + "\n"
    assert read(tmp_path, rows).sentences[0].words == ["Owls", "hoot"]
    with pytest.raises(ProbeError, match="line 3: expected 10"):
        read(tmp_path, rows + "3\tnow\n")


def test_conllu_plus_is_not_prose(tmp_path):
    treebank = read(tmp_path, "# global.columns = ID FORM\n1\tOwls\n2\thoot\n")
    assert [sentence.words for sentence in treebank.sentences] == [["Owls", "hoot"]]
