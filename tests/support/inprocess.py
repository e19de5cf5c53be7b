"""Runs the real steps in this process, without records: quick enough to repeat over many seeds."""

import importlib
import json
from contextlib import chdir

from isogloss.config_file import load_study
from isogloss.plan.freshness import Plan
from isogloss.plan.jobs import job
from isogloss.steps.runner import Step


def run_steps(study, model, *steps):
    with chdir(study.path):
        plan, done = Plan(load_study()), set()

        def run(wanted):
            recipe = plan.recipe(wanted)
            for needed in recipe.upstream.values():
                if needed.job not in done:
                    run(needed.job)
            for path in wanted.outputs.values():
                path.parent.mkdir(parents=True, exist_ok=True)
            inputs = {**recipe.raw, **{role: needed.path for role, needed in recipe.upstream.items()}}
            settings = json.loads(json.dumps(recipe.settings, sort_keys=True))
            step = Step(wanted.wildcards, settings, dict(recipe.options), inputs, wanted.outputs, key="")
            importlib.import_module(f"isogloss.steps.{wanted.step}").run(step)
            done.add(wanted)

        for name in steps:
            run(job(name, model=model))
