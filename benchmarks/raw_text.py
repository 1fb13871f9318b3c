"""The supervised probe's scores from raw text, by UD's official evaluator.

python benchmarks/raw_text.py assets/{en,fr,ar,zh}_pud-r2.9.conllu

The sentences' texts are joined into running prose, so `parse` finds the sentences and the words as
well as the trees. Scores are F1, and the same probe's on gold words stand beside them.
"""

import argparse
import tempfile
from pathlib import Path

from spacy.cli import app
from udtools import udeval

import spacy_probe.cli  # noqa: F401
from spacy_probe.treebank import read_treebank, to_conllu

METRICS = ("Sentences", "Words", "UPOS", "UAS", "LAS")


def scores(gold: Path, source: Path, options: list[str]) -> list[str]:
    parsed = gold.with_name("parsed.conllu")
    if app(["probe", "parse", str(source), "-o", str(parsed), *options], standalone_mode=False):
        raise SystemExit("The parse failed.")
    found = udeval.evaluate(*(udeval.load_conllu_file(str(file)) for file in (gold, parsed)))
    return [f"{100 * found[metric].f1:.1f}" for metric in METRICS]


def main(treebanks: list[str], every: int, options: list[str], folder: Path) -> None:
    rows = [["treebank", "input", *METRICS], ["---"] * (2 + len(METRICS))]
    gold, text = folder / "gold.conllu", folder / "raw.txt"
    for path in treebanks:
        treebank = read_treebank(path).sample(every=every)
        space = "" if treebank.lang in ("zh", "ja") else " "
        gold.write_text(to_conllu(treebank.sentences), "utf-8")
        text.write_text(space.join(sentence.text for sentence in treebank.sentences), "utf-8")
        for name, source in (("gold words", gold), ("raw text", text)):
            found = scores(gold, source, ["--lang", treebank.lang, *options])
            rows.append([Path(path).name, name, *found])
    print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", nargs="+")
    parser.add_argument("--every", type=int, default=1, help="take every Nth sentence only")
    parser.add_argument("--fitted", help="a probe's folder, in place of the supervised probe")
    given = parser.parse_args()
    probe = ["--fitted", given.fitted] if given.fitted else ["--protocol", "supervised"]
    with tempfile.TemporaryDirectory() as scratch:
        main(given.treebanks, given.every, probe, Path(scratch))
