"""Time the engine alone on a whole treebank, on a CPU or a GPU. It needs no spaCy.

python benchmarks/corpus.py assets/en_pud-r2.9.conllu --device cuda --precision bfloat16
"""

import argparse
from collections import Counter
from contextlib import nullcontext
from functools import partial

import torch
import transformers
from harness import seconds

from spacy_probe import registry
from spacy_probe.compute.measuring import measure
from spacy_probe.models import Checkpoint, Encoder, load_checkpoint
from spacy_probe.treebank import read_treebank


def untrained_base(sentences: list[list[str]]) -> Checkpoint:
    """BERT-base with random weights. Words seen once get two pieces, as rare words do."""
    counts = Counter(word for words in sentences for word in words)
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    for word, count in counts.items():
        pieces += [word] if count > 1 or len(word) < 4 else [word[:-2], "##" + word[-2:]]
    vocabulary = {piece: index for index, piece in enumerate(dict.fromkeys(pieces))}
    tokenizer = transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False)
    config = transformers.BertConfig(vocab_size=max(len(vocabulary), 30522))
    return Checkpoint(tokenizer, transformers.BertForMaskedLM(config), "untrained")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank")
    parser.add_argument("--model", help="default: an untrained BERT-base, which needs no hub")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--precision", default="float32")
    parser.add_argument("--token-budget", type=int)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--profile", action="store_true", help="show the time per operator")
    options = parser.parse_args()
    sentences = [sentence.words for sentence in read_treebank(options.treebank).sentences]
    checkpoint = load_checkpoint(options.model) if options.model else untrained_base(sentences)
    encoder = Encoder(checkpoint, options.precision, options.device, options.token_budget)
    sample = sentences[:: options.every]
    for name in ("saliency", "perturbed_masking"):
        run = partial(measure, encoder, [registry.methods.build(name)])
        run([["Warm", "up"]])
        with torch.profiler.profile() if options.profile else nullcontext() as profile:
            taken = seconds(partial(run, sample))
        print(f"{name}: {len(sample)} sentences in {taken:.1f} s")
        operators = profile.key_averages() if profile else []
        for operator in sorted(operators, key=lambda o: -o.self_cpu_time_total)[:8]:
            print(f"  {operator.self_cpu_time_total / 1e6 / taken:5.1%} {operator.key}")


if __name__ == "__main__":
    main()
