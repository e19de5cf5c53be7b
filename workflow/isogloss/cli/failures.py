"""Why a job failed, in a line or two."""

from pathlib import Path

from isogloss.cli.snakemake import Event
from isogloss.errors import CAUSE_PREFIX


def describe_job(event: Event) -> str:
    return " ".join([event["rule_name"], *event.get("wildcards", {}).values()])


def explain_failure(event: Event) -> str:
    log = Path(event["log"][0]) if event["log"] else None
    text = log.read_text(errors="replace") if log and log.is_file() else ""
    if CAUSE_PREFIX in text:
        return text.rpartition(CAUSE_PREFIX)[2].strip()
    if "Traceback" in text:
        frames = text.rpartition("Traceback")[2].splitlines()[1:]
        return next((line for line in frames if line[:1].strip()), "It crashed.")[:300]
    return "It was stopped from outside, which most often means that memory ran out."
