import json

import numpy as np
import pytest
from helpers import RICH
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_probe import ProbeError, read_conllu, write_conllu
from spacy_probe.pipeline.storage import PROBES, records_of
from spacy_probe.treebank import read_treebank


@pytest.fixture
def docs(nlp, tmp_path):
    (tmp_path / "in.conllu").write_text(RICH)
    return [*nlp.pipe(read_conllu(tmp_path / "in.conllu", nlp.vocab))]


def content(span):
    arcs = [(t._.induced_head.i - t.i, t._.gold_head.i - t.i, t._.gold_dep) for t in span]
    return arcs, span._.impact.tolist()


def test_gold_is_also_spacys_own_parse(docs):
    assert docs[0].text == "Vamos a el río y ellos a el mar. "
    assert all((t.head, t.dep_) == (t._.gold_head, t._.gold_dep) for doc in docs for t in doc)
    assert (docs[0][0].pos_, str(docs[0][0].morph)) == ("VERB", "Mood=Ind|Person=1")


def test_everything_survives_spacys_containers(docs):
    expected = [content(doc[:]) for doc in docs]
    stored = DocBin().from_bytes(DocBin(docs=docs, store_user_data=True).to_bytes())
    assert [content(doc[:]) for doc in stored.get_docs(Vocab())] == expected
    joined = Doc.from_docs(docs)
    assert [content(sentence) for sentence in joined.sents] == expected
    assert [content(s.as_doc(copy_user_data=True)[:]) for s in joined.sents] == expected
    as_json = json.dumps(docs[1].to_json(underscore=["probe_records", "gold_records"]))
    assert content(Doc(Vocab()).from_json(json.loads(as_json))[:]) == expected[1]


def test_part_of_a_sentence_keeps_the_heads_that_lie_within(docs):
    part = docs[0][1:4].as_doc(copy_user_data=True)
    assert [t._.gold_head and t._.gold_head.i for t in part] == [2, 2, None]
    assert np.array_equal(part[:]._.impact, docs[0][:]._.impact[1:4, 1:4])


@pytest.mark.parametrize("change", ["merge first", "merge last", "split"])
def test_a_retokenised_sentence_shows_nothing_until_parsed_again(nlp, change):
    doc = nlp("Owls hunt at night. Herons wade.")
    before = [t._.induced_head.text for t in doc[-3:]]
    with doc.retokenize() as retokenizer:
        if change == "split":
            retokenizer.split(doc[0], ["Owl", "s"], [(doc[0], 1), doc[1]])
        else:
            retokenizer.merge(doc[:2] if change == "merge first" else doc[3:5])
    assert {t._.induced_head for t in doc[:-3]} == {None} and doc[:-3]._.impact is None
    assert [t._.induced_head.text for t in doc[-3:]] == before
    assert None not in [t._.induced_head for t in nlp(doc)]


def test_docs_write_back_to_conllu(docs, nlp, tmp_path):
    write_conllu(docs, tmp_path / "gold.conllu", "gold")
    assert (tmp_path / "gold.conllu").read_text() == RICH
    spaced = nlp("Owls  hunt\nmice.")
    write_conllu([docs[0], spaced], tmp_path / "induced.conllu")
    first, second = read_treebank(tmp_path / "induced.conllu").sentences
    assert set(first.relations) == {"root", "dep"} and len(first.rows) == 12
    assert second.text == "Owls hunt mice."
    assert [second.words[(head or i) - 1] for i, head in enumerate(second.heads, 1)] == [
        t.head.text for t in spaced if not t.is_space
    ]
    with pytest.raises(ProbeError, match="has no whole gold tree"):
        write_conllu([spaced], tmp_path / "none.conllu", "gold")


def test_a_later_format_is_refused(docs):
    records_of(docs[0][0], PROBES)["saliency_parser"]["version"] += 1
    with pytest.raises(ProbeError, match="later spacy-probe"):
        docs[0][0]._.induced_head  # noqa: B018
