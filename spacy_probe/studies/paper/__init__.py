"""Tables and figures that are ready for a paper, from sweeps and runs."""

from .output import paper_figure, paper_table, write_paper

__all__ = ["paper_figure", "paper_table", "write_paper"]
