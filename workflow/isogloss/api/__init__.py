"""The Python API, for notebooks and scripts. docs/api.md has examples."""

from isogloss.api.directions import Direction
from isogloss.api.measurement import Measurement, measure
from isogloss.api.monitor import Monitor
from isogloss.api.results import Results

__all__ = ["Direction", "Measurement", "Monitor", "Results", "measure"]
