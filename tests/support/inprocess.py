"""Runs the real steps in this process, which is far quicker than a process for each job."""

import importlib
import json
from contextlib import chdir
from functools import cache
from pathlib import Path

from isogloss import layout
from isogloss.engine.dag import Jobs
from isogloss.engine.execution.runner import execute
from isogloss.engine.launch import Launch
from isogloss.engine.staleness import Plan
from isogloss.step import Step
from isogloss.store.job import closure
from isogloss.store.keys import canonical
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


def run_steps(study, model, *steps, once=()):
    """Without records, so that it can be repeated over many seeds. Steps in `once` are not repeated.

    With no `model`, it runs every job of the steps.
    """
    jobs = jobs_of(study)
    chosen = (job for step in steps for job in (jobs.of(step, model=model) if model else jobs.of(step)))
    wanted = [path for job in chosen for path in job.outputs.values()]
    assert wanted, steps
    run_files(study, wanted, once)


def run_files(study, paths, once=(), after=None):
    """Makes these files and all that they rest on. `after` has a function to call with a step's jobs."""
    with chdir(study.path):
        for job in _with_folders(jobs_of(study), paths):
            if job.step in once and all(Path(path).exists() for path in job.outputs.values()):
                continue
            inputs = {role: Path(path) for role, path in (job.files | job.inputs).items()}
            outputs = {name: Path(path) for name, path in job.outputs.items()}
            step = Step(json.loads(canonical(job.settings)), inputs, outputs, job.options)
            importlib.import_module(job.code).run(step)
            if after and job.step in after:
                after[job.step](job)


def make(jobs, *paths):
    """As a launch in the working folder: the stale jobs, each after its downloads. Returns their steps."""
    plan, done = Plan(jobs.maker), []
    for wanted in _with_folders(jobs, paths):
        for job in (*map(jobs.maker, plan.downloads(wanted)), wanted):
            if job not in done and not plan.status(job).current:
                execute(json.loads(Launch(None, None, [], "").order(job)))
                done.append(job)
    return [job.step for job in done]


def run_recorded(study, target="all", is_wanted=bool):
    """As a run of one target or several leaves it, but for logs. Returns the jobs."""
    jobs, launch, done = jobs_of(study), Launch(None, None, [], ""), []
    with chdir(study.path):
        for job in _with_folders(
            jobs, filter(is_wanted, (path for each in target.split() for path in jobs.targets[each]))
        ):
            execute(json.loads(launch.order(job)))
            done.append(job)
    return done
