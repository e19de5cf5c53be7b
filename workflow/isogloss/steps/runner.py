"""Runs a step: gives it its arguments, moves its outputs into place, and writes their records."""

import argparse
import errno
import gc
import json
import platform
import resource
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from isogloss import __version__, bundle, layout
from isogloss.errors import CAUSE_PREFIX, UserError
from isogloss.provenance.hashes import sha256
from isogloss.provenance.records import job_key, read_record, write_record

_LIBRARIES = ("numpy", "torch", "transformers", "tokenizers", "pulp", "pandas", "matplotlib", "seaborn")


@dataclass(frozen=True)
class Step:
    wildcards: dict[str, str]
    settings: dict[str, Any]
    options: dict[str, Any]  # how to work, such as a mirror: these never change the result
    inputs: dict[str, Path]
    outputs: dict[str, Path]  # drafts, renamed once the step has returned
    facts: dict[str, Any] = field(default_factory=dict)  # what the step adds to its record

    def each(self, role: str) -> dict[str, Path]:
        """The inputs named `role/<label>`, by label."""
        prefix = f"{role}/"
        return {name.removeprefix(prefix): p for name, p in self.inputs.items() if name.startswith(prefix)}


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    parser.add_argument("--step", required=True)
    parser.add_argument("--code", required=True)
    for name in ("wildcards", "settings", "options"):
        parser.add_argument(f"--{name}", type=json.loads, required=True)
    parser.add_argument("--raw", type=json.loads, required=True, help="role -> path")
    parser.add_argument("upstream", nargs="*", type=lambda text: text.split("=", 1), metavar="ROLE=PATH")
    return parser.parse_args()


def _upstream_hash(path: Path) -> str:
    """Taken from its record, because hundreds of jobs would each hash the same large matrix."""
    record = read_record(path)
    if record is None:
        raise UserError(f"{path} has lost its provenance record. Run the study again to remake it.")
    return next(str(entry["sha256"]) for entry in record["outputs"].values() if entry["path"] == str(path))


def _describe_raw(path: Path) -> dict[str, str]:
    if path.is_relative_to(bundle.RESOURCES):
        return {"origin": "bundle", "path": str(path.relative_to(bundle.ROOT)), "sha256": sha256(path)}
    return {"origin": "user", "path": str(path), "sha256": sha256(path)}


def _execute(work: Callable[[Step], None], arguments: argparse.Namespace) -> None:
    started, clock = datetime.now(UTC), time.monotonic()
    inputs = {role: _describe_raw(Path(path)) for role, path in arguments.raw.items()} | {
        role: {"origin": "job", "path": path, "sha256": _upstream_hash(Path(path))}
        for role, path in arguments.upstream
    }
    outputs = {
        name: Path(pattern.format(**arguments.wildcards))
        for name, pattern in layout.OUTPUTS[arguments.step].items()
    }
    drafts = {name: layout.partial(path) for name, path in outputs.items()}
    paths = {role: Path(path) for role, path in [*arguments.raw.items(), *arguments.upstream]}
    step = Step(arguments.wildcards, arguments.settings, arguments.options, paths, drafts)
    try:
        work(step)
        hashes = {role: entry["sha256"] for role, entry in inputs.items()}
        record = {
            "step": arguments.step,
            "wildcards": step.wildcards,
            "key": job_key(arguments.step, step.wildcards, step.settings, arguments.code, hashes),
            "settings": step.settings,
            "code": arguments.code,
            "inputs": inputs,
            "outputs": {
                name: {"path": str(outputs[name]), "sha256": sha256(drafts[name])} for name in drafts
            },
            "isogloss": __version__,
            "python": platform.python_version(),
            "libraries": {name: sys.modules[name].__version__ for name in _LIBRARIES if name in sys.modules},
            "started": started.isoformat(timespec="seconds"),
            "seconds": round(time.monotonic() - clock, 2),
            "peak_memory_mb": _peak_memory_mb(),
            **step.facts,
        }
        for name, path in outputs.items():
            drafts[name].replace(path)
            write_record(path, record)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _peak_memory_mb() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit >> 20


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
