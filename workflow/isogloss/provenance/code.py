"""A digest of a step's code: its module and all that it imports from isogloss, less comments.

It is no part of a key. It goes into records, and tells someone who edits a step that its results are older.
"""

import hashlib
import json
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from isogloss.bundle import ANALYSES, PACKAGE

# The digest of each step as the golden test last passed it. `make golden` writes it.
CHECKED = PACKAGE / "provenance" / "checked.json"

# A change to these alters no result.
_PLUMBING = (
    *("isogloss.bundle", "isogloss.errors", "isogloss.layout", "isogloss.provenance", "isogloss.step"),
    *("isogloss.data.public.downloads", "isogloss.model.device"),
)
_SLOW = ("scipy", "seaborn", "torch", "transformers")  # to import
# These load a module of that name from each analysis's folder.
_GATHERING = {"isogloss.report.page": "section", "isogloss.analyses.summary.uncertainty": "headlines"}
# Patterns, because `ast` and `tokenize` are slow and differ between versions of Python.
_STRING_OR_COMMENT = re.compile(r"""("{3}.*?"{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|#[^\n]*""", re.S)
_DOCSTRING = re.compile(r'(\A\s*|(?<=:)\s*\n\s*)"""(?:(?!""").)*"""', re.S)
_IMPORT = re.compile(r"^ *(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*|.*))", re.M)


@cache
def _code(module: str) -> str | None:
    if module.startswith("isogloss."):
        path = PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")
    else:
        spec = find_spec(module)
        path = Path((spec and spec.origin) or "")
    return _bare(path.read_text(encoding="utf-8")) if path.is_file() else None


@cache
def _bare(source: str) -> str:
    bare = _DOCSTRING.sub("", _STRING_OR_COMMENT.sub(r"\1", source))
    return "\n".join(filter(None, map(str.rstrip, bare.splitlines())))


@cache
def _imports(module: str) -> frozenset[str]:
    names = {f"isogloss.analyses.{path.parent.name}.{path.stem}" for path in _gathered(module)}
    for whole, source, members in _IMPORT.findall(_code(module) or ""):
        names |= {whole or source, *(f"{source}.{member}" for member in re.findall(r"\w+", members))}
    return frozenset(name for name in names if not name.startswith(_PLUMBING))


def _gathered(module: str) -> list[Path]:
    return list(ANALYSES.glob(f"*/{_GATHERING[module]}.py")) if module in _GATHERING else []


@cache
def _modules(step_module: str) -> list[str]:
    found: set[str] = set()
    waiting = {step_module}
    while waiting:
        found |= waiting
        imported = {name for module in waiting for name in _imports(module) if name.startswith("isogloss.")}
        waiting = {name for name in imported - found if _code(name) is not None}
    return sorted(found)


@cache
def code_digest(step_module: str) -> str:
    return hashlib.sha256(
        "\0".join(_code(module) or "" for module in _modules(step_module)).encode()
    ).hexdigest()


def digest_now(step_module: str) -> str:
    """Read afresh."""
    for remembered in (_code, _imports, _modules, code_digest):
        remembered.cache_clear()
    return code_digest(step_module)


@cache
def is_checked_today(step: str, step_module: str) -> bool:
    return bool(json.loads(CHECKED.read_bytes()).get(step) == code_digest(step_module))


@cache
def slow_libraries(step_module: str) -> list[str] | None:
    """Those that the step imports. None for a step from outside isogloss, whose needs are not known."""
    if not step_module.startswith("isogloss."):
        return None
    imported = {name.partition(".")[0] for module in _modules(step_module) for name in _imports(module)}
    return [name for name in _SLOW if name in imported]
