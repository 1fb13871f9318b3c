"""Time the engine alone on a whole treebank, on a CPU or a GPU. It needs no spaCy.

python benchmarks/corpus.py assets/en_pud-r2.9.conllu --device cuda --precisions float32 bfloat16
"""

import argparse
from collections.abc import Callable
from functools import partial

import torch
from harness import seconds, sentences_of

from spacy_probe import registry
from spacy_probe.compute.measuring import measure
from spacy_probe.compute.opening import open_encoder


def show_profile(work: Callable[[], object], on_gpu: bool) -> None:
    """Each operator's share of the time: on the GPU if there is one."""
    with torch.profiler.profile() as profile:
        taken = seconds(work)
    operators = [each for each in profile.key_averages() if each.device_type.name == "CPU"]
    times = {
        o.key: o.self_device_time_total if on_gpu else o.self_cpu_time_total for o in operators
    }
    for name in sorted(times, key=times.__getitem__, reverse=True)[:10]:
        print(f"  {times[name] / 1e6 / taken:5.1%} {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank")
    parser.add_argument("--model", default="google-bert/bert-base-cased")
    parser.add_argument("--random-seed", type=int, help="needs only a config and a tokenizer")
    parser.add_argument("--methods", nargs="+", default=["saliency", "perturbed_masking"])
    parser.add_argument("--precisions", nargs="+", default=["float32"])
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--token-budget", type=int)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--profile", action="store_true", help="show the time per operator")
    options = parser.parse_args()
    sample = sentences_of(options.treebank)[:: options.every]
    source = {"name": options.model, "random_seed": options.random_seed}
    for precision in options.precisions:
        encoder = open_encoder(source, precision, options.device, options.token_budget)
        on_gpu = encoder.device.type == "cuda"
        for name in options.methods:
            run = partial(measure, encoder, [registry.methods.build(name)])
            run([["Warm", "up"]])
            if options.profile:
                print(f"{name}, {encoder.precision}:")
                show_profile(partial(run, sample), on_gpu)
                continue
            taken = seconds(partial(run, sample))
            memory = f", {torch.cuda.max_memory_allocated() / 1e9:.1f} GB" if on_gpu else ""
            print(f"{name}, {encoder.precision}: {len(sample)} sentences in {taken:.1f} s{memory}")
            if on_gpu:
                torch.cuda.reset_peak_memory_stats()


if __name__ == "__main__":
    main()
