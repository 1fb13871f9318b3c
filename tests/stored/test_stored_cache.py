"""Cache entries that release 0.1 wrote, with the matrices that it made of them."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import transformers
from helpers import TINY, assert_close

from spacy_probe import SimpleMethod, registry
from spacy_probe.compute.cache import Cache
from spacy_probe.compute.measuring import measure
from spacy_probe.methods.attributions import Gradients
from spacy_probe.models import Encoder, load_checkpoint

FOLDER = Path(__file__).parent / "v1" / "cache"
THEN = json.loads((FOLDER / "expected.json").read_text())
METHODS = [registry.methods.build(result["method"]) for result in THEN["results"]]


def assert_as_then(impacts):
    for (impact,), then in zip(impacts, THEN["results"], strict=True):
        assert_close(impact.matrix, np.array(then["matrix"]))
        if then["start"]:
            assert_close(impact.start, np.array(then["start"]))


def test_the_entries_hit(tmp_path):
    checkpoint = load_checkpoint(TINY)
    checkpoint.fingerprint = THEN["fingerprint"]
    cache = Cache(shutil.copytree(FOLDER, tmp_path / "cache"))
    impacts, reused = measure(Encoder(checkpoint), METHODS, [THEN["words"]], cache=cache)
    assert reused == 1
    assert_as_then(impacts)


def test_berts_matrices_are_computed_as_they_were(encoder):
    assert_as_then(measure(encoder, METHODS, [THEN["words"]]).impacts)


@pytest.mark.skipif(
    transformers.__version__ != THEN["transformers"], reason="its config has other fields"
)
def test_the_fingerprint_is_the_same(encoder):
    assert encoder.checkpoint.fingerprint == THEN["fingerprint"]


def test_a_method_of_ones_own_has_the_same_key():
    @dataclass(frozen=True)
    class Own(SimpleMethod):
        power: float = 2.5
        layers: tuple = (1, None, "last")

        def measure(self, encoder, pieces): ...

    options = {"power": 2.5, "layers": [1, None, "last"]}
    assert Own().identity()[0] == [Own.__qualname__, 1, options]


def test_an_entry_with_a_layer_that_no_gradient_reached_misses(encoder):
    values = np.ones((2, 2, 3, 3))
    assert Gradients("piece", "logit").restore({"values": values}, encoder)
    values[:, 1] = 0
    assert Gradients("piece", "logit").restore({"values": values}, encoder) is None
