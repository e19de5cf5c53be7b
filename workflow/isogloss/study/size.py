"""Estimates a study's number of jobs, because listing those of a study that is too large takes minutes."""

from isogloss import layout
from isogloss.errors import UserError
from isogloss.study.config import Study

_TABLES_AND_FIGURES = 4  # of one analysis and model, roughly
_OF_A_STEP = 5  # a series' jobs from a checkpoint to its whitening


def _monitors(study: Study, analyses: list[str]) -> int:
    return len(study.monitors) if "monitors" in analyses else 0


def _jobs_of_a_model(study: Study, analyses: list[str]) -> int:
    languages, chosen = len(study.codes), set(analyses)
    count = _TABLES_AND_FIGURES * len(chosen) + languages * (
        2 * ("atlas" in chosen) + ("alignment" in chosen) + 2 * _monitors(study, analyses)
    )
    if not chosen:
        return 0
    if study.is_atlas:
        return count + len(study.concepts)
    paired, relations = len(study.paired_codes), len(study.named_relations)
    count += 2 * languages + paired + len(study.concepts) * (2 if chosen & {"steering", "leakage"} else 1)
    count += len(study.contrasts) if any(map(study.counted, study.all_models)) else 0
    count += (len(study.contrasts) + paired) * relations if "relations" in chosen else 0
    count += 2 * len(study.families) if "hierarchy" in chosen else 0
    return count + (3 * len(study.generated) if "generation" in chosen else 0)


def estimated_jobs(study: Study) -> int:
    """Estimate the number of jobs of the target `all`, including the variants'."""
    of_steps = sum(
        _OF_A_STEP + len(study.codes) + _jobs_of_a_model(study, study.analyses_of(step))
        for step in study.step_models
    )
    return of_steps + sum(
        len(each.codes) * ((1 if each.is_atlas else 2) + 2 * _monitors(each, each.analyses))
        + len(each.models) * _jobs_of_a_model(each, each.analyses)
        for each in (study, *study.varied.values())
    )


def _example(study: Study) -> str:
    return f"`contrasts: {{from: {'en' if 'en' in study.codes else study.codes[0]}}}`"


def refuse_too_many(study: Study, jobs: int) -> None:
    if jobs > study.job_limit:
        contrasts = max(len(each.contrasts) for each in (study, *study.varied.values()))
        raise UserError(
            f"This would be about {jobs:,} jobs, and the limit is {study.job_limit:,}. Most are for one "
            f"model and one language pair, of which the study has {contrasts:,}"
            f"{', and each variant has its own jobs' if study.variants else ''}. In {layout.CONFIG}, either\n"
            f"  keep to some pairs of languages: {_example(study)}, or a list of them;\n"
            "  keep to fewer analyses: `analyses: [atlas]` has no job for a pair;\n"
            + "  give a series `analyses: []`, which measures its drift alone;\n" * bool(study.series)
            + "  or raise `job_limit`."
        )


def needs_contrasts(study: Study, target: str) -> str:
    """Return the message that explains why a study without language pairs cannot make `target`."""
    return (
        f"`{target}` is measured on pairs of languages, and this study's `analyses:` have none. "
        f"In {layout.CONFIG}, name the pairs that you want: {_example(study)}, or a list of them."
    )
