"""Compares each recorded job with what today's config and code would do. It needs no intermediate."""

from pathlib import Path

from isogloss.audit.graph import ALTERED, MODEL, OK, OUTDATED, RESULT, USER, Graph, Run
from isogloss.config_file import load_settings
from isogloss.errors import UserError
from isogloss.plan.freshness import Plan, changed_setting
from isogloss.plan.jobs import Recipe, job
from isogloss.plan.targets import belongs
from isogloss.provenance.code import code_digest
from isogloss.provenance.hashes import sha256
from isogloss.study import Study

NOT_IN_STUDY = "no longer part of the study"


def todays_study() -> Study | None:
    try:
        return load_settings()
    except UserError:
        return None


def _follow_renames(run: Run, recipe: Recipe) -> str | None:
    """A file that the config now has under another name is the same input, if its content is."""
    for role, path in recipe.raw.items():
        file = run.inputs.get(role)
        if file and file.kind == USER and file.path.resolve() != path.resolve() and path.is_file():
            if sha256(path) != file.sha256:
                file.mark(OUTDATED, f"the config now names {path}")
                return f"the config now names {path}"
            file.path = path if not file.path.exists() else file.path
    return None


def _difference(plan: Plan, run: Run) -> str | None:
    """Raises LookupError where a file that the config names is absent."""
    record, wanted = run.record, job(run.step, **run.record["wildcards"])
    if not belongs(plan.study, wanted):
        return NOT_IN_STUDY
    if (
        run.step == "fetch_model"
        and record["settings"]["local"]
        and not Path(record["settings"]["source"]).is_dir()
    ):
        raise LookupError(record["settings"]["source"])
    recipe = plan.recipe(wanted)
    if record["settings"].get("unfinished"):
        return "it shows a run that failed"
    if replaced := _follow_renames(run, recipe):
        return replaced
    if name := changed_setting(recipe, record):
        return f"the setting `{name}` of {run.step} has changed"
    if record["code"] != code_digest(run.step):
        return f"the code of {run.step} has changed"
    if {*recipe.raw, *recipe.upstream} != set(record["inputs"]):
        return f"{run.step} would now read other files"
    return None


def compare_with_today(graph: Graph, study: Study) -> tuple[dict[Run, str], list[Run]]:
    """Why each job that differs does, and the jobs that could not be compared."""
    plan, differences, unknown = Plan(study), {}, []
    for run in graph.runs.values():
        try:
            if difference := _difference(plan, run):
                differences[run] = difference
        except LookupError:
            unknown.append(run)
    return differences, unknown


def mark_outdated(graph: Graph, differences: dict[Run, str]) -> None:
    """Marks the results of jobs that differ from today's, and all that follows from them."""
    reasons: dict[Run | None, str] = {}
    for run in graph.runs.values():
        found = [differences.get(run)]
        for file in run.inputs.values():
            changed = file.state == OUTDATED or (file.state == ALTERED and file.kind in (USER, MODEL))
            found += [reasons.get(file.maker), f"{file.name} has changed" if changed else None]
        if reason := next(filter(None, found), None):
            reasons[run] = reason
    for file in graph.files.values():
        if (
            file.kind == RESULT
            and file.state == OK
            and (file.maker in reasons or str(file.path) != file.name)
        ):
            file.mark(OUTDATED, reasons.get(file.maker, "it was set aside"))
