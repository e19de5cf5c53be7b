"""Computes one model's tables in a temporary folder, for `isogloss.api.measure`.

The workflow's rules say which steps run and with what settings. The steps run in a separate process, so that
the caller's working folder, threads and random state are unchanged. Nothing is recorded, stored, resumed or
submitted, so the steps are simply called in order.
"""

import gc
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from isogloss import layout
from isogloss.engine.caches import use_caches
from isogloss.engine.dag import Jobs
from isogloss.engine.execution.runner import call_step, hasten_imports
from isogloss.errors import UserError, system_cause
from isogloss.step import Step
from isogloss.store.job import Job, closure
from isogloss.store.keys import canonical
from isogloss.study.config import Study

GIVEN = ("unembedding", "tokenizer", "vocabulary")  # outputs that the caller writes instead of jobs
_SETTINGS, _OUTCOME, _LOG = "settings.json", "outcome.json", "log"


class Outcome(NamedTuple):
    done: list[Job]
    figures: list[Job]  # figure jobs, which are not run
    warnings: list[str]


@cache
def _downloads() -> TemporaryDirectory[str]:
    """Return the folder for public data. It lasts for this process, so a training loop downloads once."""
    return TemporaryDirectory(prefix="isogloss-data-")


class Scratch:
    """A running measurement. Write the files in `given`, and then call `compute`."""

    def __init__(self, folder: Path, process: "subprocess.Popen[bytes]") -> None:
        self.folder, self._process = folder, process
        self.given = {name: folder / name for name in GIVEN}

    def compute(self) -> Outcome:
        self._process.communicate(b"written\n")
        if not (self.folder / _OUTCOME).is_file():
            log = (self.folder / _LOG).read_text(errors="replace")[-4000:]
            raise RuntimeError(f"The measurement ended with the status {self._process.returncode}:\n{log}")
        told = json.loads((self.folder / _OUTCOME).read_bytes())
        if isinstance(told, str):
            raise UserError(told)
        done, figures, warnings = told
        return Outcome([Job(**each) for each in done], [Job(**each) for each in figures], warnings)


@contextmanager
def scratch_study(study: Study, cores: int) -> Iterator[Scratch]:
    """Start the measuring process for a study of one model. It and its folder are removed after the block."""
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), cores)
    environment = os.environ | {name: str(count) for name, count in threads.items()}
    environment["PYTHONPATH"] = os.pathsep.join(os.path.abspath(each) for each in sys.path if each)
    environment["TOKENIZERS_PARALLELISM"] = "false"
    # Otherwise glibc gives each freed array back to the kernel, which spends seconds mapping them anew.
    environment |= dict.fromkeys(("MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_THRESHOLD_"), str(1 << 30))
    with TemporaryDirectory(prefix="isogloss-") as name, Path(name, _LOG).open("wb") as log:
        folder = Path(name).absolute()
        (folder / _SETTINGS).write_text(study.model_dump_json(exclude_unset=True), encoding="utf-8")
        (folder / layout.DOWNLOADS).parent.mkdir(parents=True)
        os.makedirs(_downloads().name, exist_ok=True)  # a cluster may purge temporary folders in a long run
        (folder / layout.DOWNLOADS).symlink_to(os.path.abspath(_downloads().name))
        command = [sys.executable, "-P", "-m", __name__, str(folder)]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=environment, start_new_session=True
        ) as process:
            try:
                yield Scratch(folder, process)
            finally:
                if process.returncode != 0:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)


def _anchored(job: Job) -> Job:
    """Return the job with the user's own paths made absolute, since it runs in another folder."""
    files = {role: os.path.abspath(path) for role, path in job.files.items()}
    mirror = {"mirror": os.path.abspath(path)} if (path := job.options.get("mirror")) else {}
    return replace(job, files=files, options=job.options | mirror)


def _run(job: Job) -> list[str]:
    """Run the job's step, and return its warnings."""
    outputs = {name: Path(path) for name, path in job.outputs.items()}
    for path in outputs.values():
        path.parent.mkdir(parents=True, exist_ok=True)
    inputs = {role: Path(path) for role, path in (job.files | job.inputs).items()}
    step = Step(json.loads(canonical(job.settings)), inputs, outputs, job.options)
    call_step(import_module(job.code).run, step)
    return list(step.facts.get("warnings", ()))


def _choose(jobs: Jobs, given: Mapping[str, str]) -> tuple[list[Job], list[Job]]:
    """Return the jobs that make the tables and directions from the given files, and the figure jobs."""

    def maker(path: str) -> Job | None:
        return None if path in given.values() else jobs.maker(path)

    for analysis in jobs.study.chosen_analyses:
        if any(job.loads_weights for job in closure(maker, jobs.targets[analysis])):
            raise UserError(
                f"The analysis `{analysis}` runs the model, and `measure` reads only its unembedding. "
                "Leave it out, or run a study."
            )
    figures = list(dict.fromkeys(filter(None, map(maker, jobs.targets["figures"]))))
    wanted = [*jobs.targets["tables"], *(path for job in figures for path in job.inputs.values())]
    wanted += [job.first_output for step in ("direction", "random_tokens") for job in jobs.of(step)]
    return [_anchored(job) for job in closure(maker, wanted)], figures


def _compute(folder: Path) -> list[Any]:
    jobs = Jobs.read(Study.model_validate_json((folder / _SETTINGS).read_bytes()))
    made = jobs.one("unembedding").outputs | jobs.one("vocabulary").outputs
    chosen, figures = _choose(jobs, given := {name: made[name] for name in GIVEN})
    os.chdir(folder)
    use_caches()
    # The caller takes seconds to write its files, so do the imports and read the word lists meanwhile.
    for job in chosen:
        import_module(job.code)
    warnings = {warning for job in chosen if not job.inputs for warning in _run(job)}
    if not sys.stdin.readline():
        sys.exit("The caller has ended.")
    for name, path in given.items():
        os.renames(name, path)
    gc.freeze()
    warnings |= {warning for job in chosen if job.inputs for warning in _run(job)}
    return [list(map(vars, chosen)), list(map(vars, figures)), sorted(warnings)]


def main(folder: Path) -> None:
    hasten_imports()
    told: str | list[Any]
    try:
        told = _compute(folder)
    except UserError as error:
        told = str(error)
    except OSError as error:
        if not system_cause(error):
            raise
        told = f"{error}. `measure` works in {folder.parent}. Set TMPDIR to a folder that has room."
    (folder / _OUTCOME).write_text(json.dumps(told), encoding="utf-8")
    os._exit(0)  # skips a slow garbage collection over torch's objects


if __name__ == "__main__":
    main(Path(sys.argv[1]))
