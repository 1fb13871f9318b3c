"""Print the table of docs/speed.md, which says how to install the peers. Needs an idle machine.

python benchmarks/speed.py [SUITE ...] [--small]
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

import cases
from cases import PEER, Timing, evenly_spaced
from harness import isolated

from spacy_probe.common.words import Text

BERT, XLM_R = "google-bert/bert-base-cased", "FacebookAI/xlm-roberta-base"
GPT2, SMOL = "openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M"
HEADER = """\
| what | model | sentences | seconds | words a second | peak GB | speed |
|---|---|--:|--:|--:|--:|---|"""

Row = list[str]


def row(what: str, model: str, texts: Sequence[Text], timing: Timing, speed: str) -> Row:
    rate = sum(map(len, texts)) / timing.seconds
    figures = [f"{timing.seconds:.1f}", f"{rate:,.{int(rate < 100)}f}", f"{timing.gigabytes:.1f}"]
    return [what, Path(model).name, str(len(texts)), *figures, speed]


def times(ours: float, theirs: float, peer: str) -> str:
    return f"{theirs / ours:.1f} times {peer}"


def methods(small: bool) -> Iterator[Row]:
    for model, method, count in (
        (BERT, "saliency", 6),
        (BERT, "perturbed_masking", 3),
        (GPT2, "saliency", 6),
        (SMOL, "saliency", 6),
    ):
        texts = [Text.of(evenly_spaced(1)[0][:4])] if small else evenly_spaced(count)
        ours = isolated(cases.component, {"model": {"name": model}, "method": method}, texts)
        plain = isolated(cases.plain_loop, model, method, texts)
        yield row(f"`{method}`", model, texts, ours, times(ours.seconds, plain, "the plain loop"))


def probes(small: bool) -> Iterator[Row]:
    texts = evenly_spaced(10 if small else 500)
    peer = isolated(cases.peer, texts)
    yield row(f"spaCy's `{PEER}`", "roberta-base", texts, peer, "")
    for protocol in ("self-trained", "supervised"):
        for precision in ("float32", "int8"):
            config = {"protocol": protocol, "model": {"name": XLM_R}, "precision": precision}
            ours = isolated(cases.component, config, texts)
            what = f"`{protocol}`" + " in int8" * (precision == "int8")
            yield row(what, XLM_R, texts, ours, times(ours.seconds, peer.seconds, f"`{PEER}`"))


def pairs(small: bool) -> Iterator[Row]:
    count, ours, theirs = isolated(_compare_pairs, 4 if small else 200)
    yield [
        "`pairs`",
        "gpt2",
        str(2 * count),
        f"{ours:.1f}",
        "",
        "",
        times(ours, theirs, "minicons"),
    ]


def _compare_pairs(each: int) -> tuple[int, float, float]:
    from pairs import compare

    found = compare(each=each)
    return found.pairs, found.ours, found.minicons


SUITES = {"methods": (methods, None), "probes": (probes, PEER), "pairs": (pairs, "minicons")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"some of {', '.join(SUITES)}; default: all")
    parser.add_argument("--small", action="store_true", help="only try that everything runs")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"there is no suite {unknown.pop()!r}")
    chosen = [SUITES[name] for name in options.suites or SUITES]
    if lacking := [peer for _, peer in chosen if peer and not find_spec(peer)]:
        sys.exit(f"Install {' and '.join(lacking)} as docs/speed.md says, or name other suites.")
    print(HEADER)
    for suite, _ in chosen:
        for cells in suite(options.small):
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
