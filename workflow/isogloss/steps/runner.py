"""Runs a step: gives it its arguments, moves its outputs into place, and writes their records."""

import argparse
import errno
import gc
import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from isogloss import bundle, layout
from isogloss.errors import CAUSE_PREFIX, UserError
from isogloss.provenance.circumstances import circumstances
from isogloss.provenance.hashes import sha256
from isogloss.provenance.lineage import lineage
from isogloss.provenance.records import Record, job_key, read_record, recorded_hash, write_record


@dataclass(frozen=True)
class Step:
    wildcards: dict[str, str]
    settings: dict[str, Any]
    options: dict[str, Any]  # how to work, such as a mirror: these never change the result
    inputs: dict[str, Path]
    outputs: dict[str, Path]  # drafts, renamed once the step has returned
    key: str
    facts: dict[str, Any] = field(default_factory=dict)  # what the step adds to its record

    def each(self, role: str) -> dict[str, Path]:
        """The inputs named `role/<label>`, by label."""
        prefix = f"{role}/"
        return {name.removeprefix(prefix): p for name, p in self.inputs.items() if name.startswith(prefix)}

    @contextmanager
    def importing(self) -> Iterator[None]:
        """Round a late import, so that the record can tell its time from the work's."""
        clock = time.monotonic()
        yield
        self.facts["import_seconds"] = round(time.monotonic() - clock, 2)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    parser.add_argument("--step", required=True)
    parser.add_argument("--code", required=True)
    parser.add_argument("--seed", type=int, required=True, help="for the record; a step reads its settings")
    for name in ("wildcards", "settings", "options"):
        parser.add_argument(f"--{name}", type=json.loads, required=True)
    parser.add_argument("--raw", type=json.loads, required=True, help="role -> path")
    parser.add_argument("upstream", nargs="*", type=lambda text: text.split("=", 1), metavar="ROLE=PATH")
    return parser.parse_args()


def _upstream_record(path: str) -> Record:
    record = read_record(Path(path))
    if record is None:
        raise UserError(f"{path} has lost its provenance record. Run the study again to remake it.")
    return record


def _describe_raw(path: Path) -> dict[str, str]:
    if path.is_relative_to(bundle.RESOURCES) or path.is_relative_to(bundle.REPORT):
        return {"origin": "bundle", "path": str(path.relative_to(bundle.ROOT)), "sha256": sha256(path)}
    inside = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    return {"origin": "user", "path": str(inside), "sha256": sha256(path)}


def _execute(work: Callable[[Step], None], arguments: argparse.Namespace) -> None:
    started, clock = datetime.now(UTC), time.monotonic()
    upstream = {path: _upstream_record(path) for _, path in arguments.upstream}
    # Hashes come from the records, because hundreds of jobs would each hash the same large matrix.
    inputs = {role: _describe_raw(Path(path)) for role, path in arguments.raw.items()} | {
        role: {"origin": "job", "path": path, "sha256": recorded_hash(upstream[path], path)}
        for role, path in arguments.upstream
    }
    hashes = {role: entry["sha256"] for role, entry in inputs.items()}
    key = job_key(arguments.step, arguments.wildcards, arguments.settings, arguments.code, hashes)
    outputs = {
        name: Path(pattern.format(**arguments.wildcards))
        for name, pattern in layout.OUTPUTS[arguments.step].items()
    }
    drafts = {name: layout.partial(path) for name, path in outputs.items()}
    paths = {role: Path(path) for role, path in [*arguments.raw.items(), *arguments.upstream]}
    step = Step(arguments.wildcards, arguments.settings, arguments.options, paths, drafts, key)
    try:
        work(step)
        record = {
            "step": arguments.step,
            "wildcards": step.wildcards,
            "key": key,
            "settings": step.settings,
            "seed": arguments.seed,
            "code": arguments.code,
            "inputs": inputs,
            "outputs": {
                name: {"path": str(outputs[name]), "sha256": sha256(drafts[name])} for name in drafts
            },
            **lineage(arguments.step, step.settings, inputs, upstream.values()),
            **circumstances(),
            "started": started.isoformat(timespec="seconds"),
            "seconds": round(time.monotonic() - clock, 2),
            **step.facts,
        }
        for name, path in outputs.items():
            drafts[name].replace(path)
            write_record(path, record)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def run_step(work: Callable[[Step], None]) -> None:
    try:
        _execute(work, _arguments())
    except UserError as error:
        sys.exit(f"{CAUSE_PREFIX}{error}")
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        sys.exit(f"{CAUSE_PREFIX}{error.strerror}. Free some space.")
    gc.freeze()  # or the interpreter walks through all of torch's objects on its way out
