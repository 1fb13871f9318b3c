import inspect
import shutil
from pathlib import Path

import pytest
import srsly
import weasel
from helpers import ROOT, SAMPLE
from spacy.cli import app
from typer.testing import CliRunner

from spacy_probe.cli.project import probe_arguments
from spacy_probe.config.layering import shipped


@pytest.fixture
def project(tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    return tmp_path


def project_run(folder, command, *arguments):
    return CliRunner().invoke(app, ["project", "run", command, str(folder), *arguments])


def test_any_treebank_runs_whatever_its_name(project, tiny_folder):
    name = "my owl's 鹳; (1).conllu"
    shutil.copy(SAMPLE, project / name)
    options = ["--vars.treebank", name, "--vars.model", tiny_folder, "--vars.limit", "3"]
    assert project_run(project, "evaluate", *options).exit_code == 0
    data = srsly.read_json(project / "results/evaluate/metrics.json")["data"]
    assert (data["path"], data["sentences"]) == (name, 3)


@pytest.mark.parametrize("command", ["evaluate", "convert", "replicate", "sweep"])
def test_windows_gets_the_same_arguments(project, monkeypatch, command):
    values = {"treebank": "C:/my owl's/a (1).conllu", "output": "my runs", "fitted": "my probe"}
    options = [part for name, value in values.items() for part in (f"--vars.{name}", value)]
    calls = []
    monkeypatch.setattr("weasel.cli.run.run_command", lambda words, **_: calls.append(words[3:]))
    for is_windows in (False, True):
        monkeypatch.setattr("weasel.util.commands.is_windows", is_windows)
        assert project_run(project, command, *options).exit_code == 0
    posix, windows = calls
    assert posix != windows and probe_arguments(posix) == probe_arguments(windows)
    if command == "evaluate":
        assert probe_arguments(windows) == [
            *("evaluate", values["treebank"], "--output", "my runs/evaluate"),
            *("--fitted", "my probe", "--every=1", "--gpu-id=-1"),
        ]


def test_other_peoples_commands_are_left_alone():
    callbacks = [inspect.getfile(c.callback.__code__) for c in weasel.app.registered_commands]
    assert callbacks and all(Path(file).is_relative_to(weasel.__path__[0]) for file in callbacks)


def test_the_assets_are_the_releases_that_replicate_checks():
    assets = {a["dest"]: a["checksum"] for a in srsly.read_yaml(ROOT / "project.yml")["assets"]}
    expected = srsly.yaml_loads(shipped("published.yml"))["checksums"]
    assert {name: assets[f"assets/{name}"] for name in expected} == expected
