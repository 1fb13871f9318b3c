import numpy as np
import pytest
from helpers import RICH

from spacy_probe.treebank import read_treebank, to_conllu, with_induced_heads


def test_induced_trees_with_empty_nodes_pass_level_2_of_the_ud_validator(tmp_path):
    validator = pytest.importorskip("udtools").Validator(lang="ud", level=2, output=None)
    file = tmp_path / "a.conllu"
    file.write_text(RICH.replace("|Odd", ""), "utf-8")
    sentences = read_treebank(file).sentences
    induced = [with_induced_heads(s, np.arange(len(s.words))) for s in sentences]
    file.write_text(to_conllu(induced), "utf-8")
    assert sentences[0].has_empty_nodes
    assert validator.validate_files([str(file)]).passed()
