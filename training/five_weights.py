"""The sceptic's control: the shipped fit with a teacher of only five weights.

python training/five_weights.py FOLDER
"""

import sys

from material import XLM_R, Material
from teacher import TUNING_WORDS, as_terms, tuned_terms
from treebanks import FILES

from spacy_probe import Probe
from spacy_probe.common.results import write_results
from spacy_probe.fitting import Fit, Sample, fit_weights, recipe
from spacy_probe.methods.fitted.shipped import shipped_for
from spacy_probe.methods.fitted.weights import FITTED, SELF_TRAINED
from spacy_probe.treebank import read_treebank


def main(folder: str) -> None:
    material = Material.of(FILES, TUNING_WORDS // len({file.name[:2] for file in FILES}))
    terms = as_terms(tuned_terms(material, count=5))
    print(*terms, sep="\n")
    probe = Probe.of(model=XLM_R)
    shipped = shipped_for(probe.encoder, SELF_TRAINED)
    sample = Sample.of([*map(read_treebank, FILES)], shipped.record["settings"]["max_words"], 0)
    tuned = recipe.tuned(recipe.MASKED)._replace(terms=terms)
    fit = Fit(sample, [shipped.layers], controls=False, tuned=tuned)
    (weights,) = fit_weights(probe.encoder, probe.runner, probe.settings.model, fit)
    write_results(folder, FITTED, weights.files())


if __name__ == "__main__":
    main(*sys.argv[1:])
