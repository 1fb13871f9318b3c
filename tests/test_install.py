"""The wheel, and spaCy's own ways of shipping a pipeline, each tried outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile

import pytest
from helpers import ROOT, SAMPLE
from spacy.cli import app
from typer.testing import CliRunner

IGNORED = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "*-r2.*")
OUTPUTS = {"build", "dist", "results", "peers"}  # at the top only


def ignored(folder, names):
    return IGNORED(folder, names) | (OUTPUTS if folder == str(ROOT) else set())


def python(*arguments, **options):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The working tree, as a git repository of its own."""
    folder = shutil.copytree(ROOT, tmp_path_factory.mktemp("git") / "source", ignore=ignored)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-qb", "main"], ["add", "-A"], [*author, "commit", "-qm", "test"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return folder


USER = """
import sys, spacy
nlp = spacy.blank("en")
early = {"pandas", "captum", "conllu", "spacy_probe.compute.measuring"} & set(sys.modules)
assert not early, early
nlp.add_pipe("saliency_parser", config={"model": {"name": sys.argv[1]}, "protocol": "best"})
print(sum(token.head == token for token in nlp("Owls hoot at night.")))
from spacy.cli._util import setup_cli
print(sys.modules["spacy_probe"].__file__)
options = ["--model", sys.argv[1], "--protocol", "wu-2020", "-o", "out"]
sys.argv[1:] = ["probe", "evaluate", sys.argv[2], *options]
setup_cli()
"""


def test_the_wheel_from_a_git_url_is_whole_and_works(source, tiny_folder, tmp_path):
    pip = ["-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path]
    python(*pip, f"git+{source.as_uri()}", cwd=tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        shipped = {name for name in wheel.namelist() if ".dist-info" not in name}
    files = [
        f for top in ("spacy_probe", "configs") for f in (source / top).rglob("*") if f.is_file()
    ]
    assert shipped == {
        f.relative_to(source).as_posix().replace("configs/", "spacy_probe/configs/") for f in files
    }

    # -S leaves out the .pth files, and with them the editable install.
    path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    environment = os.environ | {"PYTHONPATH": path}
    roots, location, *_ = python(
        "-S", "-c", USER, tiny_folder, SAMPLE, cwd=tmp_path, env=environment
    ).splitlines()
    assert (roots, location) == ("1", str(tmp_path / "site/spacy_probe/__init__.py"))
    assert (tmp_path / "out/report.html").exists()


def spacy_command(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_project_clone(source, tmp_path):
    spacy_command(
        "project", "clone", ".", tmp_path / "own", "--repo", source.as_uri(), "--branch", "main"
    )
    assert (tmp_path / "own/assets/en_sample.conllu").read_bytes() == SAMPLE.read_bytes()
    spacy_command("project", "run", "evaluate", tmp_path / "own", "--dry")


def test_assemble_then_package_then_load_offline(make_nlp, tmp_path):
    nlp = make_nlp(method={"@probe_methods": "saliency", "layer": 1})
    nlp.config.to_disk(tmp_path / "config.cfg")
    spacy_command("assemble", tmp_path / "config.cfg", tmp_path / "pipeline")
    (tmp_path / "packages").mkdir()
    spacy_command("package", tmp_path / "pipeline", tmp_path / "packages", "--build", "none")
    (package,) = (tmp_path / "packages").iterdir()
    assert "spacy-probe" in (package / "meta.json").read_text().replace("_", "-")
    python("setup.py", "build", "--build-lib", tmp_path / "site", cwd=package)
    script = (
        "import en_pipeline; print([t.head.i for t in en_pipeline.load()('Owls hoot at night.')])"
    )
    printed = python("-c", script, cwd=tmp_path / "site", env=os.environ | {"HF_HUB_OFFLINE": "1"})
    assert printed.strip() == str([token.head.i for token in nlp("Owls hoot at night.")])
