"""The tests that start Ray. test_cluster.py runs them, in an empty network namespace."""

import fcntl
import os
import signal
import socket
import struct
import sys
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from helpers import SAMPLE, assert_close, method

import spacy_probe as sp
from spacy_probe.compute.measuring import measure
from spacy_probe.models import Encoder
from spacy_probe.models.precision import has_bfloat16

PROXY = os.environ.get("http_proxy")
GET_FLAGS, SET_FLAGS, UP = 0x8913, 0x8914, 1  # SIOCGIFFLAGS, SIOCSIFFLAGS, IFF_UP


@pytest.fixture(scope="module", autouse=True)
def empty_network():
    """Only in a new namespace is every interface down, even loopback."""
    with socket.socket() as control:
        for _, name in socket.if_nameindex():
            answer = fcntl.ioctl(control, GET_FLAGS, struct.pack("16sH22x", name.encode(), 0))
            if struct.unpack("16sH22x", answer)[1] & UP:
                pytest.fail("This is no empty network namespace. Run test_cluster.py instead.")
        fcntl.ioctl(control, SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
    yield
    if ray := sys.modules.get("ray"):
        ray.shutdown()


def test_ray_gives_the_same_run_and_fills_the_drivers_cache(run, tiny_folder, tmp_path):
    runner = sp.Runner(tmp_path, executor=sp.RayExecutor(workers=min(2, os.cpu_count())))
    on_ray = sp.evaluate(SAMPLE, model=tiny_folder, runner=runner)
    assert np.array_equal(on_ray.model.heads, run.model.heads)
    assert_close(on_ray.impacts[9].matrix, run.impacts[9].matrix)
    again = sp.evaluate(SAMPLE, model=tiny_folder, runner=sp.Runner(tmp_path))
    assert (on_ray.record["reused_sentences"], again.record["reused_sentences"]) == (0, 40)


def test_a_killed_worker_is_replaced_by_one_that_stays_for_the_stream(encoder, tmp_path, capfd):
    @dataclass(frozen=True)
    class DiesOnce(sp.SimpleMethod):
        marker: str

        def measure(self, encoder, pieces):
            if len(pieces.words) == 4 and not Path(self.marker).exists():
                Path(self.marker).touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return np.full((len(pieces.words),) * 2, os.getpid())

    corpus, method = [["owl"] * size for size in range(2, 7)], DiesOnce(str(tmp_path / "died"))
    runner = sp.Runner(False, verbose=False, executor=sp.RayExecutor(workers=1))
    with runner.streaming():
        chunks = [runner.measure(encoder, [method], corpus).impacts[0] for _ in range(2)]
    assert (tmp_path / "died").exists()
    assert [len(impact.matrix) for impact in chunks[0]] == [2, 3, 4, 5, 6]
    (process,) = {impact.matrix.max() for impacts in chunks for impact in impacts}
    assert process not in (0, os.getpid())
    said = capfd.readouterr()
    assert "died" in said.err and not said.out  # where a parse may be writing


def test_the_workers_judge_the_precision_not_the_driver(encoder):
    remote = Encoder(encoder.checkpoint, "bfloat16", remote=True)
    lacking = pytest.raises(sp.ProbeError, match="^A worker's CPU cannot run bfloat16")
    with nullcontext() if has_bfloat16(remote.device) else lacking:
        measure(remote, [method("saliency")], [["owls", "hoot"]], executor=sp.RayExecutor())
    assert remote.precision == "bfloat16"


def test_too_many_workers_are_refused_rather_than_left_waiting(encoder):
    with pytest.raises(sp.ProbeError, match="too few for 9999 workers"):
        list(sp.RayExecutor(workers=9999)(encoder, []))


def test_nothing_tried_to_leave_the_machine_or_listens_beyond_it():
    """The kernel counts each attempt to reach an address that it has no route to."""
    assert sys.modules["ray"].is_initialized(), "The tests above start Ray."
    names, counts = (line.split() for line in Path("/proc/net/snmp").read_text().splitlines()[:2])
    assert dict(zip(names, counts, strict=True))["OutNoRoutes"] == "0"
    tables = [file for name in ("tcp", "tcp6") if (file := Path("/proc/net", name)).exists()]
    sockets = [line.split() for file in tables for line in file.read_text().splitlines()[1:]]
    listening = [fields[1].split(":")[0] for fields in sockets if fields[3] == "0A"]
    assert listening and all(int(address, 16) for address in listening)  # 0 is any address
    assert os.environ.get("http_proxy") == PROXY
