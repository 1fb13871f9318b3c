"""What `spacy probe parse` costs besides its model: memory, cache and time for each sentence.

python benchmarks/streaming.py assets/en_pud-r2.9.conllu

A supervised probe of a two-layer BERT parses 2,000 and 20,000 sentences, each in a process of its
own. They are the treebank's, with a number added to each copy so that no sentence repeats.
"""

import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from harness import isolated, peak_gigabytes

from spacy_probe.treebank import Sentence, read_treebank, to_conllu

MODEL = "google/bert_uncased_L-2_H-128_A-2"
SIZES = (2_000, 20_000)
FITTED_TO = Path(__file__).parent.parent / "assets" / "en_sample.conllu"


def distinct(sentences: list[Sentence], count: int) -> list[Sentence]:
    copies = []
    for number, sentence in enumerate(islice(cycle(sentences), count)):
        words = [*sentence.words[:-1], str(number), sentence.words[-1]]
        copies.append(Sentence.from_words(words, [*sentence.spaces[:-1], True, True], number + 1))
    return copies


def fit(folder: Path) -> None:
    import spacy_probe

    spacy_probe.fit(FITTED_TO, folder, model=MODEL, gold=True, verbose=False)


def parse(*arguments: object) -> tuple[float, float]:
    """The command's seconds, and the peak megabytes of its process."""
    from spacy.cli import app

    import spacy_probe.cli  # noqa: F401

    start = time.perf_counter()
    if app(["probe", "parse", *map(str, arguments)], standalone_mode=False):
        sys.exit("The parse failed.")
    return time.perf_counter() - start, 1000 * peak_gigabytes()


def main(treebank: str, folder: Path) -> None:
    isolated(fit, folder / "probe")
    sentences = distinct(read_treebank(treebank).sentences, SIZES[-1])
    print(f"{sum(len(s.words) for s in sentences) / len(sentences):.1f} words a sentence")
    options = ["--fitted", folder / "probe", "--cache", folder / "cache", "-o", folder / "out"]
    for kind in ("conllu", "txt"):
        source, costs = folder / f"en_corpus.{kind}", []
        for size in SIZES:
            lines = "\n".join(sentence.text for sentence in sentences[:size])
            source.write_text(lines if kind == "txt" else to_conllu(sentences[:size]), "utf-8")
            costs.append(isolated(parse, source, *options))
        (few_seconds, few_peak), (many_seconds, many_peak) = costs
        each = 1000 * (many_seconds - few_seconds) / (SIZES[1] - SIZES[0])  # so, without start-up
        cached = sum(file.stat().st_size for file in folder.glob("cache/**/*") if file.is_file())
        print(
            f"{kind}: peak memory {few_peak:.0f} and {many_peak:.0f} MB, cache"
            f" {cached / 1e6:.1f} MB, {each:.2f} ms a sentence"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
