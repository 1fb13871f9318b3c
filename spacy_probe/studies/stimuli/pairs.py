"""`pairs`: which sentence of each minimal pair does a model find likelier?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...common.files import StrPath
from ...common.words import Text
from ...compute.runner import Runner
from ...errors import require_choice
from ...probe import Probe
from ...report.charts import Chart
from ...treebank.stimuli import Layout, Pair, read_pairs
from ...treebank.stimuli.design import ALL, Design
from ...treebank.stimuli.sentences import sentence_text
from ...treebank.stimuli.table import Names
from ...treebank.tokenizing import WORD_MODES
from ..surprisal import word_surprisals
from . import study
from .figures import condition_figure
from .intervals import Scale
from .methods import pairs_methods
from .results import Results, results_kind
from .summary import (
    YES_OR_NO,
    Measure,
    Values,
    contrast_conditions,
    differences,
    item_means,
    paired_contrasts,
    summarise,
)
from .systems import Scored, name_systems
from .wording import condition_table, contrast_table

SHORTER = "shorter sentence"
_MEASURES = {"correct": YES_OR_NO, "margin": Measure(Scale.BITS, tested=True)}
_HEADINGS = {"correct": "good sentence preferred", "margin": "margin (bits)"}
_ACCURACY = {"correct": _HEADINGS["correct"]}


@dataclass(frozen=True, repr=False)
class PairResults(Results):
    kind = results_kind("pairs")

    @property
    def table(self) -> pd.DataFrame:
        return condition_table(self.summary, _HEADINGS)

    @property
    def figure(self) -> Chart:
        shown = self.summary[self.summary["kind"] != "gain"]
        caption = f"With 95% intervals over items. Chance is 50%. {self.caption}"
        paired = not self.contrasts.empty
        return condition_figure(shown, self.record["conditions"], _ACCURACY, caption, paired)

    def sections(self) -> dict[str, pd.DataFrame]:
        return {
            "Accuracy in percent, where chance is 50, with 95% intervals over items:": self.table,
            "Contrasts:": contrast_table(self.contrasts, _ACCURACY),
        }

    def methods(self) -> dict[str, str]:
        return pairs_methods(self.record)


def pairs(
    table: StrPath | pd.DataFrame,
    output: StrPath | None = None,
    *,
    model: Any = None,
    lang: str | None = None,
    words: str | None = None,
    columns: Mapping[str, Names] | None = None,
    only: Mapping[str, Any] | None = None,
    by: Names = (),
    contrasts: Sequence[Sequence[str]] = (),
    sheet: str | None = None,
    encoding: str = "utf-8",
    cache: StrPath | None = None,
    runner: Runner | None = None,
    **options: Any,
) -> PairResults:
    """Compare the total log probabilities of each row's `good` and `bad` sentence.

    `table` may be BLiMP's JSON lines, or a folder of them. The options are those of `stimuli`.
    """
    lang, words = study.table_language(table, lang), words or "auto"
    require_choice("words", words, WORD_MODES)
    rows, given = read_pairs(table, Layout(columns or {}, only or {}, by, sheet, encoding))
    wants_contrasts = bool(contrasts) or len(set(rows.design.items)) < len(given)
    compared = paired_contrasts(rows.design, contrasts) if wants_contrasts else []
    PairResults.check(output, study.input_files(rows, options))
    probes = study.open_probes(model, lang, cache, runner, options, ("method", "decoder"))
    if same := [pair.place for pair in given if pair.good == pair.bad]:
        rows.design.notes.append(
            f"In {len(same)} of the pairs, the first being {same[0]}, the two sentences are the"
            " same. No model gets those right."
        )

    systems = name_systems(
        [Scored.of_model(probe, _preferences(probe, given, lang, words)) for probe in probes]
    )
    values = _values(rows.design, systems, given)
    summaries = [summarise(values)]
    if len(rows.design.levels) > 1:
        name = ALL if ALL not in rows.design.levels else f"{ALL} conditions"
        pooled = Design([], {name: ()}, [name] * len(given), rows.design.items, [])
        summaries.append(summarise(_values(pooled, systems, given)))
    return PairResults(
        record=study.record(PairResults, rows, lang, systems, words=words),
        items=study.beside_input(rows, [study.labelled(s.rows, model=s.name) for s in systems]),
        summary=pd.concat(summaries, ignore_index=True),
        contrasts=contrast_conditions(values, compared),
    ).saved(output)


def _preferences(probe: Probe, given: Sequence[Pair], lang: str, words: str) -> pd.DataFrame:
    """A causal model's total is the same however a sentence is cut into words."""
    sentences = [sentence for pair in given for sentence in (pair.good, pair.bad)]
    if probe.encoder.causal:
        texts = [Text.of(sentence.split()) for sentence in sentences]
    else:
        texts = [sentence_text(sentence, lang, words) for sentence in sentences]
    places = [pair.place for pair in given for _ in range(2)]
    totals = [-own[:, 1].sum() for own in word_surprisals(probe, texts, places, corrected=False)]
    good, bad = np.reshape(totals, (-1, 2)).T
    logs = {"good_log_probability": good, "bad_log_probability": bad}
    return pd.DataFrame(logs | {"margin": good - bad, "correct": good > bad})


def _values(design: Design, systems: Sequence[Scored], given: Sequence[Pair]) -> list[Values]:
    """The models, the control, and each model's gain over it.

    Every piece costs probability, so the control picks the sentence with fewer characters. It
    gets half a point for a tie.
    """
    shorter = np.sign([len(pair.bad) - len(pair.good) for pair in given]) / 2 + 0.5
    control = pd.DataFrame({"correct": shorter})
    baseline = item_means(design, control, _MEASURES, model=SHORTER, kind="control")
    models, gains = [], []
    for one in systems:
        own = item_means(design, one.rows, _MEASURES, model=one.name, kind="model")
        models += own
        gains += differences(own, baseline, model=f"{one.name} minus {SHORTER}", kind="gain")
    return [*models, *baseline, *gains]
