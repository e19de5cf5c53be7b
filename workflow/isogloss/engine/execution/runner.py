"""Runs one job: restores its result from the store if it can, and otherwise calls its step.

The job is described by an order, the JSON that `Launch.order` writes. The runner moves the outputs into
place, writes their records and stores them, so that no step can forget to.
"""

import gc
import json
import os
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from isogloss import layout
from isogloss.engine.caches import UNSEEN_MODEL
from isogloss.engine.execution.circumstances import circumstances
from isogloss.engine.execution.usage import benchmarked
from isogloss.engine.execution.watch import changed, require_as_launched, watching
from isogloss.engine.locks import key_lock, work_lock
from isogloss.errors import CAUSE_PREFIX, UserError, system_cause
from isogloss.model.gpu_messages import is_out_of_memory, out_of_memory
from isogloss.model.resident import Resident
from isogloss.step import Step
from isogloss.storage.weight_files import stated
from isogloss.store import extracts, results, reuse, snapshots
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.hashes import sha256
from isogloss.store.job import Job
from isogloss.store.keys import canonical, key_hashes
from isogloss.store.lineage import describe_inputs, lineage
from isogloss.store.records import Record, with_checksum, write_record
from isogloss.store.restoring import restore


def hasten_imports() -> None:
    # Importing torch or seaborn creates a million objects and no garbage, so collections only waste time.
    gc.set_threshold(500_000)
    # Huge pages: with small ones, the kernel spends seconds mapping large short-lived tensors.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")


def call_step(work: Callable[[Step], None], step: Step, resident: Resident | None = None) -> None:
    """Run a step, and explain it if the GPU runs out of memory.

    If earlier jobs' models may be the cause, it frees them and runs the step again.
    """
    crowding = resident if resident else None
    try:
        return work(step)
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        print(error, flush=True)  # the log keeps torch's figures
        if crowding is None:
            raise UserError(out_of_memory(step, error)) from None
    crowding.keep_only(())  # outside `except`, where the traceback no longer holds the models
    step.facts.clear()
    return call_step(work, step)


def require_model(job: Job) -> None:
    """Refuse to start if this node cannot see the model's files, for example in an unmounted home folder."""
    if job.refetch and job.options.get("on_cluster"):
        for part in Checkpoint.read(Path(job.inputs["checkpoint"])).parts():
            if not all(
                os.path.isfile(path) or (stated(path) and not job.loads_weights) for path in part.paths()
            ):
                raise UserError(
                    f"{UNSEEN_MODEL} in {part.folder()}. Keep models, and HF_HOME, where all nodes can read."
                )


def _compute(
    job: Job,
    key: str,
    order: dict[str, Any],
    inputs: Record,
    upstream: list[Record],
    resident: Resident | None,
) -> Record:
    """Run the job's step on draft outputs. Then move them into place, record them and store them."""
    require_model(job)
    drafts = {name: layout.partial(Path(path)) for name, path in job.outputs.items()}
    paths = {role: Path(path) for role, path in (job.files | job.inputs).items()}
    # A key ignores the order of a mapping, so the step gets its settings in a canonical order.
    step = Step(json.loads(canonical(job.settings)), paths, drafts, job.options, key)
    if resident is not None:
        step = replace(step, loaded=resident.model)
    try:
        with watching(job, order["recorded"]["code"], inputs, upstream):
            is_given_an_extract = any(map(extracts.is_extract, job.files.values()))
            work = partial(extracts.replay, job) if is_given_an_extract else import_module(job.code).run
            started, clock = datetime.now(UTC), time.monotonic()
            call_step(work, step, resident)
        record = with_checksum(
            {
                "step": job.step,
                "version": job.version,
                "variant": job.variant,
                "wildcards": job.wildcards,
                "key": key,
                "settings": step.settings,
                "seed": job.seed,
                **order["recorded"],
                "inputs": inputs,
                "outputs": {
                    name: {"path": job.outputs[name], "sha256": sha256(drafts[name])} for name in drafts
                },
                **lineage(job, inputs, upstream, drafts),
                **circumstances(order["revision"]),
                "started": started.isoformat(timespec="seconds"),
                "seconds": round(time.monotonic() - clock, 2),
                **step.facts,
            }
        )
        for name, path in job.outputs.items():
            drafts[name].replace(path)
            write_record(path, record)
            shutil.copymode(layout.record(Path(path)), path)  # safetensors creates owner-only files
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
    if job.kept:
        results.keep(key, record)
    return record


def execute(order: dict[str, Any], resident: Resident | None = None) -> None:
    """Restore the order's job if the store has its key, and otherwise compute it."""
    job = Job(**order["job"])
    if order["changed"]:
        raise changed(order["changed"])
    inputs, upstream = describe_inputs(job)
    require_as_launched(job, order["snapshot"])
    key = job.key(key_hashes(inputs))
    with key_lock(key):
        held = (results.find(key) if order["forced"] else reuse.obtain(job, key)) if job.kept else None
        # A forced key is computed once in a launch, however many variants share it.
        if held and (not order["forced"] or held.get("launch") == order["recorded"]["launch"]):
            record = restore(job, key, held)
            print(f"Restored from the store. It was computed at {held['started']}.")
        else:
            if resident is not None:  # print something: the agenda reads an empty log as "not started"
                print(f"This job has the key {key}.", flush=True)
            record = _compute(job, key, order, inputs, upstream, resident)
    snapshots.note(record, order["snapshot"])


def main(written: bytes, resident: Resident | None = None) -> None:
    hasten_imports()
    order = json.loads(written)
    log, has_benchmark = order["job"]["log"], order["job"]["benchmark"]
    is_measured = not has_benchmark and Path(log).is_relative_to(layout.LOGS)
    try:
        with work_lock(), benchmarked(log) if is_measured else nullcontext():
            execute(order, resident)
    except UserError as error:
        sys.exit(f"{CAUSE_PREFIX}{error}")
    except OSError as error:
        if not (cause := system_cause(error)):
            raise
        sys.exit(f"{CAUSE_PREFIX}{cause}")
