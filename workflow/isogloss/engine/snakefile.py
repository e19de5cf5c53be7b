"""What the Snakefile calls to open the study, and to list its tables and figures."""

import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from isogloss import bundle, layout
from isogloss.analyses.registry import load_analysis
from isogloss.engine.caches import prepare_caches, use_caches
from isogloss.engine.code_digest import REPORT_STEP, is_checked_today
from isogloss.engine.internals.invocation import Invocation
from isogloss.engine.launch import Launch
from isogloss.errors import UserError
from isogloss.names import slug
from isogloss.store import results, snapshots
from isogloss.study.config import Study
from isogloss.study.loading import load_settings, load_study, read_config
from isogloss.study.size import needs_contrasts
from isogloss.study.wildcards import wildcard_values


class Opened(NamedTuple):
    study: Study
    config: bytes = b""  # the text that the study was read from
    variant: str | None = None


def _launched_config() -> bytes | None:
    snapshot = snapshots.read(Launch.read().snapshot) if layout.LAUNCH.exists() else None
    return snapshot and (results.FILES / snapshot.config).read_bytes()


def open_study(invocation: Invocation, config: dict[str, Any]) -> Opened:
    """Return the study in the working folder, or the one that the caller passed in `config`."""
    if isinstance(given := config.get("opened"), Opened):
        return given
    (prepare_caches if invocation.is_main else use_caches)()
    if config and not invocation.is_users_workflow:  # in a user's workflow, `config` is theirs
        sys.exit(f"--config and --configfile are not read. Put settings in {layout.CONFIG}.")
    if invocation.has_prefix:
        sys.exit("isogloss takes no `prefix` as a module: the study is the working folder.")
    try:
        # A job on a cluster reads the Snakefile again, perhaps days after its launch.
        if not invocation.is_main and (launched := _launched_config()):
            return Opened(load_settings(launched), launched)
        return Opened(load_study(text := read_config()), text)
    except UserError as error:
        sys.exit(str(error))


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
