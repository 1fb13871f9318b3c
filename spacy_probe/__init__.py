"""Induce dependency trees from masked language models, and score them against treebanks.

spaCy imports this package on every start, so each public name loads on first use.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "evaluation.analysis": (
        "audit by_arc_length by_direction by_relation by_sentence_length compare corpus_statistics"
        " examples merged_relations scores shift_phenomena shift_summary shifts significance words"
    ),
    "compute.cluster": "RayExecutor",
    "decoders": "Decoder",
    "drawing": "render render_heatmap",
    "errors": "ProbeError",
    "methods": "SimpleMethod",
    "pipeline.docs": "read_conllu write_conllu",
    "report": "write_report",
    "evaluation.storage": "load_matrices load_run save_run",
    "evaluation.run": "Run score",
    "evaluation.runner": "Runner evaluate",
    "evaluation.scoring": "Scoring",
    "studies.replication": "replicate",
    "studies.sweep": "sweep",
    "evaluation.tables": "format_table",
}
_HOME_OF = {name: module for module, names in _HOMES.items() for name in names.split()}

__all__ = ["registry", *_HOME_OF]


def __getattr__(name: str) -> Any:
    if name == "registry":
        return import_module(".registry", __name__)
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOME_OF[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
