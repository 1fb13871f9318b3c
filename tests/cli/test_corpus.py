import json
import random
import shutil

import pytest
from helpers import RICH, SAMPLE, is_tree
from spacy.tokens import DocBin
from spacy.vocab import Vocab
from udtools import udeval
from udtools.validator import Validator

import spacy_probe as sp
from spacy_probe.treebank import read_treebank, to_conllu


def head_column(text):
    return [line.split("\t")[6] for line in text.splitlines() if line[:1].isdigit()]


def test_evaluate_prints_baselines_and_reuses_its_matrices(cli, tiny_folder, tmp_path):
    common = ["evaluate", SAMPLE, "--model", tiny_folder, "--cache", tmp_path / "cache"]
    first = cli(*common, "--limit", 25)
    assert (
        "Reused 0 of 25" in first.stderr and "left" in first.stderr and tiny_folder in first.stderr
    )
    assert all(name in first.stdout for name in ("fixed +2", "floating (oracle)", "random tree"))
    second = cli(*common, "--decoder", "argmax", "--output", tmp_path / "out")
    assert "Reused 25 of 40" in second.stderr
    scored = cli("score", SAMPLE, tmp_path / "out/predictions.conllu")
    table = scored.stdout.replace("parser", "model ").split("\n\n")[2]
    assert "random tree" in table and table.split() == second.stdout.split("\n\n")[2].split()


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--method", "perturbed_masking", "--decoder", "mst"],
        ["--protocol", "thesis-2022"],
        ["--protocol", "best"],
    ],
)
def test_scrambling_the_gold_columns_changes_no_prediction(cli, tiny_folder, tmp_path, options):
    generator, scrambled = random.Random(0), []
    for gold in read_treebank(SAMPLE).sentences[:10]:
        heads = [generator.randint(0, word) for word in range(len(gold.words))]
        changed = gold.with_tree(heads, generator.sample(gold.relations, len(heads)))
        scrambled.append(
            type(gold)(tuple(row._replace(upos="X", lemma="x") for row in changed.rows))
        )
    (tmp_path / "scrambled.conllu").write_text(to_conllu(scrambled))
    chosen = dict(zip([option[2:] for option in options[::2]], options[1::2], strict=True))
    runner = sp.Runner(tmp_path / "own cache")
    run = sp.evaluate(tmp_path / "scrambled.conllu", model=tiny_folder, runner=runner, **chosen)
    parsed = cli("parse", SAMPLE, "--limit", 10, "--model", tiny_folder, *options).stdout
    assert [str(head) for head in run.model.heads] == [h for h in head_column(parsed) if h != "_"]


def test_scrambled_gold_does_not_move_the_components_sentences(nlp, tmp_path):
    def induced(heads):
        gold = read_treebank(SAMPLE).sentences[0].with_tree(heads, ["dep"] * 6)
        (tmp_path / "a.conllu").write_text(to_conllu([gold]))
        (doc,) = nlp.pipe(sp.read_conllu(tmp_path / "a.conllu", nlp.vocab))
        return [token._.induced_head.i for token in doc]

    assert induced([2, 3, 0, 5, 3, 3]) == induced([0, 1, 0, 3, 0, 5])


