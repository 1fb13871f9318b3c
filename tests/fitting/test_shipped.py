"""The weights in the wheel."""

import re
import shlex

import pytest
import srsly
from helpers import ROOT

from spacy_probe.config.settings import load_settings
from spacy_probe.fitting import MAX_WORDS, recipe
from spacy_probe.methods.fitted import Weights
from spacy_probe.methods.fitted.shipped import shipped

COMMANDS = srsly.read_yaml(ROOT / "project.yml")["commands"]
(REBUILD,) = (command["script"] for command in COMMANDS if command["name"] == "self-train")


def test_the_project_rebuilds_all_that_ships_and_that_includes_the_default_model():
    names = {weights.model["name"] for weights in shipped()}
    assert names == {re.search(r"--model (\S+)", line)[1] for line in REBUILD}
    assert load_settings(protocol="self-trained").model["name"] in names


@pytest.mark.parametrize("line", REBUILD, ids=lambda line: re.search(r"--model (\S+)", line)[1])
def test_weights_are_small_label_free_and_made_by_todays_recipe_from_dev_text(line):
    arguments = shlex.split(line)
    options = dict(zip(arguments, arguments[1:], strict=False))
    weights = Weights.load(ROOT / options["--output"])
    files = [f"assets/{name}" for each in weights.record["data"] for name in each["files"]]
    assert files == [each for each in arguments if each.endswith(".conllu")]
    assert all("-dev-" in name for name in files)
    assert weights.label == "self-trained" and not weights.gold
    assert len(weights.packed) < 400_000 and len(weights.controls) == 3

    settings = weights.record["settings"]
    schedule = recipe.SELF_TRAINING.for_words(sum(each["words"] for each in weights.record["data"]))
    assert settings["rounds"] == schedule.rounds
    assert settings["teacher_weights"] in (recipe.MASKED, recipe.CAUSAL)
    assert settings["max_words"] == int(options.get("--max-words", MAX_WORDS))
