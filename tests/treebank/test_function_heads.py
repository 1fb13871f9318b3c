from helpers import is_tree, sentence, trees
from hypothesis import given
from hypothesis import strategies as st

from spacy_probe.treebank import promote_function_words


def test_function_words_form_a_chain_and_the_subject_follows_the_verb():
    gold = sentence(
        "left because she has been in the shed",
        [0, 8, 8, 8, 8, 8, 8, 1],
        "root mark nsubj aux cop case det advcl",
    )
    converted = promote_function_words(gold)
    assert converted.heads.tolist() == [0, 1, 4, 2, 4, 5, 8, 6]
    assert " ".join(converted.relations) == "root advcl nsubj comp comp comp det comp"


@given(trees(9), st.data())
def test_a_tree_stays_a_tree_with_nothing_left_to_promote(heads, data):
    kinds = st.sampled_from(["case", "aux:pass", "cop", "mark", "nsubj", "obj"])
    gold = sentence(["w"] * len(heads), heads, [data.draw(kinds) for _ in heads])
    converted = promote_function_words(gold)
    assert is_tree(converted.heads)
    assert set(converted.relations) <= {"root", "comp", "nsubj", "obj"}
