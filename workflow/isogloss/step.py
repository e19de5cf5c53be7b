"""What a step is given. A step is a module with a function `run(step)`."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Step:
    settings: dict[str, Any]
    inputs: dict[str, Path]
    outputs: dict[str, Path]  # draft paths, renamed once the step has returned
    options: dict[str, Any] = field(default_factory=dict)  # such as a mirror: these never change the result
    key: str = ""
    facts: dict[str, Any] = field(default_factory=dict)  # what the step adds to its record
    # `loaded(step, identity, load)` returns the model. A worker replaces it to keep models between jobs.
    loaded: Callable[["Step", str, Callable[[], Any]], Any] = lambda _step, _identity, load: load()

    def each(self, name: str) -> dict[str, Path]:
        """Return the files of the list input `name` by label, such as `de` for the German file."""
        prefix = f"{name}/"
        return {role.removeprefix(prefix): p for role, p in self.inputs.items() if role.startswith(prefix)}

    @contextmanager
    def importing(self) -> Iterator[None]:
        """Time a late import, so that the record can separate import time from work."""
        clock = time.monotonic()
        yield
        self.facts["import_seconds"] = round(time.monotonic() - clock, 2)