def test_uas_equals_the_official_evaluators(saved, run):
    gold, system = (udeval.load_conllu_file(str(f)) for f in (SAMPLE, saved / "predictions.conllu"))
    assert udeval.evaluate(gold, system)["UAS"].f1 == pytest.approx(sp.scores(run).loc[0, "uas"])


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.conllu", RICH.replace("|Odd", "")), ("a.txt", "An owl  \u200b 🦉 hoots.\n# b")],
    ids=["conllu", "text"],
)
def test_output_is_valid_and_carries_no_gold_relation(cli, tiny_folder, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    cli("parse", tmp_path / name, "--model", tiny_folder, "--output", tmp_path / "out.conllu")
    assert Validator(lang="ud", level=2).validate_files([str(tmp_path / "out.conllu")]).passed()
    for sentence in read_treebank(tmp_path / "out.conllu").sentences:
        assert is_tree(sentence.heads)
        assert {row.deprel for row in sentence.rows} <= {"root", "dep", "_"}
        assert {row.deps for row in sentence.rows} == {"_"}


def test_a_file_without_heads_parses_but_cannot_be_scored(cli, tiny_folder):
    bare = "1\tOwls" + "\t_" * 8 + "\n2\thoot" + "\t_" * 8 + "\n"
    assert "0" in head_column(cli("parse", "-", "--model", tiny_folder, stdin=bare).stdout)
    assert "no gold" in cli("evaluate", "-", "--model", "absent", stdin=bare, code=1).stderr


def test_a_result_that_read_gold_says_so_everywhere(cli, tiny_folder, tmp_path):
    options = ["--protocol", "wu-2020", "--model", tiny_folder, "--limit", 5]
    shown = [
        cli("evaluate", SAMPLE, *options, "--output", tmp_path).stdout,
        cli("score", SAMPLE, tmp_path / "predictions.conllu", "--limit", 5).stdout,
        cli("compare", tmp_path, tmp_path).stdout,
        cli("render", "--run", tmp_path, "--sentence", "sample-02").stdout,
        *(file.read_text() for file in [tmp_path / "report.html", *tmp_path.glob("tables/s*.csv")]),
    ]
    assert all(
        "given the gold root" in text for text in shown if text.count("\n") != 1 or "<svg" in text
    )
    assert json.loads((tmp_path / "metrics.json").read_text())["reads_gold"] is True
    assert "only `evaluate` runs it" in cli("parse", SAMPLE, *options, code=1).stderr


def test_convert(cli, tmp_path):
    (tmp_path / "a.conllu").write_text(RICH)
    cli("convert", tmp_path / "a.conllu", tmp_path / "a.spacy")
    sp.write_conllu(
        DocBin().from_disk(tmp_path / "a.spacy").get_docs(Vocab()), tmp_path / "b.conllu"
    )
    assert (tmp_path / "b.conllu").read_text() == RICH
    cli("convert", SAMPLE, tmp_path / "sud.conllu", "--function-heads")
    run = sp.score(SAMPLE, tmp_path / "sud.conllu", sp.Scoring(heads="function"))
    assert (
        sp.scores(run).loc[0, "uas"]
        == 1
        > sp.scores(sp.score(SAMPLE, tmp_path / "sud.conllu")).loc[0, "uas"]
    )


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text.replace("\tcarrots", "\tturnips"), "line 17 has 'carrots' where"),
        (lambda text: text[: text.index("# sent_id = sample-40")], "40 sentences and the other 39"),
    ],
)
def test_gold_and_predictions_must_match(cli, tmp_path, edit, message):
    (tmp_path / "p.conllu").write_text(edit(SAMPLE.read_text()))
    assert message in cli("score", SAMPLE, tmp_path / "p.conllu", code=1).stderr


def test_output_never_overwrites_input(cli, tmp_path):
    gold = shutil.copy(SAMPLE, tmp_path / "gold.conllu")
    (tmp_path / "link.conllu").symlink_to(gold)
    for arguments in (
        ["parse", gold, "--output", tmp_path / "link.conllu"],
        ["parse", tmp_path, "--output", tmp_path / "new.conllu"],
        ["convert", gold, gold],
        ["evaluate", gold, "--output", tmp_path],
        ["score", SAMPLE, gold, "--output", tmp_path],
    ):
        assert "would change the input" in cli(*arguments, code=1).stderr
    assert gold.read_bytes() == SAMPLE.read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--protocol", "wu2020"], "Did you mean 'wu-2020'"),
        (["--set", "method.layr=1"], "Did you mean 'layer'"),
        (["--set", "layer"], "KEY=VALUE"),
        (["--limit", "0"], "limit must be a whole number"),
        (["--gpu-id", "99"], "There is no GPU 99"),
        (["--output", SAMPLE / "inside"], "is not a writable folder"),
        (["--config", "absent.cfg"], "no config file"),
        (["--workers", "2"], "needs --ray"),
    ],
)
def test_bad_options_get_one_line_before_any_model_loads(cli, options, message):
    (line,) = cli("evaluate", SAMPLE, "--model", "absent", *options, code=1).stderr.splitlines()
    assert message in line


@pytest.mark.parametrize("name", ["gold.conllu", "metrics.json", "report.html"])
def test_a_folder_that_was_never_a_run_keeps_its_files(cli, tmp_path, name):
    (tmp_path / name).write_text("{}")
    for arguments in (["evaluate", SAMPLE, "--model", "absent"], ["score", SAMPLE, SAMPLE]):
        assert name in cli(*arguments, "--output", tmp_path, code=1).stderr
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(name, "{}")]


@pytest.mark.parametrize("option", ["--config", "--code"])
def test_output_never_overwrites_a_config_or_code(cli, tmp_path, option):
    file = tmp_path / "own.svg"
    file.write_text("[probe]")
    for arguments in (["parse", SAMPLE], ["render", "Owls hoot."]):
        assert "would change the input" in cli(*arguments, option, file, "-o", file, code=1).stderr
    assert file.read_text() == "[probe]"
