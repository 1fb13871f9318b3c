"""The treebanks that shipped weights are fitted to and settings are tuned on. None of them is PUD.

Run as a script, this rebuilds `configs/tuning.npz`, by which a run recognises their sentences.
"""

from pathlib import Path
from typing import Any

import numpy as np

from spacy_probe.config.tuning import short_digests
from spacy_probe.treebank import read_treebank

ROOT = Path(__file__).parent.parent
_NAMES = """
    cy_ccg-dev de_gsd-dev en_ewt-dev en_ewt-test es_gsd-dev fa_seraji-dev hr_set-dev hy_armtdp-dev
    ja_gsd-dev ko_gsd-dev lv_lvtb-dev mr_ufal-train nl_alpino-dev ro_rrt-dev ru_gsd-dev te_mtg-train
    tr_boun-dev ug_udt-dev zh_gsd-dev
"""
FILES = [ROOT / "assets" / f"{name}-r2.9.conllu" for name in _NAMES.split()]


def main() -> None:
    digests: dict[str, Any] = {
        file.name: np.unique(short_digests([one.written for one in read_treebank(file).sentences]))
        for file in FILES
    }
    np.savez(ROOT / "configs" / "tuning.npz", **digests)


if __name__ == "__main__":
    main()
