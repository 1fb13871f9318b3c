"""Cache entries that release 0.1 wrote, with the matrices that it made of them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import transformers
from helpers import assert_close

from spacy_probe import registry
from spacy_probe.compute.cache import Cache
from spacy_probe.compute.measuring import measure

FOLDER = Path(__file__).parent / "v1" / "cache"
THEN = json.loads((FOLDER / "expected.json").read_text())
METHODS = [registry.methods.build(result["method"]) for result in THEN["results"]]


def assert_as_then(impacts):
    for (impact,), then in zip(impacts, THEN["results"], strict=True):
        assert_close(impact.matrix, np.array(then["matrix"]))
        if then["start"]:
            assert_close(impact.start, np.array(then["start"]))


def test_the_entries_miss_but_are_counted_and_cleared(encoder, tmp_path):
    cache = Cache(shutil.copytree(FOLDER, tmp_path / "cache"))
    assert len(cache.entries()) == 8
    impacts, reused = measure(encoder, METHODS, [THEN["words"]], cache=cache)
    assert reused == 0
    assert_as_then(impacts)
    cache.shrink(0)
    assert not [*tmp_path.rglob("*.npz")]


@pytest.mark.skipif(
    transformers.__version__ != THEN["transformers"], reason="its config has other fields"
)
def test_the_fingerprint_is_the_same(encoder):
    assert encoder.checkpoint.fingerprint == THEN["fingerprint"]
