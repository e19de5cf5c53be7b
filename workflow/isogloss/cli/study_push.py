"""Reads a steering vector from a study for `steer` and `export-vector`, computing missing files first."""

from dataclasses import dataclass
from pathlib import Path

from isogloss.analyses.generation.choosing import best_setting
from isogloss.analyses.generation.continuations import (
    BY_LAYER,
    FINAL,
    PROMPT,
    RESIDUAL,
    UNSTEERED,
)
from isogloss.analyses.generation.pushes import Pushes, Setting
from isogloss.analyses.measures import Rows
from isogloss.audit.guard import not_current
from isogloss.cli.choices import chosen_push
from isogloss.cli.terminal import errors, warn
from isogloss.cli.updating import bring_up_to_date
from isogloss.concepts import contrast_name
from isogloss.engine.dag import Jobs
from isogloss.errors import UserError
from isogloss.model.token_ids import TokenIds
from isogloss.storage.tables import read_table
from isogloss.study.loading import load_study

_MOST_STRENGTH = 100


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
    files: dict[str, Path]  # by role; all are up to date
    pushes: Pushes
    setting: Setting


def _causal_model(jobs: Jobs, named: str | None) -> str:
    models = [named] if named else list(jobs.study.models)
    if not models:
        raise UserError("A series' steps cannot be steered. List a checkpoint under `models`, and run that.")
    paths = {model: jobs.one("vocabulary", model=model).outputs["vocabulary"] for model in models}
    bring_up_to_date(jobs, paths.values())
    causal = [model for model, path in paths.items() if TokenIds.read(Path(path)).mask is None]
    if not causal:
        raise UserError(
            f"{' and '.join(models)} {'are masked models' if models[1:] else 'is a masked model'}: such a "
            "model fills a gap in a text and cannot write one. Give a causal model, or see which words "
            "steering raises with `isogloss predict`."
        )
    if len(causal) > 1:
        raise UserError(f"Give --model one of {', '.join(causal)}.")
    return causal[0]


def _push_files(jobs: Jobs, model: str, source: str, target: str, method: str) -> dict[str, str]:
    if method in BY_LAYER:
        states = {code: jobs.one("states", model=model, language=code) for code in (source, target)}
        return {f"layers/{code}": job.outputs["layers"] for code, job in states.items()}
    if method != FINAL:
        return {}
    if (contrast := contrast_name(source, target)) not in jobs.study.contrasts:
        raise UserError(
            f"The paper's steering vector needs the language pair {contrast}. Add it to `contrasts:`."
        )
    return jobs.one("direction", model=model, concept=contrast).outputs | {
        "whitening": jobs.one("covariance", model=model).outputs["whitening"]
    }


def _scores(jobs: Jobs, model: str) -> Rows:
    """Return the model's table `generation`, or no rows if it is not current."""
    for path in (Path(job.outputs["generation"]) for job in jobs.of("generation_tables", model=model)):
        if not not_current([path], jobs):
            return read_table(path)
        if path.exists():
            warn(f"{path} is out of date, so its best setting is not used. `isogloss run` updates it.")
    return []


def _setting(jobs: Jobs, model: str, asked: Asked, pushes: Pushes) -> Setting:
    """Return the requested setting, with the study's best layer and strength where none was given."""
    method, layer, alpha = asked.method, asked.layer, asked.alpha
    if method in (UNSTEERED, PROMPT):
        return Setting(method)
    if alpha is not None and (layer is not None or method == FINAL):
        return Setting(method, layer, alpha)
    choice = best_setting(_scores(jobs, model), pushes.source, pushes.target, method, layer, alpha)
    if not (choice and choice.is_own):
        basis = "the best over its other language pairs" if choice else "a guess"
        errors.print(f"note: the study has no scores to choose this setting by, so it is {basis}.")
    return choice.setting if choice else pushes.guess(method, layer, alpha)


def gather_push(asked: Asked, *steps: str) -> ChosenPush:
    """Return the steering vector and the output files of `steps`, after updating any that are stale."""
    study = load_study()
    source, target = chosen_push(study, (asked.source, asked.target), asked.model, asked.alpha)
    if asked.layer is not None and asked.method not in BY_LAYER:
        raise UserError(f"The method {asked.method} has no layer. Leave out --layer, or use {RESIDUAL}.")
    if asked.alpha is not None and asked.method in (UNSTEERED, PROMPT):
        raise UserError(f"The method {asked.method} adds no vector. Leave out --alpha, or use {RESIDUAL}.")
    if (asked.alpha or 0) > _MOST_STRENGTH:
        raise UserError(f"Give an α of at most {_MOST_STRENGTH}. A useful one is near 1.")
    jobs = Jobs.read(study)
    model = _causal_model(jobs, asked.model)
    paths = _push_files(jobs, model, source, target, asked.method)
    for step in steps:
        paths |= jobs.one(step, model=model).outputs
    bring_up_to_date(jobs, paths.values())
    files = {role: Path(path) for role, path in paths.items()}
    pushes = Pushes.read(files, source, target, study.seed)
    return ChosenPush(jobs, model, files, pushes, _setting(jobs, model, asked, pushes))
