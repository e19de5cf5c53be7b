"""Formats an audit as text: a short tree with one branch for each step, and a list of findings."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from isogloss import layout
from isogloss.audit.graph import (
    BUNDLED,
    DOWNLOAD,
    FAULTS,
    LEFT_OUT,
    MODEL,
    OK,
    OUTDATED,
    RESULT,
    STATES,
    UNCHECKED,
    USER,
    File,
    Run,
    behind,
)
from isogloss.audit.verdict import Audit
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.lineage import ENCODER

_LEAVES = {
    USER: "your data",
    BUNDLED: "bundled",
    DOWNLOAD: "downloaded",
    MODEL: "model files",
    RESULT: "untraced",
}
_MOST_NAMED = 3


def _branch(file: File) -> str:
    return file.maker.step if file.maker else _LEAVES[file.kind]


def _spoken(state: str) -> str:
    return state.upper() if state in FAULTS else state.replace("_", " ")


def _tally(files: Sequence[File]) -> str:
    counts = Counter(file.state for file in files)
    return ", ".join(f"{counts[state]} {_spoken(state)}" for state in STATES if counts[state])


def _folder(names: Sequence[str]) -> str:
    folders = {os.path.dirname(name) for name in names}
    return folders.pop() if len(folders) == 1 else ""


def _names(files: Sequence[File]) -> str:
    names = sorted({os.path.basename(file.name) if file.maker else file.name for file in files})
    if len(names) > 1 and not files[0].maker and (folder := _folder(names)):
        names = [f"{folder}/ {names[0][len(folder) + 1 :]}", *(name[len(folder) + 1 :] for name in names[1:])]
    most = 2 * _MOST_NAMED
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


@cache
def _height(run: Run | None) -> int:
    """Return the length of the longest chain of jobs that ends with this one."""
    return 1 + max((_height(file.maker) for file in run.inputs.values()), default=0) if run else 0


def tree(root: File) -> Iterator[str]:
    by_step: dict[str, list[File]] = {}
    for file in behind([root]):
        by_step.setdefault(_branch(file), []).append(file)
    shown: set[str] = set()
    height = {name: max(_height(file.maker) for file in files) for name, files in by_step.items()}

    def below(files: list[File], indent: str) -> Iterator[str]:
        inputs = dict.fromkeys(
            each for run in {file.maker for file in files} if run for each in run.inputs.values()
        )
        names = sorted(dict.fromkeys(map(_branch, inputs)), key=lambda name: -height[name])
        lines: list[list[str]] = []
        folded = []
        for name in names:
            if name in shown:
                folded.append(name)
                continue
            own = (
                [file for file in inputs if _branch(file) == name]
                if name in _LEAVES.values()
                else by_step[name]
            )
            jobs = len({file.maker for file in own})
            shown.update([name] if own[0].maker else [])
            lines.append(
                [f"{name}{f' × {jobs}' if jobs > 1 else ''}: {_names(own)}  [{_tally(own)}]", *below(own, "")]
            )
        lines += [[f"as above: {', '.join(folded)}"]] if folded else []
        for place, (first, *rest) in enumerate(lines, start=1):
            yield indent + ("└─ " if place == len(lines) else "├─ ") + first
            yield from (indent + ("   " if place == len(lines) else "│  ") + line for line in rest)

    yield f"{root.name if root.path.is_relative_to(layout.STORE) else root.path}  [{_spoken(root.state)}]"
    yield from below([root], "")


def facts(root: File) -> Iterator[str]:
    if root.maker is None:
        yield from [root.note] if root.state == OK and root.note else []
        return
    record = root.maker.record
    runs = {
        file.maker.record["checksum"]: file.maker.record for file in behind([root]) if file.maker
    }.values()
    versions = {
        f"{each['version']} at "
        f"{(each['commit'] or 'an unknown commit')[:17]}{' (modified)' * bool(each['modified'])}"
        for each in (run["isogloss"] for run in runs)
    }
    yield f"made:     {record['started']} by {record['step']}, seed {record['seed']}"
    yield f"isogloss: {', '.join(sorted(versions))}"
    yield f"devices:  {', '.join(sorted({run['device'] for run in runs}))}"
    for name, model in record["models"].items():
        for prefix, part in Checkpoint.of(model).by_prefix().items():
            label = prefix.removesuffix("/") or ("encoder" if name == ENCODER else "model")
            yield f"{label + ':':<9} {part.source}" + (f" at {part.commit}" if part.commit else "")
    for name, source in record["sources"].items():
        yield f"data:     {name}: {source['credit']}. Licence: {source['licence']}"


def findings(audit: Audit) -> Iterator[str]:
    for file in audit.having(*FAULTS):
        yield f"{_spoken(file.state)}: {file.name}" + (f": {file.note}" if file.note else "")
    for state, heading in (
        (OUTDATED, "Out of date"),
        (UNCHECKED, "Could not check"),
        (LEFT_OUT, "Not checked"),
    ):
        files = audit.having(state)
        for note in dict.fromkeys(file.note for file in files):
            names = sorted(
                (file.name for file in files if file.note == note),
                key=lambda name: name.startswith(str(layout.CACHE)),
            )
            more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
            yield f"{heading} ({note}): {', '.join(names[:_MOST_NAMED])}{more}"
    yield from (f"Could not check {limit}" for limit in audit.limits)
    yield from audit.edit_notices
    files = list(audit.graph.files.values())
    sound = (
        "Nothing was altered or is missing"
        if all(file.state in (OK, OUTDATED) for file in files) and not audit.limits
        else "Nothing that could be checked was altered or is missing"
    )
    yield (
        f"{sound if audit.passed else 'The audit failed'}. {len(files)} files from "
        f"{len(audit.graph.runs)} jobs: {_tally(files)}."
    )
