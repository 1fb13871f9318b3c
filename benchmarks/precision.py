"""What a lower precision costs a fitted probe, on every nth sentence of some treebanks.

python benchmarks/precision.py assets/*-dev-r2.9.conllu --every 20
"""

import argparse
from collections.abc import Sequence

import numpy as np

from spacy_probe import Probe, Runner
from spacy_probe.treebank import Sentence, read_treebank


def parsed(probe: Probe, sentences: Sequence[Sentence]) -> tuple[np.ndarray, np.ndarray]:
    """All words' heads, and their relations, which are empty where the probe gives none."""
    parses = probe.parse([sentence.written for sentence in sentences])
    relations = [relation for one in parses for relation in one.relations or [""] * len(one.heads)]
    return np.concatenate([one.heads for one in parses]), np.array(relations)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", nargs="+")
    parser.add_argument("--protocol", help="default: supervised")
    parser.add_argument("--fitted", help="a probe's folder, in place of a protocol")
    parser.add_argument("--model")
    parser.add_argument("--precision", default="int8")
    parser.add_argument("--every", type=int, default=1)
    options = parser.parse_args()
    treebanks = map(read_treebank, options.treebanks)
    sentences = [one for treebank in treebanks for one in treebank.sentences[:: options.every]]
    gold_heads = np.concatenate([sentence.heads for sentence in sentences])
    gold_relations = np.array([r.partition(":")[0] for one in sentences for r in one.relations])
    print(f"{len(sentences)} sentences, {len(gold_heads)} words with punctuation")
    protocol = options.protocol or (None if options.fitted else "supervised")
    chosen, found = {"protocol": protocol, "fitted": options.fitted, "model": options.model}, []
    for precision in ("float32", options.precision):
        probe = Probe.of("xx", Runner(cache=False, verbose=False), precision=precision, **chosen)
        heads, relations = parsed(probe, sentences)
        found.append(heads)
        right = heads == gold_heads
        labelled = f", LAS {100 * np.mean(right & (relations == gold_relations)):.2f}"
        print(f"{precision}: UAS {100 * right.mean():.2f}{labelled * probe.labelled}")
    print(f"The same head for {np.mean(found[0] == found[1]):.1%} of the words.")


if __name__ == "__main__":
    main()
