"""For each study, the paragraph that a paper can use, and the works that it cites."""

from collections.abc import Collection, Iterator, Mapping
from importlib.metadata import version
from typing import Any

from ...common.supervision import Supervision
from ..citing import Claim, citing_files, probe_claims

Record = Mapping[str, Any]

_STATISTICS = Claim(
    "The item is the unit of analysis. Intervals are 95% Wilson intervals for proportions and t"
    " intervals otherwise, which for near-binary measures also count two items at the extremes."
    " Differences are tested by flipping each item's sign at random, with Holm's correction."
)


def stimuli_methods(record: Record, measures: Collection[str]) -> dict[str, str]:
    claims = []
    if "correct" in measures:
        for probe in record["probes"].values():
            claims += probe_claims(probe, Supervision(**probe["supervision"]))
        claims.append(
            Claim(
                "For each sentence we read the probability of the target's expected head, summed"
                " over the decoder's trees. The control is the same decoder given distances alone."
            )
        )
    if "surprisal" in measures:
        claims.append(Claim(f"We measured the critical word's surprisal in {_models(record)}."))
        claims += _word_probabilities(record, corrected=True)
    return _files(claims)


def pairs_methods(record: Record) -> dict[str, str]:
    task = Claim(
        f"We scored minimal pairs with {_models(record)}. A pair counts as correct if the good"
        " sentence has the higher total log probability. The control prefers the sentence with"
        " fewer characters."
    )
    return _files([task, *_word_probabilities(record), Claim(record["supervision"]["text"])])


def steering_methods(record: Record) -> dict[str, str]:
    push = Claim(
        f"We fitted a dependency probe to each layer of {_models(record)}, and moved the"
        " standardised states of the target, its expected head and the distractor up the probe's"
        f" gradient, by at least {record['stimuli']['size']:g} of their norm and until the"
        " distractor was the target's likeliest head",
        ("tucker-2021", "eisape-2022"),
    )
    effect = Claim(
        "The effect is the change in the log odds of the critical word over the foil, in bits. The"
        " controls are the opposite change, and a random one of the same size for each word."
    )
    return _files([push, effect, Claim(record["supervision"]["text"])])


def _files(claims: list[Claim]) -> dict[str, str]:
    return citing_files([*dict.fromkeys(claims), _STATISTICS], version("spacy-probe"))


def _models(record: Record) -> str:
    return " and ".join(dict.fromkeys(one["model"]["name"] for one in record["probes"].values()))


def _word_probabilities(record: Record, corrected: bool = False) -> Iterator[Claim]:
    kinds = {probe.get("causal") for probe in record["probes"].values()}
    if True in kinds and corrected:
        text = "A causal model's word probabilities are corrected for word boundaries"
        yield Claim(text, ("pimentel-meister-2024",))
    if False in kinds:
        text = "For a masked model we used pseudo-log-likelihood, with a word's later pieces masked"
        yield Claim(text, ("salazar-2020", "kauf-ivanova-2023"))
