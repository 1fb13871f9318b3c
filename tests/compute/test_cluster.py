import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from helpers import ROOT

import spacy_probe as sp


def namespace_command():
    for flags in (["--net"], ["--net", "--map-root-user"]) if shutil.which("unshare") else ():
        if subprocess.run(["unshare", *flags, "true"], capture_output=True).returncode == 0:
            return ["unshare", *flags]
    pytest.skip("Ray is tested in an empty network namespace only, and none can be made here.")


@pytest.mark.skipif(not find_spec("ray"), reason="Ray is not installed.")
def test_on_ray_in_an_empty_network_namespace(encoder):  # the fixture downloads the model first
    tests = [sys.executable, "-m", "pytest", "-q", str(Path(__file__).with_name("on_ray.py"))]
    result = subprocess.run(
        [*namespace_command(), *tests, "-p", "no:cacheprovider"],
        cwd=ROOT,
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr


def test_ray_is_optional(encoder, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(sp.ProbeError, match="`ray` extra"):
        list(sp.RayExecutor()(encoder, []))
