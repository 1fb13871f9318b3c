"""`pairs` against minicons, on the same BLiMP pairs in the same run. About a minute on two cores.

pip install --no-deps minicons==0.3.39 wonderwords
python benchmarks/pairs.py [FOLDER]
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import spacy_probe

MODEL = "openai-community/gpt2"
BLIMP = Path(__file__).parent.parent / "assets" / "blimp"
_BATCH = 32  # sentences, for minicons


class Comparison(NamedTuple):
    pairs: int
    ours: float  # seconds
    minicons: float
    largest_gap: float  # between the two log probabilities of a sentence, in bits


def compare(
    folder: Path = BLIMP, each: int = 200, clock: Callable[[], float] = time.perf_counter
) -> Comparison:
    """On the first pairs of each set. Loading is not timed; our empty cache and summary are."""
    from minicons.scorer import IncrementalLMScorer

    files = sorted(folder.glob("*.jsonl"))
    table = pd.concat([pd.read_json(file, lines=True, nrows=each) for file in files])
    sentences = table[["sentence_good", "sentence_bad"]].to_numpy().ravel().tolist()
    scorer = IncrementalLMScorer(MODEL, "cpu")

    def theirs(batch: list[str]) -> list[float]:
        return scorer.sequence_score(batch, lambda logs: logs.sum().item(), bos_token=True)

    with tempfile.TemporaryDirectory() as cache:
        runner = spacy_probe.Runner(cache, verbose=False)
        warm_up = pd.DataFrame({"good": ["Owls hunt."], "bad": ["Owls hunts."]})
        spacy_probe.pairs(warm_up, model=MODEL, runner=runner)
        theirs(["Owls hunt."])
        start = clock()
        items = spacy_probe.pairs(table, model=MODEL, runner=runner).items
        middle = clock()
        totals = [
            t for at in range(0, len(sentences), _BATCH) for t in theirs(sentences[at:][:_BATCH])
        ]
        end = clock()
    ours = items[["good_log_probability", "bad_log_probability"]].to_numpy().ravel()
    gap = np.abs(ours - np.array(totals) / np.log(2)).max()
    return Comparison(len(table), middle - start, end - middle, float(gap))


if __name__ == "__main__":
    found = compare(*map(Path, sys.argv[1:2]))  # type: ignore[arg-type]
    print(
        f"{found.pairs} pairs: {found.ours:.1f} s, and minicons {found.minicons:.1f} s, which is"
        f" {found.minicons / found.ours:.2f} times as long. The log probabilities differ by at most"
        f" {found.largest_gap:.4f} bits."
    )
