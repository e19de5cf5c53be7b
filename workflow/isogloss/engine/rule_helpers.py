"""Functions that the rule files call to constrain wildcards, and to list and check tables and figures."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from isogloss import bundle
from isogloss.analyses.registry import load_analysis
from isogloss.engine.code_digest import REPORT_STEP, is_checked_today
from isogloss.names import slug
from isogloss.study.config import Study
from isogloss.study.size import needs_contrasts
from isogloss.study.wildcards import wildcard_values


def refusal(study: Study, target: str) -> Callable[[Any], list[str]]:
    """Return an input function that raises a helpful error, for a target that needs language pairs."""

    def refuse(_wildcards: Any) -> list[str]:
        from snakemake.exceptions import WorkflowError  # slow, and not every command reads the rules

        raise WorkflowError(needs_contrasts(study, target))

    vars(refuse).update(refuses=True)
    return refuse


def rule_prefix(variant: str) -> str:
    return f"{slug(variant).replace('-', '_')}__"


def of_variants(rules: Any, study: Study, target: str) -> list[str]:
    """Return the files of each variant's own target of that name."""
    listed = (getattr(rules, rule_prefix(name) + target).input for name in study.varied)
    return [str(path) for paths in listed for path in paths if not callable(path)]


def constraints(study: Study) -> dict[str, str]:
    """Return wildcard constraints that match only the study's own names."""
    values = wildcard_values(study) | {"model": sorted(study.all_models)}
    return {name: "|".join(map(re.escape, each)) or "(?!)" for name, each in values.items()}


def model_tables(study: Study, *names: str) -> list[str]:
    return [f"results/models/{model}/tables/{name}.tsv" for model in sorted(study.models) for name in names]


def model_figures(study: Study, *names: str) -> list[str]:
    stems = (f"results/models/{model}/figures/{name}" for model in sorted(study.models) for name in names)
    return [f"{stem}.{suffix}" for stem in stems for suffix in study.figures.suffixes]


def gathered(rules: Any, analyses: Iterable[str], kind: str) -> list[str]:
    """Return the `tables`, `figures` or `downloads` that these analyses' targets list."""
    listed = (getattr(rules, name).input.get(kind, ()) for name in analyses)
    # Keep Snakemake's own path objects, which know that they already have a variant's prefix.
    return list(dict.fromkeys(path for paths in listed for path in paths))


def report_entry(analysis: str, step: str, variant: str | None) -> dict[str, Any]:
    """Return the arguments of `report()` for a figure's output, which `snakemake --report` uses."""
    declared = load_analysis(analysis)
    if (entry := declared.figures.get(step)) is None:
        raise declared.fault(f"its `Analysis` has no figure `{step}`. Add it to `figures`.")
    return {
        "caption": str(bundle.ANALYSES / analysis / f"{step}.rst"),
        "category": f"{entry.section}, variant {variant}" if variant else entry.section,
        "labels": lambda wildcards: {"figure": entry.title, **dict(wildcards.items())},
    }


def check_analyses(rules: Any, names: Iterable[str], shared_tables: list[str]) -> None:
    """Refuse an analysis that names a figure or reads a table that its rule file does not make.

    Sections import pandas and matplotlib, which takes a second. So they are checked here only after an edit
    of the report's code, and otherwise by the golden test and by the report's own job.
    """
    for analysis in map(load_analysis, names):
        tables = {Path(path).stem for path in shared_tables + gathered(rules, [analysis.name], "tables")}
        analysis.check_rules(rules.has, tables)
        if not is_checked_today("report", REPORT_STEP):
            analysis.load_section(tables)
