"""The data behind the report's sentence explorer."""

import base64
import gzip
import json
from typing import Any

from ..drawing.heatmap import heatmap_scene
from ..drawing.tree import tree_scene
from ..drawing.view import run_view
from ..evaluation import analysis
from ..evaluation.run import Run

SENTENCES_PER_CHUNK = 50  # pictures are unpacked a chunk at a time, when first looked at
_WORD_COLUMNS = ["sentence", "id", "dep", "h_u", "h_b", "shifted", "analysed"]


def explorer_data(run: Run) -> dict[str, Any]:
    words = analysis.words(run)
    correct = 1 - words.groupby("sentence")["shifted"].mean()
    flags = {"shifted": int, "analysed": int}
    count = len(run.sentences)
    return {
        "sentences": [
            {"id": s.id, "text": s.text, "words": len(s.words), "uas": round(uas, 4)}
            for s, uas in zip(run.sentences, correct, strict=True)
        ],
        "words": words[_WORD_COLUMNS].astype(flags).to_dict("list"),
        "perChunk": SENTENCES_PER_CHUNK,
        "chunks": [
            _packed(
                [_pictures(run, i) for i in range(first, min(first + SENTENCES_PER_CHUNK, count))]
            )
            for first in range(0, count, SENTENCES_PER_CHUNK)
        ],
    }


def _pictures(run: Run, index: int) -> list[str]:
    view = run_view(run, index)
    return [tree_scene(view).svg(), "" if view.impact is None else heatmap_scene(view).svg()]


def _packed(value: object) -> str:
    data = gzip.compress(json.dumps(value).encode(), compresslevel=5, mtime=0)
    return base64.b64encode(data).decode()
