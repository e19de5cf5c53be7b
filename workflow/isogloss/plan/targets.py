"""The values that each wildcard may take, and the jobs behind each named target."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from string import Formatter

from isogloss import layout
from isogloss.origins import needed_languages
from isogloss.plan.jobs import Job, job
from isogloss.study import Study

TARGETS = ("fetch", "whitening", "tables", "figures", "all")


def wildcard_values(study: Study) -> dict[str, Sequence[str]]:
    return {
        "model": sorted(study.models),
        "language": needed_languages(study),
        "relation": list(study.named_relations),
        "contrast": study.contrasts,
        "concept": study.concepts,
        "family": list(study.families),
        "metric": ("causal", "euclidean", "crossfit"),
    }


@cache
def wildcards_of(step: str) -> list[str]:
    pattern = next(iter(layout.OUTPUTS[step].values()))
    return [name for _, name, _, _ in Formatter().parse(pattern) if name]


def _jobs(step: str, values: Mapping[str, Sequence[str]]) -> list[Job]:
    names = wildcards_of(step)
    return [
        job(step, **dict(zip(names, each, strict=True))) for each in product(*map(values.__getitem__, names))
    ]


def target_jobs(study: Study, target: str) -> list[Job]:
    steps = {
        "fetch": ["fetch_model", "lexicon", "contexts"],
        "whitening": ["covariance"],
        "tables": [step for step in layout.OUTPUTS if step.endswith(("_table", "_tables", "summary"))],
        "figures": [step for step in layout.OUTPUTS if step.endswith("_figure")],
    }
    steps["all"] = steps["tables"] + steps["figures"] + ["report"]
    values = wildcard_values(study) | {"contrast": study.probed_contrasts}
    if target == "fetch":
        values["relation"] = [name for name, entry in study.named_relations.items() if not entry.is_bundled]
        steps["fetch"].append("relation")
    return [each for step in steps[target] for each in _jobs(step, values)]


def belongs(study: Study, candidate: Job) -> bool:
    """Whether today's study could have this job."""
    if candidate.step not in layout.OUTPUTS or set(candidate.wildcards) != set(wildcards_of(candidate.step)):
        return False
    values = wildcard_values(study)
    return all(value in values[name] for name, value in candidate.bound)


def maker_of(study: Study, path: Path) -> Job | None:
    """The job of this study that writes `path`."""
    for step, outputs in layout.OUTPUTS.items():
        for pattern in outputs.values():
            match = re.fullmatch(re.sub(r"\\{(\w+)\\}", r"(?P<\1>[^/]+)", re.escape(pattern)), str(path))
            if match and belongs(study, found := job(step, **match.groupdict())):
                return found
    return None
