from hypothesis import given
from hypothesis import strategies as st

from spacy_probe.evaluation.naming import Named, told_apart

PATHS = st.lists(st.sampled_from(["a", "b", "final"]), max_size=3).map("/".join)
FACTS = st.dictionaries(st.sampled_from(["seed", "size"]), st.sampled_from(["x", "y"]))


@given(st.lists(st.builds(Named, st.sampled_from("12345"), PATHS, facts=FACTS)))
def test_things_share_a_name_only_if_they_are_the_same(things):
    assert len({*told_apart(things).values()}) == len({thing.id for thing in things})


def test_only_the_facts_that_are_needed_are_shown():
    facts = [{"in": "in x", "seed": f"seed {n}", "weights": f"weights {n}"} for n in (1, 2)]
    things = [Named(str(n), "org/bert", facts=own) for n, own in enumerate(facts)]
    names = told_apart([*things, Named("2", "org/gpt", facts=facts[0])])
    assert [*names.values()] == ["bert (seed 1)", "bert (seed 2)", "gpt"]
