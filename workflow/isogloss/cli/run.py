"""`isogloss run`."""

import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from isogloss import layout
from isogloss.cli import snakemake
from isogloss.cli.data_review import review_data
from isogloss.cli.headlines import show_headlines
from isogloss.cli.preview import show_preview
from isogloss.cli.progress import Display
from isogloss.cli.terminal import console, counted, errors
from isogloss.config_file import load_study
from isogloss.errors import UserError
from isogloss.plan.freshness import Plan
from isogloss.plan.jobs import Job
from isogloss.plan.targets import TARGETS, maker_of, target_jobs
from isogloss.study import Study

# With these the user wants Snakemake's own output.
_TALKATIVE = {
    "-n",
    "--dry-run",
    "--dryrun",
    "-p",
    "--printshellcmds",
    "--verbose",
    "--lint",
    "--unlock",
    "--help",
}
_TALKATIVE |= {"--dag", "--rulegraph", "--filegraph", "--summary", "--report", "--list", "--list-rules"}


@dataclass(frozen=True)
class Request:
    targets: list[str]
    dry_run: bool = False
    cores: int | None = None
    conda: bool = False
    slurm: bool = False
    extra: list[str] = field(default_factory=list)


def relative_target(target: str, study: Path) -> str:
    """A file may be given from here or from the study."""
    path, root = Path(target).resolve(), study.resolve()
    return (
        str(path.relative_to(root))
        if path.is_relative_to(root / layout.RESULTS)
        else os.path.normpath(target)
    )


def _wanted_jobs(study: Study, targets: list[str]) -> list[Job]:
    jobs = []
    for target in targets:
        if target in TARGETS:
            jobs += target_jobs(study, target)
        elif maker := maker_of(study, Path(target)):
            jobs.append(maker)
        else:
            raise UserError(
                f"This study makes no `{target}`. Give one of {', '.join(TARGETS)}, or a file such as "
                f"{target_jobs(study, 'figures')[0].outputs['png']}. A contrast's codes go in alphabetical order."
            )
    return jobs


def snakemake_command(request: Request) -> list[str]:
    arguments = ["--cores", str(request.cores or "all")]
    if request.conda:
        arguments += ["--software-deployment-method", "conda"]
    return snakemake.command(arguments + request.extra, request.targets)


def run_study(request: Request) -> None:
    study = load_study()
    wanted = _wanted_jobs(study, request.targets)
    review_data(Plan(study))
    words = snakemake_command(request)
    if _TALKATIVE & {word.partition("=")[0] for word in request.extra}:
        sys.exit(subprocess.call(words + ["--dry-run"] * request.dry_run))
    if request.dry_run:
        show_preview(Plan(study), words)
        return
    with Display() as display:
        status = snakemake.follow(words, display.handle)
    if display.interrupted:
        errors.print("Interrupted. Finished jobs are kept: the same command resumes.")
        sys.exit(130)
    plan = Plan(study)
    if status and not display.total:
        sys.exit(status)
    if not status:
        done = f"Finished {counted(display.finished, 'job')} in {display.elapsed}."
        console.print(done if display.total else "Nothing to do: all results are current.")
    show_headlines(plan)
    console.print(f"Results: {layout.RESULTS.absolute()}")
    if status:
        errors.print(
            f"{counted(len(display.failed), 'job')} failed. Finished jobs are kept: the same command resumes."
        )
        sys.exit(status)
    if not request.extra and any(plan.reason(each) for each in wanted if each.step != "refetch_model"):
        raise UserError(
            "Some inputs changed during the run, so its results are not all current. Run it again."
        )
