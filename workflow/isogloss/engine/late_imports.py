"""Delays importing libraries that Snakemake and its plugins import at start-up but seldom use.

The SLURM plugin imports pandas for a report that isogloss does not ask for, and Snakemake imports requests to
open a local file. Together they take a fifth of the time of a run that has nothing to do.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any


class _Placeholder(ModuleType):
    """A placeholder module that imports the real library when one of its attributes is first used."""

    def withdraw(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]

    def __getattr__(self, name: str) -> Any:
        self.withdraw()
        return getattr(import_module(self.__name__), name)


@contextmanager
def imported_late(*libraries: str) -> Iterator[None]:
    """Within this block, `import` of one of these libraries does nothing until the library is used."""
    placeholders = {name: _Placeholder(name) for name in libraries if name not in sys.modules}
    sys.modules.update(placeholders)
    try:
        yield
    finally:
        for placeholder in placeholders.values():
            placeholder.withdraw()


def import_snakemake() -> None:
    with imported_late("pandas", "requests"):
        import_module("snakemake.api")
        import_module("smart_open")
