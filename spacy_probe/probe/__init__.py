"""The one path from words to heads. The component, the commands and the studies all take it."""

from .base import Parsed, Probe
from .fitted import FittedProbe
from .together import check_together, parse_together

__all__ = ["FittedProbe", "Parsed", "Probe", "check_together", "parse_together"]
