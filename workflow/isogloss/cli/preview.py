"""What a run would do and why, in a few lines. The jobs' records give the reasons."""

import textwrap
from collections import Counter
from collections.abc import Collection, Sequence

from isogloss import layout
from isogloss.cli.snakemake import Event, follow
from isogloss.cli.terminal import console, counted
from isogloss.errors import UserError
from isogloss.plan.freshness import Plan, Reason
from isogloss.plan.jobs import GPU_STEPS, Job, job

_HEADINGS = {
    "new": "not computed yet",
    "setting": "changed setting: {}",
    "input": "changed file: {}",
    "code": "changed code",
    "altered": "altered on disk: {}",
    "upstream": "following from changed inputs",
    "forced": "forced by Snakemake's arguments",
}


def ask_snakemake(words: Sequence[str]) -> list[Job]:
    """Far slower than `Plan.due`, but heeds Snakemake's own arguments, such as --forcerun."""
    events: list[Event] = []
    if follow([*words, "--dry-run"], events.append):
        faults = [e["message"] for e in events if e["level"] == "ERROR" or e["event"] == "output"]
        raise UserError("Snakemake could not plan the run:\n" + "\n".join(faults))
    planned = (
        event for event in events if event["event"] == "job_info" and event["rule_name"] in layout.OUTPUTS
    )
    return [job(event["rule_name"], **event["wildcards"]) for event in planned]


def _kind(step: str) -> str:
    return (
        "figures" if step.endswith("_figure") else "tables" if "_table" in step or step == "summary" else step
    )


def _few(names: set[str]) -> str:
    return ", ".join(sorted(names)[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def show_preview(plan: Plan, jobs: Collection[Job]) -> None:
    if not jobs:
        console.print("Nothing would run: the targets are current.")
        return
    on_gpu = sum(each.step in GPU_STEPS for each in jobs)
    console.print(f"{counted(len(jobs), 'job')} would run, {on_gpu} of them on a GPU where there is one:")
    reasons = {each: plan.reason(each) or Reason("forced") for each in jobs}
    order = list(dict.fromkeys(map(_kind, layout.OUTPUTS)))
    for kind, heading in _HEADINGS.items():
        if chosen := [each for each in jobs if reasons[each].kind == kind]:
            counts = Counter(_kind(each.step) for each in chosen)
            listed = ", ".join(f"{name}\u00a0{counts[name]}" for name in order if name in counts)
            console.print(f"  {heading.format(_few({reasons[each].detail for each in chosen}))}")
            console.print(textwrap.indent(textwrap.fill(listed, 90), "    ").replace("\u00a0", " "))
