import json
from dataclasses import replace

import pandas as pd
import pytest
import torch
import transformers
from helpers import SAMPLE

import spacy_probe as sp
from spacy_probe.treebank import read_treebank, to_conllu

SENTENCES = read_treebank(SAMPLE).sentences


def write_sweep(folder, **options):
    lines = [f"{key} = {json.dumps(value)}" for key, value in options.items()]
    (folder / "sweep.cfg").write_text("\n".join(["[sweep]", f'treebanks = ["{SAMPLE}"]', *lines]))
    return folder / "sweep.cfg"


def alone(metric, gold=SAMPLE, system=0, **options):
    """The score of one cell, from a run of its own."""
    return pytest.approx(sp.scores(sp.evaluate(gold, **options)).loc[system, metric])


def test_a_sweep_scores_every_combination(cli, run, tiny_folder, tmp_path):
    methods = ["saliency", {"@probe_methods": "occlusion", "metric": "cosine"}, "priors"]
    config = write_sweep(
        tmp_path, models=[tiny_folder], methods=methods, decoders=["eisner", "argmax"]
    )
    cli("sweep", config, "--output", tmp_path / "out")
    table = pd.read_csv(tmp_path / "out/sweep.csv").query("decoder == 'eisner'")
    assert table[["method", "layer", "depth"]].fillna(-1).values.tolist() == [
        ["saliency", 0, 0], ["saliency", 1, 0.5],
        ["occlusion(metric=cosine)", 1, 0.5], ["occlusion(metric=cosine)", 2, 1],
        ["priors", -1, -1], ["priors: priors, no model", -1, -1],
    ]  # fmt: skip
    assert table.loc[0, "uuas"] == pytest.approx(sp.scores(run).loc[0, "uuas"])
    assert "<svg" in (tmp_path / "out/report.html").read_text()


def test_a_sweep_is_checked_whole_before_it_starts(tiny_folder, tmp_path):
    config = write_sweep(tmp_path, models=[tiny_folder, str(tmp_path / "absent")])
    with pytest.raises(sp.ProbeError, match="Cannot load the model"):
        sp.sweep(config, runner=sp.Runner(tmp_path / "cache"))
    again = sp.evaluate(SAMPLE, model=tiny_folder, runner=sp.Runner(tmp_path / "cache"))
    assert again.record["reused_sentences"] == 0


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"layer": [1]}, "Did you mean 'layers'"),
        ({"methods": "saliency"}, "must be a list"),
        ({"dev": [SAMPLE]}, "dev treebank of itself"),
        ({"revisions": ["main"]}, "does not tell its training step"),
        ({"revisions": ["step1", "step2"], "steps": [1]}, "needs 2 whole numbers"),
        ({"revisions": ["step1"], "models": [SAMPLE.parent]}, "folder, which has no revisions"),
        ({"checkpoints": ["absent-*"]}, "no checkpoint folder"),
    ],
)
def test_bad_plans(keys, message):
    with pytest.raises(sp.ProbeError, match=message):
        sp.sweep({"treebanks": [SAMPLE], **keys})


def test_the_best_baseline_is_named_and_reads_no_gold(run, tiny_folder):
    keys = {"treebanks": [SAMPLE], "models": [tiny_folder], "methods": ["distance"]}
    (row,) = sp.sweep({"sweep": keys}).itertuples()
    scores = sp.scores(run).query("punctuation == 'with'").set_index("system")["uas"]
    assert scores["floating (oracle)"] > scores["fixed -1"]
    assert (row.baseline_uas_name, row.baseline_uas) == ("fixed -1", scores["fixed -1"])


def test_seeds_protocols_and_random_weights_have_rows_of_their_own(tiny_folder):
    seeded = [{"name": tiny_folder, "random_seed": seed} for seed in (0, 1)]
    keys = {"treebanks": [SAMPLE], "protocols": ["best"], "limit": 12}
    table = sp.sweep(keys | {"models": seeded}).query("kind == 'model'")
    assert table["model"].nunique() == table["uuas"].nunique() == 2
    controlled = sp.sweep(keys | {"models": [tiny_folder], "random_weights": True})
    assert [*controlled["method"]] == ["best", "best: priors, no model", "best: random weights"]
    assert controlled["uuas"][0] == alone("uuas", model=tiny_folder, protocol="best", limit=12)
    assert controlled["uuas"][2] == table["uuas"].iloc[0]


def test_a_head_is_chosen_on_dev_and_reported_on_test(tiny_folder, tmp_path):
    dev, test = tmp_path / "dev.conllu", tmp_path / "test.conllu"
    dev.write_text(to_conllu(SENTENCES[:3]))
    test.write_text(to_conllu(SENTENCES[20:]))
    keys = {"models": [tiny_folder], "methods": ["attention"], "heads": "all"}
    table = sp.sweep(keys | {"treebanks": [test], "dev": [dev]})
    assert table["head"].fillna(0).tolist() == [0, 1, 2] * 2
    on_dev = sp.sweep(keys | {"treebanks": [dev]})
    (chosen,) = table.index[table["chosen_on"] == "dev.conllu"]
    assert chosen == on_dev["uuas"].idxmax()
    assert table["supervision"].tolist() == ["tuned" if n == chosen else "none" for n in range(6)]
    block = {"@probe_methods": "attention", "layer": 2, "head": 1}
    assert table["uuas"][4] == alone("uuas", test, model=tiny_folder, method=block)


