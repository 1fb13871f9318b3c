"""GPT-2's surprisals against those that SAP published, and those of wordsprobability.

spacy project assets
pip install --no-deps wordsprobability==0.17
python benchmarks/surprisal.py
"""

from pathlib import Path

import numpy as np
import pandas as pd
from wordsprobability import get_surprisal_per_word
from wordsprobability.models.bow_lm import EnglishGpt2Small

import spacy_probe

MODEL = "openai-community/gpt2"
PUBLISHED = Path(__file__).parent.parent / "assets" / "sap_gpt2.csv"


def report(name: str, ours: pd.Series, theirs: np.ndarray) -> None:
    gaps = np.abs(ours.to_numpy() - theirs)
    print(f"{name}: {len(gaps)} words, and the largest difference is {gaps.max():.4f} bits.")


def main() -> None:
    published = pd.read_csv(PUBLISHED, keep_default_na=False)
    sentences = published.loc[published["word_pos"] == 0, "Sentence"].tolist()
    spaced = {"name": MODEL, "spacing": "every_word"}  # SAP has a space before the first word too
    ours = spacy_probe.surprisal(sentences, model=spaced, words="spaces")
    assert ours["form"].tolist() == published["word"].tolist()
    report("SAP", ours["surprisal_uncorrected"], published["sum_surprisal_base2"].to_numpy())

    EnglishGpt2Small.model_name = MODEL
    theirs = get_surprisal_per_word("\n".join(sentences), "gpt2-small")["surprisal"].to_numpy()
    ours = spacy_probe.surprisal(sentences, model=MODEL, words="spaces")
    report("wordsprobability", ours["surprisal"], theirs / np.log(2))


if __name__ == "__main__":
    main()
