"""A small grammar with known trees: enough text to fit a probe to, with no treebank."""

import random
from dataclasses import replace

from helpers import sentence

from spacy_probe.treebank import to_conllu

NOUNS = """
heron owl mill river farmer child teacher doctor horse bridge garden window letter song market
village boat stone forest king queen soldier baker painter road tower field lake hill door table
coat apple bread wolf fox sister uncle student judge pilot nurse castle church island train
engine clock mirror basket candle flower mountain valley desert ocean cloud storm shadow
"""
VERBS = """
saw found carried painted followed watched visited opened crossed helped built sold bought
lifted pushed pulled cleaned moved chased reached touched covered praised noticed
"""
ADJECTIVES = """
grey old small tall quiet young green heavy bright cold narrow proud gentle dark empty famous
strange warm rich poor clever wild
"""


def _tree(pick):
    """((word, relation, class), dependents before it, dependents after it).

    Compounds keep content words rare.
    """

    def compound(words):
        return pick.choice(NOUNS.split()) + pick.choice(words.split())

    def noun_phrase(relation, *opening):
        adjectives = [(compound(ADJECTIVES), "amod", "ADJ") for _ in range(pick.choice([0, 0, 1]))]
        before = [*opening, (pick.choice(["the", "the", "a"]), "det", "DET"), *adjectives]
        return (compound(NOUNS), relation, "NOUN"), [(word, [], []) for word in before], []

    obliques = [
        noun_phrase("obl:place", (pick.choice(["in", "by"]), "case", "ADP"))
        for _ in range(pick.choice([0, 1, 1]))
    ]
    verb = (compound(VERBS), "root", "VERB")
    return verb, [noun_phrase("nsubj")], [noun_phrase("obj"), *obliques]


def _in_order(node, head=None):
    _, before, after = node
    sides = [[pair for each in side for pair in _in_order(each, node)] for side in (before, after)]
    return [*sides[0], (node, head), *sides[1]]


def sentences(count, seed=0, mirrored=False):
    """Mirrored, the function words close their phrases."""
    pick, made = random.Random(seed), []
    for number in range(count):
        root = _tree(pick)
        pairs = [
            *_in_order(root)[:: -1 if mirrored else 1],
            (((".", "punct", "PUNCT"), [], []), root),
        ]
        place = {id(node): at for at, (node, _) in enumerate(pairs, start=1)}
        heads = [place.get(id(head), 0) for _, head in pairs]
        words, relations, classes = zip(*(node[0] for node, _ in pairs), strict=True)
        bare = sentence(words, heads, relations, sent_id=str(number))
        rows = (row._replace(upos=upos) for row, upos in zip(bare.rows, classes, strict=True))
        made.append(replace(bare, rows=tuple(rows)))
    return made


def write_treebank(path, count=150, **options):
    """About ten words a sentence."""
    path.write_text(to_conllu(sentences(count, **options)), encoding="utf-8")
    return path
