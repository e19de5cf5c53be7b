"""What the Snakefile starts from: the study, and the names of its tables and figures."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from isogloss import bundle, layout
from isogloss.errors import UserError
from isogloss.study.config import Study
from isogloss.study.loading import load_study
from isogloss.study.origins import wildcard_values


def open_study(workflow: Any, config: dict[str, Any]) -> Study:
    """The one in the working folder, unless a command has handed one over to have the rules read."""
    if isinstance(given := config.get("study"), Study):
        return given
    # In someone else's workflow, `config` is theirs.
    if config and Path(workflow.main_snakefile).resolve() == bundle.SNAKEFILE:
        sys.exit(f"--config and --configfile are not read. Put settings in {layout.CONFIG}.")
    if workflow.modifier.modify_path(str(layout.REPORT)) != str(layout.REPORT):
        sys.exit("isogloss takes no `prefix` as a module: the study is the working folder.")
    try:
        return load_study()
    except UserError as error:
        sys.exit(str(error))


def constraints(study: Study) -> dict[str, str]:
    """Only the study's own names match a wildcard, so a file of another study is no target."""
    return {name: "|".join(map(re.escape, each)) or "(?!)" for name, each in wildcard_values(study).items()}


def model_tables(study: Study, *names: str) -> list[str]:
    return [f"results/models/{model}/tables/{name}.tsv" for model in sorted(study.models) for name in names]


def model_figures(study: Study, *names: str) -> list[str]:
    stems = (f"results/models/{model}/figures/{name}" for model in sorted(study.models) for name in names)
    return [f"{stem}.{suffix}" for stem in stems for suffix in ("pdf", "png")]


def gathered(rules: Any, analyses: Iterable[str], kind: str) -> list[str]:
    """The `tables`, `figures` or `headlines` that these analyses' own targets list."""
    listed = (getattr(rules, name).input.get(kind, ()) for name in analyses)
    return list(dict.fromkeys(str(path) for paths in listed for path in paths))
