"""Reading back what `stimuli`, `pairs` or `steer` saved."""

from ...common.files import StrPath
from ...errors import ProbeError
from .heads import StimuliResults
from .pairs import PairResults
from .results import Results
from .steer import SteeringResults


def load_stimuli(folder: StrPath) -> Results:
    """The results in a folder that one of the three wrote. No model is needed."""
    for results in (StimuliResults, PairResults, SteeringResults):
        if results.kind.is_in(folder):
            return results.load(folder)
    raise ProbeError(f"{folder} holds no results of `stimuli`, `pairs` or `steer`.")
