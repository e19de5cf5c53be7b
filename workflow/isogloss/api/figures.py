"""A study's figures as matplotlib objects."""

from collections.abc import Iterable, Mapping
from contextvars import copy_context
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from isogloss.store.job import Job

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def figure_jobs(jobs: Iterable[Job], folder: str) -> dict[str, Job]:
    """Return the jobs that save a figure in `folder`, by figure name, such as `separability/causal`."""
    paths = ((Path(job.outputs["png"]), job) for job in jobs if "png" in job.outputs)
    return {
        str(path.relative_to(folder).with_suffix("")): job
        for path, job in paths
        if path.is_relative_to(folder)
    }


def draw(job: Job, tables: Mapping[str, pd.DataFrame]) -> "Figure":
    """Draw the job's figure from its tables, and leave the user's matplotlib settings as they were."""
    from matplotlib import rc_context

    from isogloss.figures.style import keep_style

    with rc_context():
        context = copy_context()
        figure, _ = context.run(import_module(job.code).run.figure, tables, job.settings)
        return context.run(keep_style, figure)
