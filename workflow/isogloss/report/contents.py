"""Defines figures' entries, and calls functions with tables. The Snakefile needs it to be free of pandas."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from isogloss import bundle

Result = TypeVar("Result")
CATALOGUE = "catalogue"  # the one argument of a section's functions that is no table
_PAGE_SUFFIXES = (".html", ".css", ".js", ".md")


class Entry(NamedTuple):
    """A figure's place in the report. Its caption is the file `<rule>.rst` in its analysis's folder."""

    section: str  # the heading that it comes under
    title: str
    paper: str | None = None  # the matching figures of the paper


def tables_read(function: Callable[..., Any]) -> list[str]:
    """Return the tables that a function of a section or of the headlines reads: its arguments' names."""
    return list(inspect.signature(function).parameters)


def call_with(tables: Mapping[str, Any], function: Callable[..., Result]) -> Result | None:
    """Call the function with the tables that its arguments name. Return None if one of them was not made."""
    needed = tables_read(function)
    return function(**{name: tables[name] for name in needed}) if tables.keys() >= set(needed) else None


def page_files(analyses: Iterable[str]) -> dict[str, Path]:
    """Return the files that the page is built from: its template, style, scripts, glossary and captions."""
    files = {path.name: path for path in sorted(bundle.REPORT.glob("*.*")) if path.suffix in _PAGE_SUFFIXES}
    for name in analyses:
        files |= {path.name: path for path in sorted((bundle.ANALYSES / name).glob("*.rst"))}
        files |= {path.name: path for path in sorted((bundle.ANALYSES / name).glob("*.js"))}
    return files
