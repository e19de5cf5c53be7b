"""Runs the real steps in this process, which is far quicker than a process for each job."""

import importlib
import json
from contextlib import chdir
from functools import cache
from pathlib import Path

from isogloss import layout
from isogloss.provenance.job import canonical, closure
from isogloss.provenance.jobs import Jobs
from isogloss.provenance.launch import Launch
from isogloss.provenance.runner import execute
from isogloss.step import Step
from isogloss.study.loading import load_study


@cache
def _jobs(folder, _config):
    with chdir(folder):
        return Jobs.read(load_study())


def jobs_of(study):
    return _jobs(study.path, (study.path / layout.CONFIG).read_bytes())


def _with_folders(jobs, paths):
    for job in closure(jobs.maker, paths):
        for path in job.outputs.values():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
        yield job


def run_steps(study, model, *steps):
    """Without records, so that it can be repeated over many seeds."""
    jobs = jobs_of(study)
    wanted = [path for step in steps for path in jobs.one(step, model=model).outputs.values()]
    with chdir(study.path):
        for job in _with_folders(jobs, wanted):
            inputs = {role: Path(path) for role, path in (job.files | job.inputs).items()}
            outputs = {name: Path(path) for name, path in job.outputs.items()}
            step = Step(json.loads(canonical(job.settings)), inputs, outputs, job.options)
            importlib.import_module(job.code).run(step)


def run_recorded(study, target="all", is_wanted=bool):
    """As a run leaves it, but for logs. Returns the jobs."""
    jobs, launch, done = jobs_of(study), Launch(None, None, [], ""), []
    with chdir(study.path):
        for job in _with_folders(jobs, filter(is_wanted, jobs.targets[target])):
            execute(json.loads(launch.order(job)) | {"scipy": True})
            done.append(job)
    return done
