"""A probe for each layer of a model, and its accuracy on trees that it was not fitted to."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...common.files import StrPath
from ...common.parse import head_places
from ...common.words import sentence_digests, visible
from ...evaluation.scoring.metrics import Tally
from ...evaluation.scoring.statistics import intervals
from ...methods.base import require_index
from ...methods.steering import LayerHeads
from ...probe import FittedProbe, Probe
from ...treebank import Sentence, Treebank
from ...treebank.inputs import read_each
from ...treebank.languages import ANY_LANGUAGE, file_language
from ...treebank.writer import is_finished
from ..fit import fit_by_layer

Train = StrPath | Treebank | Sequence[StrPath | Treebank]
ON_INPUTS, NEXT_WORD = "same fit on layer 0", "next word"
_EVERY, _MOST_HELD_OUT = 10, 200


class Training(NamedTuple):
    treebanks: list[Treebank]  # to fit to
    held_out: list[Sentence]  # with gold trees; none if the input has none
    gold: bool
    max_words: int
    seed: int

    @classmethod
    def read(cls, train: Train, lang: str, gold: bool, max_words: int, seed: int) -> "Training":
        """Every tenth gold tree is held out, and so is any other sentence with the same words.

        `lang` is the language of a file whose name gives none.
        """
        treebanks = []
        for source in [train] if isinstance(train, str | os.PathLike | Treebank) else train:
            if isinstance(source, Treebank):
                treebanks.append(source)
            else:
                is_named = lang == ANY_LANGUAGE or file_language(str(source)) != ANY_LANGUAGE
                treebanks += read_each(source, None if is_named else lang, gold=gold)
        trees = [s for one in treebanks for s in one.sentences if is_finished(s)]
        every = max(_EVERY, len(trees) // _MOST_HELD_OUT)
        held_out = [s for s in trees[every - 1 :: every] if len(visible(s.words)) == len(s.words)]
        taken = sentence_digests(sentence.words for sentence in held_out)

        def rest(treebank: Treebank) -> Treebank:
            is_taken = np.isin(sentence_digests(s.words for s in treebank.sentences), taken)
            kept = [s for s, out in zip(treebank.sentences, is_taken, strict=True) if not out]
            return replace(treebank, sentences=kept)

        return cls([*map(rest, treebanks)], held_out, gold, max_words, seed)

    def fit(
        self, probe: Probe, layers: Sequence[int] | None
    ) -> tuple[dict[int, FittedProbe], pd.DataFrame]:
        """Probes for these layers of its model, by default all, and their accuracy."""
        encoder, settings = probe.encoder, probe.settings
        for layer in layers or ():
            require_index("layer", layer, 0, encoder.layers, encoder)
        wanted = {k % (encoder.layers + 1) for k in layers or range(1, encoder.layers + 1)}
        probes = fit_by_layer(
            self.treebanks,
            sorted(wanted | ({0} if self.held_out else set())),
            model=settings.model,
            gold=self.gold,
            max_words=self.max_words,
            seed=self.seed,
            precision=settings.precision,
            overrides={"token_budget": settings.token_budget} if settings.token_budget else None,
            runner=probe.runner,
            controls=False,
        )
        steered = {layer: one for layer, one in probes.items() if layer in wanted}
        return steered, self._accuracy(probe, probes, wanted)

    def _accuracy(
        self, probe: Probe, probes: Mapping[int, FittedProbe], wanted: set[int]
    ) -> pd.DataFrame:
        """The share of words whose likeliest head is the gold one, as steering reads a probe."""
        labels = ["system", "kind", "layer"]
        if not self.held_out:
            return pd.DataFrame(columns=[*labels, "sentences", "accuracy", "low", "high"])
        passes = LayerHeads(*weights_of(probes))
        results = probe.runner.run(probe.encoder, [passes], [s.written for s in self.held_out])
        hits = []  # for each sentence: each layer's, then the next word's
        for sentence, measured in zip(self.held_out, results, strict=True):
            assert measured and sentence.heads is not None
            own = np.arange(len(sentence.words))
            gold = head_places(sentence.heads)
            chosen = [*measured[passes]["heads"].argmax(axis=-1), np.minimum(own + 1, own[-1])]
            hits.append((np.array(chosen) == gold).sum(axis=1))
        sizes = np.array([len(sentence.words) for sentence in self.held_out], float)
        *by_layer, next_word = (Tally(own, sizes) for own in np.array(hits, float).T)
        tally_of = dict(zip(probes, by_layer, strict=True))
        rows: dict[tuple[Any, ...], Tally] = {
            **{("probe", "model", layer): tally_of[layer] for layer in sorted(wanted)},
            (ON_INPUTS, "control", 0): tally_of[0],
            (NEXT_WORD, "baseline", None): next_word,
        }
        low, high = intervals([*rows.values()]).T
        accuracy = [tally.hits.sum() / sizes.sum() for tally in rows.values()]
        table = pd.DataFrame([*rows], columns=labels).astype({"layer": "Int64"})
        return table.assign(sentences=len(sizes), accuracy=accuracy, low=low, high=high)


def weights_of(probes: Mapping[int, FittedProbe]) -> tuple[dict[int, Any], tuple[str, ...]]:
    """As passes take them."""
    weights = {layer: probe.weights for layer, probe in probes.items()}
    return weights, tuple(f"{one.digest} {one.temperature}" for one in weights.values())
