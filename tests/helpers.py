"""Data and small tools that the tests share."""

from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from spacy_probe import registry
from spacy_probe.common.parse import Parse
from spacy_probe.compute.measuring import measure
from spacy_probe.evaluation.run import Run
from spacy_probe.treebank import Sentence
from spacy_probe.treebank.sentence import Row

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "assets" / "en_sample.conllu"
TINY = "google/bert_uncased_L-2_H-128_A-2"
WORDS = ["The", "unflappable", "heron", "ca", "n't", "swim", "."]
HOSTILE = ["<script>alert(1)</script>", "=1+1", "a&b", "$x_1^2$", "\\input{x}", "'\"|]"]

RICH = """\
# newdoc
# a free comment
# sent_id = rich-1
# text = Vamos al río y ellos al mar.
1	Vamos	ir	VERB	_	Mood=Ind|Person=1	0	root	0:root	_
2-3	al	_	_	_	_	_	_	_	_
2	a	a	ADP	_	_	4	case	4:case	_
3	el	el	DET	_	_	4	det	4:det	_
4	río	río	NOUN	_	_	1	obl	1:obl	Gloss=river|Odd
5	y	y	CCONJ	_	_	6	cc	6.1:cc	_
6	ellos	él	PRON	_	_	1	conj	6.1:nsubj	_
6.1	van	ir	VERB	_	_	_	_	1:conj	CopyOf=1
7-8	al	_	_	_	_	_	_	_	_
7	a	a	ADP	_	_	9	case	9:case	_
8	el	el	DET	_	_	9	det	9:det	_
9	mar	mar	NOUN	_	_	6	orphan	6.1:obl	SpaceAfter=No
10	.	.	PUNCT	_	_	1	punct	1:punct	_

# sent_id = rich-2
# text = 10 000 geese
1	10 000	10 000	NUM	_	_	2	nummod	2:nummod	_
2	geese	goose	NOUN	_	_	0	root	0:root	_

"""


def sentence(words, heads, relations=None, sent_id="1"):
    words = words.split() if isinstance(words, str) else words
    relations = relations.split() if isinstance(relations, str) else relations
    relations = relations or ["dep" if head else "root" for head in heads]
    rows = tuple(
        Row(str(number), word, head=str(head), deprel=relation)
        for number, (word, head, relation) in enumerate(
            zip(words, heads, relations, strict=True), 1
        )
    )
    return Sentence(rows, (f"# sent_id = {sent_id}",))


def run_of(sentences, heads, **options):
    return Run("test", list(sentences), [Parse(np.array(some)) for some in heads], **options)


def method(name, **options):
    return registry.methods.build({"@probe_methods": name, **options})


def matrix(encoder, name, words=WORDS, **options):
    return measure(encoder, [method(name, **options)], [words]).impacts[0][0].matrix


def assert_close(ours, expected, tolerance=1e-4):
    """Within a share of the matrix's largest value, which must not be zero."""
    assert np.abs(expected).max() > 0
    np.testing.assert_allclose(ours, expected, rtol=0, atol=tolerance * np.abs(expected).max())


def is_tree(heads):
    """Exactly one root, which every word reaches."""
    reached = np.asarray(heads)
    for _ in heads:
        reached = np.r_[0, heads][reached]
    return list(heads).count(0) == 1 and not reached.any()


def is_projective(heads):
    arcs = [sorted(arc) for arc in enumerate(heads, 1)]
    return not any(a < c < b < d for a, b in arcs for c, d in arcs)


@st.composite
def trees(draw, most=7):
    order = draw(st.permutations(range(1, draw(st.integers(1, most)) + 1)))
    heads = {word: draw(st.sampled_from(order[:i])) if i else 0 for i, word in enumerate(order)}
    return [heads[word] for word in sorted(heads)]
