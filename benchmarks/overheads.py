"""Time all that is not the model, and check that memory stays flat. Needs an idle machine.

python benchmarks/overheads.py
"""

import json
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import isolated, peak_gigabytes, seconds

TINY, BASE = "google/bert_uncased_L-2_H-128_A-2", "google-bert/bert-base-cased"
PUD = Path(__file__).parent.parent / "assets" / "en_pud-r2.9.conllu"
BATCHES_WATCHED = 25


def import_milliseconds() -> float:
    """Our modules' own share of `spacy.blank`, by Python's import timer."""
    command = [sys.executable, "-X", "importtime", "-c", "import spacy; import spacy_probe.plugin"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return int(re.findall(r"(\d+) \| spacy_probe.plugin", log)[0]) / 1000


def decoding_milliseconds() -> dict[str, float]:
    from spacy_probe import registry

    matrix, words = np.random.default_rng(0).random((200, 200)), ["word"] * 200
    decoders = {name: registry.decoders.build(name) for name in ("argmax", "eisner", "mst")}
    return {
        name: 1000 * min(seconds(partial(decoder.heads, matrix, words)) for _ in range(5))
        for name, decoder in decoders.items()
    }


def corpus(size: int, folder: str, ray: bool = False) -> dict[str, float]:
    """PUD over and over, each copy with its own last word, so that no sentence repeats."""
    from spacy_probe import RayExecutor, Runner, evaluate, save_run
    from spacy_probe.evaluation.storage import run_tables, table_files
    from spacy_probe.treebank import read_treebank, to_conllu

    file, sentences = Path(folder, "corpus.conllu"), read_treebank(PUD).sentences
    with file.open("w", encoding="utf-8") as out:
        for copy in range(size // len(sentences)):
            out.write(
                re.sub(r"(?m)^(\d+\t)[^\t]+(.*\n\n)", rf"\g<1>{copy}\2", to_conllu(sentences))
            )
    runner = Runner(Path(folder, "cache"), verbose=False)
    if ray:
        runner.executor = RayExecutor()
    run = partial(evaluate, file, model=TINY, runner=runner)
    figures = {"empty cache s": seconds(run), "peak GB": peak_gigabytes()}
    if size == len(sentences) and not ray:
        figures["cached, with tables s"] = seconds(lambda: table_files(run_tables(run())))
        figures["cached, with report s"] = seconds(lambda: save_run(run(), Path(folder, "run")))
    return figures


def long_sentence_gigabytes(method: str) -> float:
    """Peak memory for 200 words in float32, over the first batches of each kind of pass."""
    from spacy_probe import registry
    from spacy_probe.compute.measuring import measure
    from spacy_probe.models import Encoder, load_checkpoint
    from spacy_probe.treebank import read_treebank

    class Cut(Encoder):
        def in_batches(self, lengths: np.ndarray, work: Any, backward: bool = False) -> None:
            most = BATCHES_WATCHED * (self.token_budget // lengths[0])
            super().in_batches(lengths[:most], work, backward)

    words = [word for sentence in read_treebank(PUD).sentences for word in sentence.words][:200]
    measure(Cut(load_checkpoint(BASE)), [registry.methods.build(method)], [words])
    return peak_gigabytes()


def show(name: str, figures: Any) -> None:
    print(f"{name}: {json.loads(json.dumps(figures), parse_float=lambda x: round(float(x), 2))}")


def main() -> None:
    show("import, ms", import_milliseconds())
    show("decoding 200 words, ms", isolated(decoding_milliseconds))
    for method in ("saliency", "perturbed_masking"):
        show(f"{method} on 200 words, GB", isolated(long_sentence_gigabytes, method))
    for ray in (False, True):
        for size in (1000, 10000):
            with tempfile.TemporaryDirectory() as folder:
                show(f"{size} sentences{' on Ray' * ray}", isolated(corpus, size, folder, ray))


if __name__ == "__main__":
    main()
