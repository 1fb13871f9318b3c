"""Print the table of docs/speed.md. Needs `spacy project assets`, and an idle machine.

python benchmarks/speed.py [SUITE ...]
"""

import argparse
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cases
import torch
from cases import Sample, Timing
from harness import isolated

from spacy_probe.config.settings import load_settings
from spacy_probe.models.precision import has_bfloat16

BERT, CHINESE = "google-bert/bert-base-cased", "google-bert/bert-base-chinese"
MODERN, GPT2 = "answerdotai/ModernBERT-base", "openai-community/gpt2"
LLAMA = "HuggingFaceTB/SmolLM2-135M"
FEW, SOME, MANY, ALL = Sample(3), Sample(6), Sample(200), Sample(1000)
SHORT = Sample(20, words=5)


class Row(NamedTuple):
    what: str
    model: str
    sample: Sample
    timing: Timing
    beside: str = ""


plain_loop = cache(lambda *given: isolated(cases.plain_loop, *given))


def faster(ours: float, theirs: float, what: str) -> str:
    return f"{theirs / ours:.{1 if theirs < 20 * ours else 0}f}x as fast as {what}"


@cache
def timed(
    precision: str, model: str, name: str, sample: Sample, one_by_one: bool = False, **options: Any
) -> Row:
    method = {"@probe_methods": name, **options}
    config = {"model": {"name": model}, "method": method, "precision": precision}
    timing = isolated(cases.component, config, sample, one_by_one)
    notes = [f"{option} {value}" for option, value in options.items()] + [
        "`nlp(text)`"
    ] * one_by_one
    return Row(", ".join([f"`{name}`", *notes]), model, sample, timing)


def against_plain(precision: str, model: str, name: str, sample: Sample, *how: bool) -> Row:
    row = timed(precision, model, name, sample, *how)
    plain = plain_loop(model, sample, name)
    return row._replace(beside=faster(row.timing.seconds, plain, "the plain loop"))


def saliency(precision: str) -> Iterator[Row]:
    yield against_plain(precision, BERT, "saliency", SOME)
    yield against_plain(precision, BERT, "saliency", SOME, True)
    yield against_plain(precision, BERT, "saliency", SHORT)
    yield against_plain(precision, BERT, "saliency", Sample(1, words=100))
    yield against_plain(precision, CHINESE, "saliency", Sample(3, lang="zh"))
    yield timed(precision, BERT, "priors", SOME)
    yield timed(precision, BERT, "integrated_gradients", Sample(1, words=10))


def models(precision: str) -> Iterator[Row]:
    yield against_plain(precision, MODERN, "saliency", FEW)
    for model in (GPT2, LLAMA):
        yield against_plain(precision, model, "saliency", SOME)


def masking(precision: str) -> Iterator[Row]:
    for name, sample in (("perturbed_masking", FEW), ("occlusion", SOME)):
        whole = (timed if name == "occlusion" else against_plain)(precision, BERT, name, sample)
        half = timed(precision, BERT, name, sample, layer=6)
        share = half.timing.seconds / whole.timing.seconds
        yield whole
        yield half._replace(beside=f"{share:.2f} of the last layer's time")


def one_pass(precision: str) -> Iterator[Row]:
    yield timed(precision, BERT, "attention", MANY)
    yield timed(precision, BERT, "nonlocal_attention", MANY)
    for model in (MODERN, GPT2, LLAMA):
        yield timed(precision, model, "attention", MANY, layer=-1)


def self_trained(precision: str) -> Iterator[Row]:
    model, sample = load_settings("en", protocol="self-trained").model["name"], Sample(500)
    config = {"protocol": "self-trained", "model": {"name": model}, "precision": precision}
    ours = isolated(cases.component, config, sample)
    stock = isolated(cases.stock_pipe, model, sample)
    default = timed(precision, BERT, "saliency", SOME).timing.seconds
    # Saliency is timed on fewer sentences, and its work grows with the square of their length.
    ours_work, its_work = (sum(len(text) ** 2 for text in s.texts()) for s in (sample, SOME))
    beside = [
        faster(ours.seconds, stock, "the stock `transformer` pipe"),
        faster(ours.seconds, default * ours_work / its_work, "`saliency`"),
    ]
    yield Row("`self-trained`", model, sample, ours, "; ".join(beside))


def commands(precision: str) -> Iterator[Row]:
    start = isolated(cases.import_spacy)
    for name, method, sample in (("evaluate", "saliency", Sample(25)), ("parse", "attention", ALL)):
        arguments = [name, "--model", BERT, "--method", method, "--precision", precision]
        first, again = isolated(cases.command, arguments, sample)
        yield Row(f"`spacy probe {name}`, `{method}`", BERT, sample, first)
        beside = f"{again.seconds / start:.2f} of the time of `import spacy`"
        yield Row("the same, from the cache", BERT, sample, again, beside)


SUITES: dict[str, Callable[[str], Iterator[Row]]] = {
    suite.__name__: suite for suite in (saliency, models, masking, one_pass, self_trained, commands)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"some of {', '.join(SUITES)}; default: all")
    suites = [SUITES[name] for name in parser.parse_args().suites or SUITES]
    for precision in ["float32", "bfloat16"][: 1 + has_bfloat16(torch.device("cpu"))]:
        peak = isolated(cases.matrix_product_peak, precision)
        print(f"\nIn {precision}, where a large matrix product reaches {peak:.0f} GFLOPS:\n")
        print("| what | model | sentences | seconds | of peak | GB | compared |")
        print("|---|---|---|--:|--:|--:|---|")
        for what, model, sample, timing, beside in (row for s in suites for row in s(precision)):
            share = f"{timing.gflop / timing.seconds / peak:.0%}" if timing.gflop else ""
            memory = f"{timing.gigabytes:.1f}" if timing.gigabytes else ""
            cells = [what, Path(model).name, str(sample), f"{timing.seconds:.1f}", share, memory]
            print("|", " | ".join([*cells, beside]), "|", flush=True)


if __name__ == "__main__":
    main()
