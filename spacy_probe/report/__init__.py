"""Reports: single HTML files that work offline."""

from .page import report_html, sweep_html, write_report

__all__ = ["report_html", "sweep_html", "write_report"]
