"""A sweep's answer, in the terminal and as a page."""

from .answer import sweep_summary
from .page import sweep_html

__all__ = ["sweep_html", "sweep_summary"]
