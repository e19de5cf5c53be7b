"""How the analyses' folders are found, and where their figures stand in a report."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from isogloss import bundle

Result = TypeVar("Result")
_PAGE_SUFFIXES = (".html", ".css", ".js", ".md")


class Entry(NamedTuple):
    """Of a figure. Its caption is `<step>.rst`, in its analysis's folder."""

    section: str
    title: str
    paper: str | None = None  # the matching figures there


def figures_of(analyses: Iterable[str]) -> dict[str, Entry]:
    """By step, in the report's order."""
    packages = (import_module(f"isogloss.analyses.{name}") for name in analyses)
    return {step: entry for each in packages for step, entry in getattr(each, "FIGURES", {}).items()}


def parts(analyses: Iterable[str], kind: str) -> list[Any]:
    """The module `kind`, such as `section`, of each analysis that has one."""
    having = (name for name in analyses if (bundle.ANALYSES / name / f"{kind}.py").is_file())
    return [import_module(f"isogloss.analyses.{name}.{kind}") for name in having]


def call_with(tables: Mapping[str, Any], function: Callable[..., Result]) -> Result | None:
    """Gives the function the tables that its arguments name. None where one is lacking."""
    needed = inspect.signature(function).parameters
    return function(**{name: tables[name] for name in needed}) if tables.keys() >= needed.keys() else None


def page_files(analyses: Iterable[str]) -> dict[str, Path]:
    """The template with its style, scripts and glossary, and the captions."""
    files = {path.name: path for path in sorted(bundle.REPORT.glob("*.*")) if path.suffix in _PAGE_SUFFIXES}
    for name in analyses:
        files |= {path.name: path for path in sorted((bundle.ANALYSES / name).glob("*.rst"))}
        files |= {path.name: path for path in sorted((bundle.ANALYSES / name).glob("*.js"))}
    return files


def described(analysis: str, step: str, variant: str | None = None) -> dict[str, Any]:
    """For `report()` round a rule's output, and so for `snakemake --report`."""
    entry = figures_of([analysis])[step]
    return {
        "caption": str(bundle.ANALYSES / analysis / f"{step}.rst"),
        "category": f"{entry.section}, variant {variant}" if variant else entry.section,
        "labels": lambda wildcards: {"figure": entry.title, **dict(wildcards.items())},
    }