def test_checkpoints_are_followed_through_training(tiny_folder, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    model = transformers.BertForMaskedLM(transformers.BertConfig(num_hidden_layers=2, **sizes))
    batch = tokenizer([s.text for s in SENTENCES[:4]], padding=True, return_tensors="pt")
    optimizer = torch.optim.Adam(model.parameters(), 0.05)
    for step in range(11):
        if step in (0, 2, 10):
            for part in (model, tokenizer):
                part.save_pretrained(tmp_path / f"owl/checkpoint-{step}")
        optimizer.zero_grad()
        model(**batch, labels=batch["input_ids"]).loss.backward()
        optimizer.step()
    keys = {"treebanks": [SAMPLE], "checkpoints": [tmp_path / "owl/*"], "layers": [0], "limit": 12}
    table = sp.sweep(keys, tmp_path / "out")
    assert table[["model", "step"]].values.tolist() == [["owl", 0], ["owl", 2], ["owl", 10]]
    last = sp.evaluate(SAMPLE, model=tmp_path / "owl/checkpoint-10", limit=12)
    assert table["uas"][2] == sp.scores(last).loc[0, "uas"] != table["uas"][0]
    rows = pd.read_csv(tmp_path / "out/by_relation.csv").query("step == 10 and relation == 'det'")
    words = sp.words(last).query("dep == 'det'")
    assert rows[["words", "uas"]].values.tolist() == [
        pytest.approx([len(words), 1 - words["shifted"].mean()])
    ]


def test_a_sweep_takes_ones_own_code(cli, tiny_folder, tmp_path, monkeypatch):
    monkeypatch.setattr("catalogue.REGISTRY", dict(sp.registry.catalogue.REGISTRY))
    (tmp_path / "own.py").write_text(
        "from dataclasses import dataclass\nimport spacy_probe as sp\n"
        "@sp.registry.decoders.register('chain')\n@dataclass(frozen=True)\n"
        "class Chain(sp.Decoder):\n"
        "    def heads(self, matrix, words): return [*range(2, len(words) + 1), 0]\n"
    )
    config = write_sweep(tmp_path, models=[tiny_folder], methods=["distance"], decoders=["chain"])
    cli("sweep", config, "--code", tmp_path / "own.py", "--output", tmp_path / "out")
    (row,) = pd.read_csv(tmp_path / "out/sweep.csv").itertuples()
    assert (row.decoder, row.uas) == ("chain", pytest.approx(row.baseline_uas))


def test_test_sentences_under_another_name_are_no_dev_treebank(tiny_folder, tmp_path):
    dev, test = tmp_path / "dev.conllu", tmp_path / "test.conllu"
    keys = {"treebanks": [test], "dev": [dev], "models": [tiny_folder], "methods": ["distance"]}
    test.write_text(to_conllu(SENTENCES[:20]))
    dev.write_text(to_conllu(replace(one, comments=()) for one in reversed(SENTENCES[10:])))
    with pytest.raises(sp.ProbeError, match="holds 10 of the sentences of"):
        sp.sweep(keys)
    dev.write_text(to_conllu(SENTENCES[19:]))  # one shared sentence is only left out
    sp.sweep(keys, tmp_path / "out")
    assert pd.read_csv(tmp_path / "out/dev.csv")["sentences"].tolist() == [20]

    # A second sweep into that folder leaves nothing of the first, and loses nothing of the user's.
    (tmp_path / "out/paper/uas-by-method.md").unlink()
    sp.write_paper(tmp_path / "out", tmp_path / "out/paper", ["ned"])
    sp.sweep(keys | {"dev": []}, tmp_path / "out")
    assert not [*tmp_path.glob("out/dev.csv"), *tmp_path.glob("out/paper/ned-*")]
    (tmp_path / "out/dev.csv").write_text("mine")
    sp.sweep(keys | {"dev": []}, tmp_path / "out")
    with pytest.raises(sp.ProbeError, match="dev.csv is no part of the results"):
        sp.sweep(keys, tmp_path / "out")
    assert (tmp_path / "out/dev.csv").read_text() == "mine"


def test_a_methods_own_layer_stands_unless_the_sweep_has_layers(tiny_folder):
    block = {"@probe_methods": "attention", "layer": 2}
    keys = {"treebanks": [SAMPLE], "models": [tiny_folder], "methods": [block], "limit": 2}
    assert sp.sweep(keys)["layer"].tolist() == [2]
    assert sp.sweep(keys | {"layers": "all"})["layer"].tolist() == [1, 2]
