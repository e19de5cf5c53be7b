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
    outputs: dict[str, Path]  # drafts, renamed once the step has returned
    options: dict[str, Any] = field(default_factory=dict)  # such as a mirror: these never change the result
    key: str = ""
    facts: dict[str, Any] = field(default_factory=dict)  # what the step adds to its record
    # Given the step, a model's identity and a function that loads it, this returns the model.
    loaded: Callable[["Step", str, Callable[[], Any]], Any] = lambda _step, _identity, load: load()

    def each(self, name: str) -> dict[str, Path]:
        """The files of an input that is a list, by label: `de` for a file that is German's, say."""
        prefix = f"{name}/"
        return {role.removeprefix(prefix): p for role, p in self.inputs.items() if role.startswith(prefix)}

    @contextmanager
    def importing(self) -> Iterator[None]:
        """Round a late import, so that the record can tell its time from the work's."""
        clock = time.monotonic()
        yield
        self.facts["import_seconds"] = round(time.monotonic() - clock, 2)
