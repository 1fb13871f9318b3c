"""A streamed `parse` on a Ray cluster of three hosts, one of which is lost on the way.

It takes minutes, so it is not among the default tests. As root on Linux, with iproute2:

    unshare --net --pid --fork --mount-proc python -m pytest tests/compute/on_three_hosts.py

Each host is a network namespace, and none has a route out. This process is on the head's. The
workers see neither the model's folder nor the hub's cache.
"""

import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from helpers import SAMPLE
from toys import save_toy

from spacy_probe.treebank import read_treebank

HEAD, WORKERS = "10.99.0.1", {"worker1": "10.99.0.2", "worker2": "10.99.0.3"}
ADDRESS = f"{HEAD}:6379"
SENTENCES, MEGABYTE = 10_000, 10**6
RAY = f"{sys.executable} -m ray.scripts.scripts"
START = f"{RAY} start --block --object-store-memory 200000000"
NEW_HOST = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
WORKER = """
set -e; echo; read joined
for folder in "$@"; do mount -t tmpfs none "$folder"; done
ip link set lo up; ip address add {ip}/24 dev eth0; ip link set eth0 up
HOST_IP={ip} exec {ray} --address {head} --node-ip-address {ip} --num-cpus 1 > /dev/null
"""
# Ray would find a host's own address by looking up the route to a public name server.
SITECUSTOMIZE = """
import os, ray._private.services as services
services.node_ip_address_from_perspective = lambda address=None: os.environ["HOST_IP"]
"""


def shell(command):
    return subprocess.run(command, shell=True, check=True, capture_output=True, text=True).stdout


def sent_by(worker):
    """In bytes, which are nearly all results."""
    return json.loads(shell(f"ip -json -stats link show {worker}"))[0]["stats64"]["rx"]["bytes"]


def tries_to_leave(process):
    """The kernel counts each attempt to reach an address that a host has no route to."""
    lines = Path(f"/proc/{process}/net/snmp").read_text().splitlines()
    return int(dict(zip(lines[0].split(), lines[1].split(), strict=True))["OutNoRoutes"])


def wait_until(condition, seconds=400):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.05)


def is_listening():
    with socket.socket() as probe:
        return probe.connect_ex((HEAD, 6379)) == 0


@pytest.fixture
def hosts(tmp_path, tmp_path_factory, monkeypatch):
    """The workers' processes, by name."""
    from huggingface_hub.constants import HF_HOME

    if os.readlink("/proc/self") != "1" or any(
        "UP" in link["flags"] for link in json.loads(shell("ip -json link"))
    ):
        pytest.fail("Run this in new namespaces, by the command at the top of the file.")
    shell("ip link set lo up; ip link add switch type bridge; ip link set switch up")
    shell(f"ip address add {HEAD}/24 dev switch")
    with socket.socket() as refusing, TemporaryDirectory() as logs:
        refusing.bind(("127.0.0.1", 0))  # as a proxy, it stops Ray's queries about clouds
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{refusing.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", ",".join(["localhost,127.0.0.1", HEAD, *WORKERS.values()]))
        monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
        monkeypatch.setenv("HOST_IP", HEAD)
        monkeypatch.setenv("PYTHONPATH", str(site := tmp_path_factory.mktemp("site")))
        (site / "sitecustomize.py").write_text(SITECUSTOMIZE)
        (site / "resolv.conf").write_text("nameserver 127.0.0.1\n")  # where none listens
        shell(f"mount --bind {site}/resolv.conf /etc/resolv.conf")
        options = f"--head --node-ip-address {HEAD} --num-cpus 0 --include-dashboard false"
        head = subprocess.Popen(f"{START} {options} --temp-dir {logs}".split())
        wait_until(is_listening)
        hidden, workers = [logs, tmp_path, *filter(os.path.isdir, [HF_HOME])], {}
        for name, ip in WORKERS.items():
            command = [*NEW_HOST, "sh", "-c", WORKER.format(ip=ip, ray=START, head=ADDRESS), "sh"]
            host = subprocess.Popen(
                [*command, *hidden], stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
            host.stdout.readline()
            shell(f"ip link add {name} type veth peer name eth0 netns {host.pid}")
            shell(f"ip link set {name} master switch up")
            host.stdin.write(b"\n")
            host.stdin.close()
            workers[name] = host
        status = f"{RAY} status --address {ADDRESS} || true"
        wait_until(lambda: "/2.0 CPU" in shell(status) or time.sleep(5))
        assert "default" not in shell("ip route")
        yield workers
        for process in (*workers.values(), head):
            process.kill()
            process.wait()


def test_the_output_is_that_of_a_local_run_though_a_host_is_lost(hosts, tmp_path):
    texts = islice(cycle(read_treebank(SAMPLE).sentences), SENTENCES)
    source, model = tmp_path / "en.txt", save_toy("roberta", tmp_path / "model")
    source.write_text("".join(f"{number} {one.text}\n" for number, one in enumerate(texts)))
    parse = [sys.executable, "-m", "spacy", "probe", "parse", source, "--model", model]
    parse += ["--method", "attention", "--cache", tmp_path / "cache"]
    driver = subprocess.Popen([*parse, "--ray-address", ADDRESS], stdout=subprocess.PIPE)
    with ThreadPoolExecutor(1) as pool:
        # Unread, the output holds the run up after its first chunk, while the slower host starts.
        first = driver.stdout.read(1)
        time.sleep(30)
        rest = pool.submit(driver.stdout.read)
        before = {name: sent_by(name) for name in hosts}
        wait_until(lambda: rest.done() or all(sent_by(n) > before[n] + MEGABYTE for n in hosts))
        assert not rest.done(), "The run ended before both hosts had worked."
        tries = [tries_to_leave(hosts["worker1"].pid)]
        hosts["worker1"].kill()
        at_the_loss = sent_by("worker2")
        output = first + rest.result(timeout=600)
    assert driver.wait() == 0
    assert sent_by("worker2") > at_the_loss + MEGABYTE
    assert output.count(b"# sent_id") == SENTENCES
    assert output == subprocess.run(parse, capture_output=True, check=True).stdout
    assert [*tries, tries_to_leave(hosts["worker2"].pid), tries_to_leave("self")] == [0, 0, 0]
