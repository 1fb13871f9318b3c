"""The share of a treebank's sentences that the splitter finds whole in their running text.

python benchmarks/sentences.py assets/en_pud-r2.9.conllu assets/zh_pud-r2.9.conllu
"""

import sys
import textwrap
from collections.abc import Iterable
from itertools import accumulate, pairwise

from spacy_probe.treebank import read_treebank
from spacy_probe.treebank.text import text_sentences

SENTENCES_PER_PARAGRAPH = 4
COLUMNS = 72


def extents(sentences: Iterable[str]) -> set[tuple[int, int]]:
    """Where each sentence starts and ends, counting no whitespace."""
    return set(pairwise(accumulate((len("".join(text.split())) for text in sentences), initial=0)))


def layouts(sentences: list[str], lang: str) -> dict[str, str]:
    space, width = ("", COLUMNS // 2) if lang in ("zh", "ja") else (" ", COLUMNS)
    wrapper = textwrap.TextWrapper(width, break_long_words=not space, break_on_hyphens=False)
    paragraphs = [
        wrapper.fill(space.join(sentences[first : first + SENTENCES_PER_PARAGRAPH]))
        for first in range(0, len(sentences), SENTENCES_PER_PARAGRAPH)
    ]
    return {
        "one paragraph": space.join(sentences),
        "hard-wrapped": "\n\n".join(paragraphs),
        "one per line": "\n".join(sentences),
    }


if __name__ == "__main__":
    for treebank in map(read_treebank, sys.argv[1:]):
        gold = [sentence.text for sentence in treebank.sentences]
        for name, text in layouts(gold, treebank.lang).items():
            found = extents(sentence.text for sentence in text_sentences(text, treebank.lang))
            print(f"{treebank.path}, {name}: {len(found & extents(gold)) / len(gold):.1%}")
