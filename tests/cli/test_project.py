import shutil

import pytest
import srsly
from helpers import ROOT, SAMPLE
from spacy.cli import app
from typer.testing import CliRunner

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


def test_a_misspelt_variable_is_refused_in_our_projects_only(project):
    result = project_run(project, "evaluate", "--vars.treebnk", "x", "--dry")
    assert result.exit_code == 1 and "Did you mean 'treebank'" in result.stderr
    assert "cannot pass" in project_run(project, "evaluate", "--vars.treebank", "$a").stderr
    (project / "project.yml").write_text("commands: [{name: a, script: [echo]}]")
    assert project_run(project, "a", "--vars.new", "x", "--dry").exit_code == 0


def test_the_assets_are_the_releases_that_replicate_checks():
    assets = {a["dest"]: a["checksum"] for a in srsly.read_yaml(ROOT / "project.yml")["assets"]}
    expected = srsly.yaml_loads(shipped("published.yml"))["checksums"]
    assert {name: assets[f"assets/{name}"] for name in expected} == expected
