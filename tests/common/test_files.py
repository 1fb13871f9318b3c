import errno
import gzip
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from spacy_probe import ProbeError
from spacy_probe.common.files import check_outputs, replacing, write_file
from spacy_probe.common.results import check_results, json_kind, write_results

RUN = json_kind("a run", "metrics.json", "format_version", "files")
MARKER = json.dumps({"format_version": 1, "files": {}})
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and /dev/full")


@on_linux
@pytest.mark.parametrize("form", ["/dev/fd/{}", "/proc/self/fd/{}", "a link"])
@pytest.mark.parametrize("mode", ["ab", "wb"])  # the shell's >> and >
def test_a_redirected_descriptor_is_written_through(tmp_path, form, mode):
    with open(tmp_path / "all", mode, buffering=0) as shell:
        path = form.format(shell.fileno())
        if form == "a link":  # as /dev/stdout is
            (path := tmp_path / "stdout").symlink_to(f"/dev/fd/{shell.fileno()}")
        shell.write(b"before ")
        check_outputs([path], [])
        write_file(path, "ours")
        shell.write(b" after")
    assert (tmp_path / "all").read_text() == "before ours after"


@on_linux
def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path):
    (tmp_path / "real").touch()
    (tmp_path / "real").chmod(0o640)
    (tmp_path / "link").symlink_to("real")
    write_file(tmp_path / "link", "new")
    assert (tmp_path / "real").read_text() == "new" and (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o640


def test_gz_is_gzipped(tmp_path):
    write_file(tmp_path / "a.conllu.GZ", "río")
    assert gzip.decompress((tmp_path / "a.conllu.GZ").read_bytes()) == b"r\xc3\xado"


@on_linux
def test_a_full_disk_names_the_path_and_loses_nothing(tmp_path):
    with pytest.raises(ProbeError, match="Cannot write /dev/full: No space left"):
        write_file("/dev/full", "x")
    (tmp_path / "a").write_text("old")
    with pytest.raises(ProbeError, match="a: No space") as raised, replacing(tmp_path / "a") as new:
        new.write_text("half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert raised.value.errno == errno.ENOSPC
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("metrics.json", '{"format_version": 3, "accuracy": 0.9}'),
        ("metrics.json", '["format_version", "files"]'),
        ("metrics.json", "not JSON"),
        ("gold.conllu", "mine"),
        ("tables/scores.csv", "mine"),
    ],
)
def test_a_foreign_file_is_never_overwritten(tmp_path, name, text):
    write_file(tmp_path / name, text)
    with pytest.raises(ProbeError, match="does not hold a run"):
        check_results(tmp_path, RUN, ["gold.*", "tables"])
    with pytest.raises(ProbeError, match="does not hold a run"):
        write_results(tmp_path, RUN, {"metrics.json": MARKER, name: "ours"})
    assert (tmp_path / name).read_text() == text


def test_our_results_are_replaced_beside_other_files_but_not_over_an_input(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for text in ("first", "second"):
        check_results(tmp_path, RUN, ["gold.conllu"], [None, tmp_path / "notes.txt"])
        write_results(tmp_path, RUN, {"gold.conllu": text, "metrics.json": MARKER})
    assert [Path(tmp_path, n).read_text() for n in ("gold.conllu", "notes.txt")] == [text, "mine"]
    with pytest.raises(ProbeError, match="would change the input"):
        check_results(tmp_path, RUN, ["gold.conllu"], [tmp_path / "gold.conllu"])
    with pytest.raises(ProbeError, match="not a writable folder"):
        check_results(tmp_path / "notes.txt" / "run", RUN)


def test_writers_never_mix_a_folder(tmp_path):
    def write(writer):
        files = {f"{number}.txt": str(writer) for number in range(40)}
        write_results(tmp_path, RUN, files | {"metrics.json": MARKER})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert len({file.read_text() for file in tmp_path.glob("*.txt")}) == 1
