"""The Python API, for notebooks and scripts. docs/api.md has examples."""

from isogloss.api.results import Direction, Results

__all__ = ["Direction", "Results"]
