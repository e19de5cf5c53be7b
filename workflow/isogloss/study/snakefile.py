"""What the Snakefile starts from: the study, and the names of its tables and figures."""

import json
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from isogloss import bundle, layout
from isogloss.errors import UserError
from isogloss.names import slug
from isogloss.provenance import snapshots, store
from isogloss.provenance.launch import Launch
from isogloss.study.config import Study
from isogloss.study.loading import load_settings, load_study, read_config
from isogloss.study.origins import model_folders, own_files
from isogloss.study.renaming import renamed
from isogloss.study.size import needs_contrasts
from isogloss.study.wildcards import wildcard_values


class Opened(NamedTuple):
    study: Study
    config: bytes = b""  # that it was read from
    variant: str | None = None


def _launched_config() -> bytes | None:
    snapshot = snapshots.read(Launch.read().snapshot) if layout.LAUNCH.exists() else None
    return snapshot and (store.FILES / snapshot.config).read_bytes()


def open_study(workflow: Any, config: dict[str, Any]) -> Opened:
    """The one in the working folder, unless a command or the Snakefile itself has handed one over."""
    if isinstance(given := config.get("opened"), Opened):
        return given
    # In someone else's workflow, `config` is theirs.
    if config and Path(workflow.main_snakefile).resolve() == bundle.SNAKEFILE:
        sys.exit(f"--config and --configfile are not read. Put settings in {layout.CONFIG}.")
    if workflow.modifier.modify_path(str(layout.REPORT)) != str(layout.REPORT):
        sys.exit("isogloss takes no `prefix` as a module: the study is the working folder.")
    try:
        # A job on a cluster reads the Snakefile again, perhaps days after its launch.
        if not workflow.is_main_process and (launched := _launched_config()):
            return Opened(load_settings(launched), launched)
        return Opened(load_study(text := read_config()), text)
    except UserError as error:
        sys.exit(str(error))


def refusal(study: Study, target: str) -> Callable[[Any], list[str]]:
    """For the `input:` of a pairwise target, in a study without contrasts."""

    def refuse(_wildcards: Any) -> list[str]:
        from snakemake.exceptions import WorkflowError  # slow, and not every command reads the rules

        raise WorkflowError(needs_contrasts(study, target))

    vars(refuse).update(refuses=True)
    return refuse


def rule_prefix(variant: str) -> str:
    return f"{slug(variant).replace('-', '_')}__"


def of_variants(rules: Any, study: Study, target: str) -> list[str]:
    """The files of each variant's own target of that name."""
    listed = (getattr(rules, rule_prefix(name) + target).input for name in study.varied)
    return [str(path) for paths in listed for path in paths if not callable(path)]


def described_variants(study: Study) -> dict[str, str]:
    """Each one's settings as text for the report, which names no file or folder."""
    if not study.variants:
        return {}
    unnamed = dict.fromkeys(own_files(study), "<file>") | dict.fromkeys(model_folders(study), "<folder>")
    shown = {name: renamed(study.variants[name], unnamed) for name in study.varied}
    return {
        name: json.dumps(
            each | ({"mirror": "<folder>"} if "mirror" in each else {}), ensure_ascii=False, sort_keys=True
        ).replace('"', "")
        for name, each in shown.items()
    }


def constraints(study: Study) -> dict[str, str]:
    """Only the study's own names match a wildcard, so a file of another study is no target."""
    return {name: "|".join(map(re.escape, each)) or "(?!)" for name, each in wildcard_values(study).items()}


def model_tables(study: Study, *names: str) -> list[str]:
    return [f"results/models/{model}/tables/{name}.tsv" for model in sorted(study.models) for name in names]


def model_figures(study: Study, *names: str) -> list[str]:
    stems = (f"results/models/{model}/figures/{name}" for model in sorted(study.models) for name in names)
    return [f"{stem}.{suffix}" for stem in stems for suffix in study.figures.suffixes]


def gathered(rules: Any, analyses: Iterable[str], kind: str) -> list[str]:
    """The `tables`, `figures` or `headlines` that these analyses' own targets list."""
    listed = (getattr(rules, name).input.get(kind, ()) for name in analyses)
    return list(dict.fromkeys(str(path) for paths in listed for path in paths))
