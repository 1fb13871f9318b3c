"""The data from which the report's scripts list, search and paint sentences.

Trees are laid out here, by `drawing.layout`, and sent as a few small numbers per word. Runs on one
treebank share its words, its gold arcs and the words' places. scripts/data.js reads all this.
"""

import base64
import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..common.escaping import printable
from ..drawing import heatmap, layout, scene, tree
from ..drawing.view import AGAINST_GOLD, STAR, View, run_view
from ..evaluation.run import Run
from ..treebank import Sentence
from .overview import run_label, supervision_note

Columns = dict[str, list[Any]]

MAPS_PER_CHUNK = 200  # heat maps are unpacked a chunk at a time, when first looked at
_EXAMPLE_LENGTHS = (6, 8)
_STYLE = {
    "fonts": scene.FONTS,
    "ink": scene.INK,
    "muted": scene.MUTED,
    "lineWidth": scene.LINE_WIDTH,
    "arcs": {verdict: style._asdict() for verdict, style in scene.STYLES.items()},
    "verdicts": AGAINST_GOLD,
    "starNote": f"{STAR} marks a label that differs from gold's.",
    "wordSize": layout.WORD_SIZE,
    "labelSize": layout.LABEL_SIZE,
    "noteSize": scene.NOTE_SIZE,
    "noteStep": scene.NOTE_STEP,
    "tagRow": layout.TAG_ROW,
    "labelledStep": layout.LABELLED_STEP,
    "bareStep": layout.BARE_STEP,
    "margin": tree.MARGIN,
    "arrow": tree.ARROW,
    "map": {
        "cell": heatmap.CELL,
        "size": heatmap.SIZE,
        "longest": heatmap.LONGEST,
        "shades": heatmap.SHADES,
        "diagonal": heatmap.DIAGONAL,
        "induced": heatmap.BELOW.colour,
        "key": heatmap.KEY,
    },
}


def explorer_data(runs: Sequence[Run], pairs: Sequence[tuple[int, int]]) -> dict[str, Any]:
    """`pairs` are the runs, counted from 1, that can be compared."""
    groups = defaultdict(list)
    for number, run in enumerate(runs, start=1):
        groups[tuple((s.id, s.rows) for s in run.sentences)].append(number)
    treebanks: list[dict[str, Any]] = []
    described = {}
    for numbers in groups.values():
        treebank, induced = _laid_out([runs[number - 1] for number in numbers])
        for number, arcs in zip(numbers, induced, strict=True):
            rivals = [a + b - number for a, b in pairs if number in (a, b)]
            own = {"treebank": len(treebanks), "arcs": arcs, "rivals": rivals}
            described[number] = _describe(runs[number - 1]) | own
        treebanks.append(treebank)
    trees = {"treebanks": treebanks, "runs": [described[n] for n in sorted(described)]}
    return {
        "style": _STYLE,
        "trees": _packed(json.dumps(trees, separators=(",", ":"), ensure_ascii=False).encode()),
        "maps": [_maps(run) for run in runs],
        "mapsPerChunk": MAPS_PER_CHUNK,
    }


def sentence_keys(run: Run) -> list[str]:
    """What an address calls each sentence: its id, and its position if others share that."""
    ids = [printable(sentence.id) for sentence in run.sentences]
    uses = Counter(ids)
    return [name if uses[name] == 1 else f"{name} ({at})" for at, name in enumerate(ids, start=1)]


def _describe(run: Run) -> dict[str, Any]:
    skipping = run.scoring.shifts == "without_empty_nodes"
    return {
        "label": printable(run_label(run)),
        "level": run.supervision.level,
        "supervision": printable(supervision_note(run)),
        "metrics": run.metrics,
        "cautions": run.warnings,
        "example": _example(run),
        "notAnalysed": [i for i, s in enumerate(run.sentences) if skipping and s.has_empty_nodes],
    }


def _example(run: Run) -> int:
    """The short sentence whose score is nearest the whole run's, so that it does not flatter."""
    gold, hits = run.gold, run.model.heads == run.gold.head
    unusual = np.abs(gold.per_sentence(hits) / gold.sizes - hits.mean())
    misfit = np.abs(gold.sizes - np.clip(gold.sizes, *_EXAMPLE_LENGTHS))
    return int(np.lexsort([unusual, misfit])[0])


def _laid_out(runs: list[Run]) -> tuple[dict[str, Any], list[Columns]]:
    """The runs' treebank, and each one's arcs. Most lists have an entry per word of the corpus."""
    sentences = runs[0].sentences
    columns: Columns = defaultdict(list)
    gold, *induced = parses = [defaultdict[str, list[Any]](list) for _ in range(1 + len(runs))]
    for index, sentence in enumerate(sentences):
        views = [run_view(run, index) for run in runs]
        arcs = _arcs(views)
        for parse, own in zip(parses, arcs, strict=True):
            for name in ("heads", "levels", "tips", "tails"):
                parse[name] += getattr(own, name)
            for name in ("verdicts", "labels", "tags"):
                if texts := getattr(own.side, name):
                    parse[name] += map(printable, texts)
        centres, halves = layout.place_words(sentence.words, arcs)
        columns["centres"] += centres
        columns["halves"] += halves
        columns["words"] += map(printable, sentence.words)
        columns["spaces"] += map(int, sentence.spaces)
        columns["rightToLeft"].append(int(views[0].right_to_left))
    return {
        **columns,
        "gold": gold,
        "ids": [printable(sentence.id) for sentence in sentences],
        "keys": sentence_keys(runs[0]),
        "sizes": runs[0].gold.sizes.tolist(),
        "multiword": [*map(_multiword_tokens, sentences)],
    }, [*induced]


def _arcs(views: list[View]) -> list[layout.Arcs]:
    """Gold's, with its word classes if any run has some, and then each run's."""
    golds = [view.upper for view in views if view.upper]
    gold = next((side for side in golds if side.tags), golds[0])
    return [layout.Arcs(side) for side in (gold, *(view.lower for view in views)) if side]


def _multiword_tokens(sentence: Sentence) -> list[list[int | str]]:
    """The first and last word (from 1) and the form of each, such as French `du`."""
    ranges = (row for row in sentence.rows if "-" in row.id)
    return [[*map(int, row.id.split("-")), printable(row.form)] for row in ranges]


def _maps(run: Run) -> list[str]:
    """Chunks of heat maps, each cell a byte, row after row."""
    maps = [heatmap.shades(impact.matrix).tobytes() for impact in run.impacts or []]
    firsts = range(0, len(maps), MAPS_PER_CHUNK)
    return [_packed(b"".join(maps[first : first + MAPS_PER_CHUNK])) for first in firsts]


def _packed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, compresslevel=5, mtime=0)).decode()
