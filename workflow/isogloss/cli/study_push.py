"""Gathers one push from a study for `steer` and `export-vector`, and has the workflow make what it lacks."""

import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from isogloss.analyses.generation.continuations import FINAL, PROMPT, RANDOM, RESIDUAL, UNSTEERED, VARIATIONS
from isogloss.analyses.generation.pushes import Pushes, Setting
from isogloss.analyses.measures import Rows, where
from isogloss.cli.choices import chosen_push
from isogloss.cli.terminal import errors, warn
from isogloss.concepts import contrast_name
from isogloss.errors import UserError
from isogloss.model.token_ids import TokenIds
from isogloss.provenance.audit.guard import not_current
from isogloss.provenance.jobs import Jobs
from isogloss.storage.tables import read_table
from isogloss.study.loading import load_study

_MOST_STRENGTH = 100
_BY_LAYER = (RESIDUAL, RANDOM, *VARIATIONS)


@dataclass(frozen=True)
class Asked:
    source: str
    target: str
    model: str | None
    method: str
    layer: int | None
    alpha: float | None


@dataclass(frozen=True)
class ChosenPush:
    jobs: Jobs
    model: str
    files: dict[str, Path]  # all current, by role
    pushes: Pushes
    setting: Setting


def _bring_up_to_date(jobs: Jobs, paths: Iterable[str]) -> None:
    if lacking := list(map(str, not_current(list(map(Path, paths)), jobs))):
        errors.print("Computing what the study lacks for this.")
        words = [sys.executable, "-P", "-m", "isogloss", "run", *lacking]
        if subprocess.run(words, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False).returncode:
            raise UserError("What this needs could not be computed: the cause is above.")


def _causal_model(jobs: Jobs, named: str | None) -> str:
    models = [named] if named else list(jobs.study.models)
    paths = {model: jobs.one("vocabulary", model=model).outputs["vocabulary"] for model in models}
    _bring_up_to_date(jobs, paths.values())
    causal = [model for model, path in paths.items() if TokenIds.read(Path(path)).mask is None]
    if not causal:
        raise UserError(
            f"{' and '.join(models)} {'are masked models' if models[1:] else 'is a masked model'}: such a "
            "model fills a gap in a text and cannot write one. Give a causal model, or see which words a "
            "push raises with `isogloss predict`."
        )
    if len(causal) > 1:
        raise UserError(f"Give --model one of {', '.join(causal)}.")
    return causal[0]


def _push_files(jobs: Jobs, model: str, source: str, target: str, method: str) -> dict[str, str]:
    if method in _BY_LAYER:
        states = {code: jobs.one("states", model=model, language=code) for code in (source, target)}
        return {f"layers/{code}": job.outputs["layers"] for code, job in states.items()}
    if method != FINAL:
        return {}
    if (contrast := contrast_name(source, target)) not in jobs.study.contrasts:
        raise UserError(f"The paper's push needs the contrast {contrast}. Add it to `contrasts:`.")
    return jobs.one("direction", model=model, concept=contrast).outputs | {
        "whitening": jobs.one("covariance", model=model).outputs["whitening"]
    }


def _tried_settings(jobs: Jobs, model: str, method: str) -> Rows:
    """The study's scores for this method or, for one that it has not tried, for the plain difference."""
    for path in (job.outputs["generation"] for job in jobs.of("generation_tables", model=model)):
        if not not_current([Path(path)], jobs):
            scored = [row for row in read_table(Path(path)) if row["training_share"]]
            return where(scored, method=method) or (
                where(scored, method=RESIDUAL) if method in _BY_LAYER else []
            )
        if Path(path).exists():
            warn(f"{path} is out of date, so its best setting is not used. `isogloss run` updates it.")
    return []


def _setting(jobs: Jobs, model: str, asked: Asked, pushes: Pushes) -> Setting:
    """What was asked for, and for the rest what did best on the study's training prompts."""
    if asked.method in (UNSTEERED, PROMPT):
        return Setting(asked.method)
    if asked.alpha is not None and (asked.layer is not None or asked.method == FINAL):
        return Setting(asked.method, asked.layer, asked.alpha)
    fitting = [
        row
        for row in _tried_settings(jobs, model, asked.method)
        if (asked.layer is None or row["layer"] == str(asked.layer))
        and (asked.alpha is None or float(row["alpha"]) == asked.alpha or row["best"] == "true")
    ]
    own = where(fitting, source=pushes.source, target=pushes.target)
    merits: dict[tuple[int | None, float], list[tuple[float, float]]] = {}
    for row in own or fitting:
        share, is_best = float(row["training_success_share"] or row["training_share"]), row["best"] == "true"
        merit = (is_best, share) if own else (share, is_best)
        merits.setdefault((int(row["layer"]) if row["layer"] else None, float(row["alpha"])), []).append(
            merit
        )
    middle = None if pushes.layers is None else len(pushes.layers) // 2
    layer, alpha = max(
        merits, key=lambda key: tuple(map(fmean, zip(*merits[key], strict=True))), default=(middle, 1.0)
    )
    if not own:
        basis = "the best over its other pushes" if fitting else "a guess"
        errors.print(f"note: the study has no scores to choose this setting by, so it is {basis}.")
    return Setting(
        asked.method,
        layer if asked.layer is None else asked.layer,
        alpha if asked.alpha is None else asked.alpha,
    )


def gather_push(asked: Asked, *steps: str) -> ChosenPush:
    """`steps` are those of the model whose outputs the command reads too."""
    study = load_study()
    source, target = chosen_push(study, (asked.source, asked.target), asked.model, asked.alpha)
    if asked.layer is not None and asked.method not in _BY_LAYER:
        raise UserError(f"The method {asked.method} has no layer. Leave out --layer, or use {RESIDUAL}.")
    if asked.alpha is not None and asked.method in (UNSTEERED, PROMPT):
        raise UserError(f"The method {asked.method} pushes nothing. Leave out --alpha, or use {RESIDUAL}.")
    if (asked.alpha or 0) > _MOST_STRENGTH:
        raise UserError(f"Give an α of at most {_MOST_STRENGTH}. A useful one is near 1.")
    jobs = Jobs.read(study)
    model = _causal_model(jobs, asked.model)
    paths = _push_files(jobs, model, source, target, asked.method)
    for step in steps:
        paths |= jobs.one(step, model=model).outputs
    _bring_up_to_date(jobs, paths.values())
    files = {role: Path(path) for role, path in paths.items()}
    pushes = Pushes.read(files, source, target, study.seed)
    return ChosenPush(jobs, model, files, pushes, _setting(jobs, model, asked, pushes))
