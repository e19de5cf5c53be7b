"""A digest of the code that decides a step's result: its module and all that it imports from isogloss."""

import ast
import hashlib
from functools import cache
from pathlib import Path

from isogloss.bundle import PACKAGE

# A change to these alters no result, and must not cost a GPU hour.
_PLUMBING = (
    "isogloss.bundle",
    "isogloss.data.downloads",
    "isogloss.data.review",
    "isogloss.errors",
    "isogloss.layout",
    "isogloss.model.device",
    "isogloss.provenance",
    "isogloss.steps.runner",
)


def _source(module: str) -> Path:
    return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")


@cache
def _imports(module: str) -> frozenset[str]:
    names: set[str] = set()
    for node in ast.walk(ast.parse(_source(module).read_bytes())):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.update([node.module], (f"{node.module}.{alias.name}" for alias in node.names))
    ours = (name for name in names if name.startswith("isogloss.") and not name.startswith(_PLUMBING))
    return frozenset(name for name in ours if _source(name).is_file())


def step_modules(step: str) -> list[str]:
    found: set[str] = set()
    waiting = {f"isogloss.steps.{step}"}
    while waiting:
        found |= waiting
        waiting = {name for module in waiting for name in _imports(module)} - found
    return sorted(found)


@cache
def code_digest(step: str) -> str:
    # Read as text, so that a checkout with CRLF line ends has the same digest.
    sources = (_source(module).read_text(encoding="utf-8") for module in step_modules(step))
    return hashlib.sha256("\0".join(sources).encode()).hexdigest()
