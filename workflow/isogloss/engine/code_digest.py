"""Hashes a step's code: its module and all isogloss modules that it imports, without comments.

The digest is not part of a key. It goes into provenance records, so that someone who edits a step is warned
that its results came from different code.
"""

import json
import os
import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path

from isogloss.bundle import ANALYSES, PACKAGE
from isogloss.store.hashes import bytes_hash

# Each step's digest when it last passed the golden test. `make golden` writes this file.
CHECKED = PACKAGE / "engine" / "checked.json"

_OUR_ROOT = PACKAGE.parent
# Changes to these modules cannot change a result.
_PLUMBING = (
    *("isogloss.bundle", "isogloss.errors", "isogloss.layout", "isogloss.step", "isogloss.store"),
    *("isogloss.data.public.downloads", "isogloss.model.device"),
)
_SLOW = ("scipy", "seaborn", "torch", "transformers")  # libraries that are slow to import
# These two modules import by name. The registry imports each analysis's package, and the report imports the
# sections that those packages declare.
_REGISTRY, REPORT_STEP = "isogloss.analyses.registry", "isogloss.analyses.summary.report"
_SECTION = re.compile(r"[\"'](isogloss[\w.]+):\w+[\"']")
# Regular expressions are used because `ast` and `tokenize` are slow and differ between Python versions.
_STRING_OR_COMMENT = re.compile(r"""("{3}.*?"{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|#[^\n]*""", re.S)
_DOCSTRING = re.compile(r'(\A\s*|(?<=:)\s*\n\s*)"""(?:(?!""").)*"""', re.S)
_IMPORT = re.compile(r"^ *(?:import ([\w., ]+)|from ([\w.]+) import (\([^)]*|.*))", re.M)


@cache
def _file(module: str, root: Path) -> Path | None:
    stem = os.path.join(root, *module.split("."))
    return next((Path(path) for path in (f"{stem}/__init__.py", f"{stem}.py") if os.path.isfile(path)), None)


@cache
def _is_folder(module: str, root: Path) -> bool:
    return os.path.isdir(os.path.join(root, *module.split(".")))


@cache
def _code(path: Path) -> str:
    return _without_comments(path.read_text(encoding="utf-8"))


@cache
def _without_comments(source: str) -> str:
    bare = _DOCSTRING.sub("", _STRING_OR_COMMENT.sub(r"\1", source))
    return "\n".join(filter(None, map(str.rstrip, bare.splitlines())))


def _imported(module: str, path: Path, root: Path) -> Iterator[str]:
    """Yield the modules that this one imports. A package counts only if a name is imported from it."""
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    for whole, source, members in _IMPORT.findall(_code(path)):
        yield from (each.split()[0] for each in whole.split(",") if each.strip())
        source = resolve_name(source, package) if package else source
        roots = [each for each in {root, _OUR_ROOT} if _is_folder(source, each)]
        for member in re.findall(r"\w+", re.sub(r"\bas \w+", "", members)):
            is_module = any(_file(f"{source}.{member}", each) for each in roots)
            yield f"{source}.{member}" if is_module else source
    if module in (_REGISTRY, REPORT_STEP):
        for declaration in ANALYSES.glob("*/__init__.py"):
            yield f"isogloss.analyses.{declaration.parent.name}"
            yield from _SECTION.findall(_code(declaration)) if module == REPORT_STEP else ()


@cache
def _imports(module: str, path: Path, root: Path) -> frozenset[str]:
    return frozenset(name for name in _imported(module, path, root) if not name.startswith(_PLUMBING))


@cache
def _modules(step_module: str) -> dict[str, Path | None]:
    """Return every module that the step imports, with its file if it is isogloss's or the user's own."""
    top, root = step_module.partition(".")[0], _OUR_ROOT
    if top != "isogloss" and (spec := find_spec(top)):
        root = Path(next(iter(spec.submodule_search_locations or [str(spec.origin)]))).parent
    found: dict[str, Path | None] = {}
    waiting = {step_module}
    while waiting:
        name = waiting.pop()
        first = name.partition(".")[0]
        if first == "isogloss":
            found[name] = _file(name, _OUR_ROOT) if name != first else None
        else:
            is_users = top != "isogloss" and (first == top or (root / f"{first}.py").is_file())
            found[name] = _file(name, root) if is_users else None
        if path := found[name]:
            waiting |= _imports(name, path, root) - found.keys()
    return dict(sorted(found.items()))


@cache
def code_digest(step_module: str) -> str:
    return bytes_hash("\0".join(map(_code, filter(None, _modules(step_module).values()))).encode())


def digest_now(step_module: str) -> str:
    """Return the digest of the files as they are now, and not as this process first read them."""
    for remembered in (_file, _is_folder, _code, _imports, _modules, code_digest):
        remembered.cache_clear()
    return code_digest(step_module)


@cache
def is_checked_today(step: str, step_module: str) -> bool:
    """Return whether the step's code is exactly what the golden test last passed."""
    return bool(json.loads(CHECKED.read_bytes()).get(step) == code_digest(step_module))


@cache
def slow_libraries(step_module: str) -> list[str] | None:
    """Return the slow libraries that the step imports, or None for a user's step, whose needs are unknown."""
    if not step_module.startswith("isogloss."):
        return None
    imported = {name.partition(".")[0] for name in _modules(step_module)}
    return [name for name in _SLOW if name in imported]
