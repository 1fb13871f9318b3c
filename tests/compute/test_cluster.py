import os
import signal
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from helpers import SAMPLE, assert_close

import spacy_probe as sp
from spacy_probe.compute.measuring import measure

ray = pytest.importorskip("ray")


@pytest.fixture(scope="module", autouse=True)
def stop_ray():
    yield
    ray.shutdown()


def test_ray_gives_the_same_run_and_fills_the_drivers_cache(run, tiny_folder, tmp_path):
    runner = sp.Runner(tmp_path, executor=sp.RayExecutor(workers=min(2, os.cpu_count())))
    on_ray = sp.evaluate(SAMPLE, model=tiny_folder, runner=runner)
    assert np.array_equal(on_ray.model.heads, run.model.heads)
    assert_close(on_ray.impacts[9].matrix, run.impacts[9].matrix)
    again = sp.evaluate(SAMPLE, model=tiny_folder, runner=sp.Runner(tmp_path))
    assert (on_ray.record["reused_sentences"], again.record["reused_sentences"]) == (0, 40)


def test_a_killed_worker_is_replaced(encoder, tmp_path):
    @dataclass(frozen=True)
    class DiesOnce(sp.SimpleMethod):
        marker: str

        def measure(self, encoder, pieces):
            if len(pieces.words) == 4 and not Path(self.marker).exists():
                Path(self.marker).touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return np.full((len(pieces.words),) * 2, len(pieces.words))

    corpus = [["owl"] * size for size in range(2, 7)]
    method = DiesOnce(str(tmp_path / "died"))
    (impacts,) = measure(encoder, [method], corpus, executor=sp.RayExecutor()).impacts
    assert (tmp_path / "died").exists()
    assert [impact.matrix.max() for impact in impacts] == [2, 3, 4, 5, 6]


def test_too_many_workers_are_refused_rather_than_left_waiting(encoder):
    with pytest.raises(sp.ProbeError, match="too few for 9999 workers"):
        list(sp.RayExecutor(workers=9999)(encoder, []))


def test_ray_is_optional(encoder, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(sp.ProbeError, match="`ray` extra"):
        list(sp.RayExecutor()(encoder, []))
