"""Store each shipped probe's parses of the sample treebank, which the tests then hold it to.

Run this after rebuilding any shipped weights.
"""

import json
from pathlib import Path

from treebanks import ROOT

from spacy_probe import Probe, Runner
from spacy_probe.methods.fitted.shipped import shipped
from spacy_probe.treebank import read_treebank


def main() -> None:
    texts = [one.written for one in read_treebank(ROOT / "assets" / "en_sample.conllu").sentences]
    runner, expected = Runner(verbose=False), {}
    for weights in shipped():
        parses = Probe.of("en", runner, fitted=weights).parse(texts)
        columns = ([*one.heads, *(one.relations or ()), *(one.upos or ())] for one in parses)
        name = f"{Path(weights.model['name']).name} {weights.kind}"
        expected[name] = [" ".join(map(str, values)) for values in columns]
    (ROOT / "tests" / "fitting" / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main()
