"""Expands the targets of a run into lists of files."""

import os
from pathlib import Path

from isogloss import layout
from isogloss.engine.dag import Jobs
from isogloss.engine.staleness import Plan
from isogloss.errors import UserError
from isogloss.store.job import avoiding, closure
from isogloss.study.analysis_names import PAIRWISE
from isogloss.study.series_review import require_model
from isogloss.study.size import needs_contrasts


def relative_target(target: str, study: Path) -> str:
    """Return the target as the rules name it. A file may be relative to the working folder or the study."""
    path, root = Path(target).resolve(), study.resolve()
    return (
        str(path.relative_to(root))
        if path.is_relative_to(root / layout.RESULTS)
        else os.path.normpath(target)
    )


def _files_of(jobs: Jobs, plan: Plan, target: str) -> list[str]:
    if target == "fetch":  # also brings back the weights that later jobs will need
        return jobs.targets[target] + plan.refetches(jobs.targets["all"])
    if target in jobs.targets or jobs.maker(target):
        return jobs.targets.get(target, [target])
    if target in PAIRWISE:
        raise UserError(needs_contrasts(jobs.study, target))
    limited = jobs.study.limited_contrasts is not None
    raise UserError(
        f"This study makes no `{target}`. Give one of {', '.join(jobs.targets)}, or a file such as "
        f"{jobs.targets['figures'][0]}. A language pair's codes go in alphabetical order."
        + (" What is measured on a pair of languages needs it under `contrasts:`." if limited else "")
    )


def wanted_files(jobs: Jobs, plan: Plan, targets: list[str], model: str | None) -> list[str]:
    """Return the targets' files or, with a `model`, those of them that need no other model."""
    paths = list(dict.fromkeys(path for target in targets for path in _files_of(jobs, plan, target)))
    if model is None:
        return paths
    require_model(jobs.study, model)
    if model in jobs.study.step_models:  # targets list only a series' summaries, so look upstream
        paths = [
            job.first_output for job in closure(jobs.maker, paths) if job.wildcards.get("model") == model
        ]
    if own := avoiding(jobs.maker, paths, lambda job: job.wildcards.get("model", model) != model):
        return own
    raise UserError(f"{', '.join(targets)} needs another model than {model}. Leave out --model.")
