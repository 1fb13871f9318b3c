import os

import numpy as np
import pytest

from spacy_probe import ProbeError
from spacy_probe.compute.cache import Cache, cache_key


def fill(cache, numbers):
    for number in numbers:
        cache.store(cache_key(number), {"a": np.full(2500, number, np.float32)})
        newest = max(cache.entries())
        os.utime(newest.path, (number, number))


def test_the_entries_used_longest_ago_go_first(tmp_path, monkeypatch):
    monkeypatch.setenv("SPACY_PROBE_CACHE_GB", "0.000055")  # five entries of 10 kB
    cache = Cache(tmp_path)
    fill(cache, range(5))
    assert cache.load(cache_key(0))["a"][0] == 0
    Cache(tmp_path).store(cache_key(5), {"a": np.zeros(2500, np.float32)})
    assert [n for n in range(6) if cache.load(cache_key(n))] == [0, 3, 4, 5]


def test_the_command_shows_and_clears_our_files_only(cli, tmp_path):
    fill(Cache(tmp_path), range(3))
    foreign = [tmp_path / "notes.npz", next(tmp_path.glob("v2/*")) / "mine.npz"]
    for file in foreign:
        file.write_text("mine")
    assert "3 entries" in cli("cache", "--cache", tmp_path).stdout
    assert "0 entries" in cli("cache", "--cache", tmp_path, "--clear").stdout
    assert {file for file in tmp_path.rglob("*") if file.is_file()} == {*foreign}


@pytest.mark.parametrize("limit", ["lots", "0", "nan"])
def test_a_bad_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setenv("SPACY_PROBE_CACHE_GB", limit)
    with pytest.raises(ProbeError, match="SPACY_PROBE_CACHE_GB must be"):
        Cache(tmp_path)
