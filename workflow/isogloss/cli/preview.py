"""Says in a few lines what a run would do, and why."""

import textwrap
from collections import Counter

from isogloss.cli.terminal import console
from isogloss.engine.dag import Jobs
from isogloss.engine.needs import asked_device
from isogloss.engine.preview import Preview
from isogloss.names import counted

_PLACES = {"auto": "on a GPU where there is one", "cuda": "on a GPU", "cpu": "heavy, on the CPU"}
_HEADINGS = {
    "new": "not computed yet",
    "setting": "changed setting: {}",
    "input": "changed file: {}",
    "version": "new version: {}",
    "altered": "altered on disk: {}",
    "upstream": "because earlier jobs change their inputs",
    "forced": "forced by Snakemake's arguments",
}


def _kind(step: str) -> str:
    return (
        "figures" if step.endswith("_figure") else "tables" if "_table" in step or step == "summary" else step
    )


def _place(kind: str) -> int:
    return {"tables": 1, "figures": 2, "report": 3}.get(kind, 0)


def _few(names: set[str]) -> str:
    return ", ".join(sorted(names)[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def show_preview(jobs: Jobs, found: Preview) -> None:
    due, stored, shared, waiting, undecided = found
    if shared:
        console.print(f"{counted(len(shared), 'job')} of variants would share the result of another.")
    if stored:
        console.print(f"The results of {counted(len(stored), 'job')} would come back from the store.")
    if waiting:
        console.print(
            f"{counted(len(waiting), 'GPU job')} would rerun only if a new version changes their inputs."
        )
    if not due:
        console.print("Nothing would run" + ("." if stored else ": the targets are current."))
        return
    where = _PLACES[asked_device(jobs.study)]
    console.print(f"{counted(len(due), 'job')} would run, {sum(job.gpu for job in due)} of them {where}:")
    order = sorted(dict.fromkeys(_kind(job.step) for job in jobs.every), key=_place)
    for kind, heading in _HEADINGS.items():
        if chosen := [job for job in due if due[job].kind == kind]:
            counts = Counter(_kind(job.step) for job in chosen)
            summed = ", ".join(f"{name}\u00a0{counts[name]}" for name in order if name in counts)
            console.print(f"  {heading.format(_few({due[job].detail for job in chosen}))}")
            console.print(textwrap.indent(textwrap.fill(summed, 90), "    ").replace("\u00a0", " "))
    if undecided:
        console.print(
            f"{len(undecided)} of the GPU jobs may yet come from a study under `reuse`. They can be looked "
            "up once their inputs are made: `isogloss run fetch` reads the models and the data."
        )
