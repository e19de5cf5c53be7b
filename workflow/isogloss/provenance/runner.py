"""Runs the job that standard input describes: from the store if it can, or else by calling its step.

It moves the outputs into place, writes their records and stores them, so that no step can forget to.
"""

import errno
import gc
import json
import os
import sys
import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from typing import Any

from isogloss import layout
from isogloss.errors import CAUSE_PREFIX, UserError
from isogloss.provenance import store
from isogloss.provenance.circumstances import circumstances
from isogloss.provenance.hashes import content_hash, sha256
from isogloss.provenance.job import Job, canonical
from isogloss.provenance.lineage import describe_inputs, lineage
from isogloss.provenance.records import Record, write_record
from isogloss.step import Step


def _load(job: Job, with_scipy: bool) -> Callable[[Step], None]:
    # Importing torch or seaborn makes a million objects and no garbage, and hunting for it slows each job.
    gc.set_threshold(500_000)
    # Large tensors come and go, and with small pages the kernel spends seconds mapping them.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    if not with_scipy:  # seaborn and transformers spend a second on it wherever they find it
        sys.modules["scipy"] = None  # type: ignore[assignment]
    work: Callable[[Step], None] = import_module(job.code).run
    return work


def _own_files(job: Job, inputs: dict[str, Any], upstream: Iterable[Record]) -> dict[str, str]:
    """The hash of each file that the job reads and no job makes, a local model's among them."""
    files = {path: inputs[role]["sha256"] for role, path in job.files.items()}
    models = (
        model
        for record in upstream
        if "checkpoint" in record["outputs"]
        for model in record["models"].values()
    )
    for model in (model for model in models if model["commit"] is None):
        files |= {os.path.join(model["source"], name): checksum for name, checksum in model["files"].items()}
    return files


def _require_unchanged(files: dict[str, str]) -> None:
    """Or the store would keep a result under the key of bytes that it did not come from."""
    for path, checksum in files.items():
        if content_hash(path) != checksum:
            raise UserError(f"{path} changed during the run. Run the study again.")


def execute(order: dict[str, Any]) -> None:
    job = Job(**order["job"])
    inputs, upstream = describe_inputs(job)
    key = job.key({role: entry["sha256"] for role, entry in inputs.items()})
    if job.kept and not order["forced"] and (held := store.find(key)):
        store.restore(job, key, held)
        print(f"Restored from the store. It was computed at {held['started']}.")
        return
    work, own_files = _load(job, order["scipy"]), _own_files(job, inputs, upstream)
    started, clock = datetime.now(UTC), time.monotonic()
    drafts = {name: layout.partial(Path(path)) for name, path in job.outputs.items()}
    paths = {role: Path(path) for role, path in (job.files | job.inputs).items()}
    # A key does not see the order of a mapping, so neither may the step.
    step = Step(json.loads(canonical(job.settings)), paths, drafts, job.options, key)
    try:
        _require_unchanged(own_files)
        work(step)
        _require_unchanged(own_files)
        record = {
            "step": job.step,
            "version": job.version,
            "wildcards": job.wildcards,
            "key": key,
            "settings": step.settings,
            **order["recorded"],
            "inputs": inputs,
            "outputs": {name: {"path": job.outputs[name], "sha256": sha256(drafts[name])} for name in drafts},
            **lineage(job, inputs, upstream, drafts),
            **circumstances(order["revision"]),
            "started": started.isoformat(timespec="seconds"),
            "seconds": round(time.monotonic() - clock, 2),
            **step.facts,
        }
        for name, path in job.outputs.items():
            drafts[name].replace(path)
            write_record(path, record)
        if job.kept:
            store.keep(key, record)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def main() -> None:
    try:
        execute(json.load(sys.stdin))
    except UserError as error:
        sys.exit(f"{CAUSE_PREFIX}{error}")
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        sys.exit(f"{CAUSE_PREFIX}{error.strerror}. Free some space.")
    gc.freeze()  # or the interpreter walks through all of torch's objects on its way out


if __name__ == "__main__":
    main()
