"""Time the product beside the plain loop. Needs `spacy project assets`, and an idle machine.

python benchmarks/speed.py [SUITE ...]
"""

import argparse
import subprocess
import sys
import tempfile
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from harness import isolated, peak_gigabytes, seconds

BERT, CHINESE = "google-bert/bert-base-cased", "google-bert/bert-base-chinese"
MBERT, ROBERTA = "google-bert/bert-base-multilingual-cased", "FacebookAI/roberta-base"
PAPERS = ("saliency", "perturbed_masking")
OTHERS = ("gradient_x_input", "occlusion", "attention", "attention_rollout", "consensus", "priors")
PRECISIONS = ("float32", "bfloat16")
ASSETS = Path(__file__).parent.parent / "assets"
REPEATED_BELOW = 3  # seconds; a shorter case is noisy, so it takes the better of two runs
SAMPLED_ROWS = 12  # the plain loop is timed on this many rows, spread over the sentences


class Case(NamedTuple):
    model: str
    text: str  # a key of TEXTS
    method: str
    interface: str


# Language, the step through PUD, and the length to cut each sentence to, running on if need be.
TEXTS = {
    "PUD en": ("en", 125, None),
    "PUD en, 4": ("en", 250, None),
    "PUD en, 1": ("en", 1000, None),
    "PUD zh": ("zh", 250, None),
    "5 words": ("en", 25, 5),
    "100 words": ("en", 1000, 100),
}
SUITES = {
    "interfaces": [*product([BERT], ["PUD en"], PAPERS, ["nlp.pipe", "nlp(text)", "CLI"])],
    "short": [*product([BERT], ["5 words"], PAPERS, ["nlp.pipe", "nlp(text)"])],
    "models": [
        *product([ROBERTA, MBERT], ["PUD en, 4"], PAPERS, ["nlp.pipe"]),
        *product([CHINESE], ["PUD zh"], PAPERS, ["nlp.pipe"]),
    ],
    "methods": [
        *product([BERT], ["PUD en"], OTHERS, ["nlp.pipe"]),
        (BERT, "PUD en, 1", "integrated_gradients", "nlp.pipe"),
    ],
    "long": [*product([BERT], ["100 words"], PAPERS, ["nlp(text)"])],
}


@cache
def sentences(text: str) -> list[list[str]]:
    from spacy_probe.treebank import read_treebank

    lang, step, size = TEXTS[text]
    corpus = [s.words for s in read_treebank(ASSETS / f"{lang}_pud-r2.9.conllu").sentences]
    starts = range(step // 2, len(corpus), step)
    return [sum(corpus[i : i + size], [])[:size] if size else corpus[i] for i in starts]


def matrix_product_peak(precision: str) -> float:
    """GFLOPS of the feed-forward layer's product, by the fastest kernel that we know."""
    import torch

    from spacy_probe.models.linear import PRECISIONS as TYPES
    from spacy_probe.models.linear import FrozenLinear

    layer = FrozenLinear(torch.randn(3072, 768), None, TYPES[precision])
    work = partial(layer.multiply, torch.randn(2048, 768, dtype=TYPES[precision]))
    return 2 * 2048 * 768 * 3072 / min(seconds(work) for _ in range(30)) / 1e9


def plain_seconds(model: str, corpus: list[list[str]], method: str) -> float:
    """From a sample of rows: all rows of one sentence cost the same."""
    from plain import Plain
    from transformers import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    plain, total = Plain(model), 0.0
    plain.matrix(method, ["Warm", "up"])
    for words in corpus:
        ids, owners = plain.encode(words)
        rows = plain.rows(method, owners)
        count = 2 if len(ids) > 100 and method != "saliency" else -(-SAMPLED_ROWS // len(corpus))
        sample = rows if method == "saliency" and len(ids) < 100 else rows[1:][:count]
        times = [seconds(partial(getattr(plain, method), ids, owners, row)) for row in sample]
        total += float(np.mean(times)) * len(rows)
    return total


def product_run(case: Case, corpus: list[list[str]], precision: str) -> tuple[float, float, float]:
    """Seconds with an empty cache, peak GB, and the GFLOP of the linear layers' products."""
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.blank("xx")
    config = {"model": {"name": case.model}, "method": case.method, "precision": precision}
    parser: Any = nlp.add_pipe("saliency_parser", config=config)

    def tokenize(text: str) -> Doc:
        words = text.split("\t")
        return Doc(nlp.vocab, words, sent_starts=[i == 0 for i in range(len(words))])

    nlp.tokenizer = tokenize
    texts = ["\t".join(words) for words in corpus]
    if case.interface == "CLI":
        taken = _command_seconds(case, corpus, precision)
    else:
        nlp("Warm\tup")

        def parse() -> list[Doc]:
            return [*(nlp.pipe(texts) if case.interface == "nlp.pipe" else map(nlp, texts))]

        taken = seconds(parse)
        if taken < REPEATED_BELOW:
            taken = min(taken, seconds(parse))
    encoder, passes = parser.model.encoder(parser.settings), set(parser.settings.method.passes())
    tokens = sum(p.cost(w) for p in passes for words in corpus for w in encoder.split(words))
    # A layer has 12 x hidden^2 weights. All but attention run only a quarter of the last one.
    layers = encoder.layers - 0.75 * ("attention" not in case.method)
    hidden = encoder.checkpoint.model.config.hidden_size
    return taken, peak_gigabytes(), 2 * 12 * hidden**2 * layers * tokens / 1e9


def _command_seconds(case: Case, corpus: list[list[str]], precision: str) -> float:
    """The whole command, with Python's start and the loading of the model."""
    from spacy_probe.treebank import Sentence, to_conllu

    blocks = [Sentence.from_words(words, [True] * len(words), 1) for words in corpus]
    with tempfile.TemporaryDirectory() as empty:
        command = [sys.executable, "-m", "spacy", "probe", "parse", "-", "--cache", empty]
        command += ["--model", case.model, "--method", case.method, "--precision", precision]
        given = to_conllu(blocks).encode()
        return seconds(
            lambda: subprocess.run(command, input=given, capture_output=True, check=True)
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"some of {', '.join(SUITES)}; default: all")
    suites = [SUITES[name] for name in parser.parse_args().suites or SUITES]
    peaks = {precision: isolated(matrix_product_peak, precision) for precision in PRECISIONS}
    print("Matrix-product peak:", ", ".join(f"{p} {v:.0f} GFLOPS" for p, v in peaks.items()))
    print("Plain perturbed masking, and all of 100 words, is timed on a sample of its rows.\n")
    names = [f"{p} {c}" for p in PRECISIONS for c in ("s", "ratio", "GFLOPS (of peak)", "GB")]
    print("| model | text | method | interface | plain s |", " | ".join(names), "|")
    print("|---" * 4 + "|--:" * 9 + "|")
    baseline = cache(
        lambda model, text, method: isolated(plain_seconds, model, sentences(text), method)
    )
    for case in (Case(*fields) for suite in suites for fields in suite):
        plain = baseline(*case[:3]) if case.method in PAPERS else None
        cells = [Path(case.model).name, *case[1:], f"{plain:.1f}" if plain else ""]
        for precision in PRECISIONS:
            taken, memory, work = isolated(product_run, case, sentences(case.text), precision)
            cells += [f"{taken:.2f}", f"{plain / taken:.1f}x" if plain else ""]
            cells += [
                f"{work / taken:.0f} ({work / taken / peaks[precision]:.0%})",
                f"{memory:.1f}",
            ]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
