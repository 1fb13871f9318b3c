"""Something to cite: a paragraph on the methods that ran, and its references."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..common.escaping import for_markdown
from ..common.supervision import Supervision
from ..config.layering import shipped
from ..evaluation import wording
from ..evaluation.identity import Identity
from ..evaluation.results import Names, Result, best_of_each, grouped, last_step, metrics_of
from ..evaluation.results.notes import supervision_notes

METHODS, REFERENCES = CITING_FILES = ("methods.md", "references.bib")


class Claim(NamedTuple):
    """A sentence in plain text, and the keys in configs/references.bib of what it cites."""

    text: str
    keys: Sequence[str] = ()


_STRUCTURAL = ("hewitt-manning-2019", "dozat-manning-2017")
_EISNER = ("eisner-1996",)
_PARTS = {  # by registered name
    "saliency": Claim(
        "Saliency is the norm of the gradient of a masked word's prediction by each other word.",
        ("simonyan-2014", "uppsala-2022"),
    ),
    "gradient_x_input": Claim(
        "Gradient times input masks a word, and multiplies its prediction's gradient by each other"
        " word's state.",
        ("simonyan-2014",),
    ),
    "integrated_gradients": Claim(
        "Integrated gradients attribute a masked word's prediction to the other words.",
        ("sundararajan-2017",),
    ),
    "perturbed_masking": Claim(
        "Perturbed masking masks a word, and measures how far masking another too moves its state.",
        ("wu-2020", "buder-grondahl-2024"),
    ),
    "occlusion": Claim("Occlusion measures how far masking one word moves each other's state."),
    "attention": Claim("Attention weights are read as scores for arcs.", ("clark-2019",)),
    "nonlocal_attention": Claim(
        "The middle layers' attention is read without the heads that only look at a neighbour.",
        ("clark-2019",),
    ),
    "attention_rollout": Claim(
        "Attention rollout multiplies the attention of successive layers.", ("abnar-zuidema-2020",)
    ),
    "consensus": Claim(
        "The consensus method combines gradient saliency with attention.",
        ("simonyan-2014", "uppsala-2022", "clark-2019"),
    ),
    "priors": Claim("Priors on distance, direction, frequency and punctuation reweight the arcs."),
    "self-trained": Claim(
        "The self-trained probe scores arcs from the frozen model's states, in the manner of a"
        " structural probe, and learns from a teacher's trees for raw text.",
        _STRUCTURAL,
    ),
    "supervised": Claim(
        "The supervised probe scores arcs from the frozen model's states, in the manner of a"
        " structural probe, and learns from gold trees.",
        _STRUCTURAL,
    ),
    "eisner": Claim("Eisner's algorithm finds the best projective tree.", _EISNER),
    "rooted_eisner": Claim("Eisner's algorithm finds the best projective tree.", _EISNER),
    "softmax_eisner": Claim(
        "The decoder that was released with perturbed masking finds a projective tree.",
        ("wu-2020", *_EISNER),
    ),
    "mst": Claim("The maximum spanning tree is taken, whose arcs may cross.", ("mcdonald-2005",)),
    "argmax": Claim("The argmax decoder gives each word its best head, and need not give a tree."),
}


def citing_files(claims: Iterable[Claim], version: str = "") -> dict[str, str]:
    """The paragraph, with Pandoc's citations, and the references that it uses. Repeats go."""
    own = [*dict.fromkeys((text, (*keys,)) for text, keys in claims)]
    own.append((f"The software was spacy-probe {version}".strip(), ("spacy-probe",)))
    sentences = [
        f"{for_markdown(text.removesuffix('.'))} [{'; '.join(f'@{key}' for key in keys)}]."
        if keys
        else for_markdown(text)
        for text, keys in own
    ]
    cited, entries = dict.fromkeys(key for _, keys in own for key in keys), references()
    return {
        METHODS: "\n".join(["# Methods", "", *sentences, ""]),
        REFERENCES: "\n".join(entries[key] + "\n" for key in cited),
    }


def references() -> dict[str, str]:
    """Each BibTeX entry by its key."""
    found = re.finditer(r"(?ms)^@\w+\{(.+?),.*?^\}", shipped("references.bib"))
    return {entry[1]: entry[0] for entry in found}


def probe_claims(record: Mapping[str, Any], supervision: Supervision) -> list[Claim]:
    """How one probe makes its trees. `record` is what `Probe.describe` gives."""
    system = Identity.of(record, supervision)
    model, method = (wording.without_folders(text) for text in (system.model.path, _name(system)))
    return [
        Claim(f'We induced dependency trees from {model} with the method "{method}".'),
        *(_PARTS[part] for part in system.parts if part in _PARTS),
        Claim(supervision.text),
    ]


def result_claims(results: Sequence[Result]) -> list[Claim]:
    """How these results were made, on what, and how they were scored."""
    names, best = Names(results), best_of_each(last_step(results), "uuas") or results
    models = [result for result in best if not result.system.control]
    claims = []
    for recipe, own in grouped(models, names.recipe).items():
        sources, system = _listed(map(names.model, own)), own[0].system
        if system.decoder:
            places = {wording.place(one.system) for one in own}
            layer = places.pop() if len(places) == 1 else ""
            made = f'We induced dependency trees from {sources} with the method "{recipe}"'
            claims.append(Claim(made + f" at {layer}" * bool(layer) + "."))
        else:
            claims.append(Claim(f"We took the dependency trees in {sources}."))
        claims += (_PARTS[part] for part in system.parts if part in _PARTS)
    claims += map(Claim, supervision_notes(models, names))
    return claims + _scoring_claims(results, names)


def _scoring_claims(results: Sequence[Result], names: Names) -> list[Claim]:
    data = _listed(f"{names.treebank(one)} ({one.data.extent})" for one in results)
    metrics = _listed(wording.METRIC_NAMES[m] for m in metrics_of(results) if m != "root")
    scorings = dict.fromkeys(result.data.scoring for result in results)
    controls = [f'"{one.system.control}"' for one in results if one.system.control]
    rivals = "the best of the fixed-offset and random baselines"
    rivals += f", and with the control{'s' * (len({*controls}) > 1)} " * bool(controls)
    return [
        Claim(
            f"We scored the trees against {data}, in the format of Universal Dependencies.",
            ("nivre-2020",),
        ),
        Claim(
            f"We report {metrics} over all words, punctuation included.",
            ("zeman-2017", "schwartz-2011"),
        ),
        *(Claim(text) for one in scorings if one for text in wording.conventions(one)),
        Claim("Intervals are 95% percentile bootstraps over sentences, from 2,000 resamples."),
        Claim(f"Scores are compared with {rivals}{_listed(controls)}."),
    ]


def _name(system: Identity) -> str:
    place = wording.place(system)
    return (
        system.method.before + system.method.path + system.method.after + f", {place}" * bool(place)
    )


def _listed(items: Iterable[str]) -> str:
    *first, last = [*dict.fromkeys(items)] or [""]
    return f"{', '.join(first)} and {last}" if first else last
