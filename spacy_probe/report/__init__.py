"""Reports: single HTML files that work offline."""

from .page import report_html, write_report
from .sweep import sweep_html, sweep_summary

__all__ = ["report_html", "sweep_html", "sweep_summary", "write_report"]
