"""`isogloss audit`."""

import json
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from contextlib import ExitStack, chdir
from os.path import abspath
from pathlib import Path

from isogloss import layout
from isogloss.cli.terminal import console, errors
from isogloss.errors import UserError
from isogloss.provenance.audit.graph import behind
from isogloss.provenance.audit.outline import facts, findings, tree
from isogloss.provenance.audit.reproduction import (
    DIFFERENT,
    IDENTICAL,
    Comparison,
    by_snapshot,
    compare,
    lend_models,
    make_twin,
)
from isogloss.provenance.audit.verdict import Audit, audit


def _located(file: Path, study: Path) -> Path:
    """A file may be given from here or from the study."""
    from_here = file.exists() or layout.record(file).exists()
    is_result = file.is_relative_to(layout.RESULTS) and (study / file).exists()
    path = Path(abspath(file if from_here and not is_result else study / file))
    return study.resolve() / path.relative_to(abspath(study)) if path.is_relative_to(abspath(study)) else path


def _unpack(archive: Path, folder: Path) -> Path:
    try:
        with zipfile.ZipFile(archive) as packed:
            packed.extractall(folder)
    except zipfile.BadZipFile as error:
        raise UserError(f"{archive} is damaged ({error}). Copy or export it again.") from None
    return folder


def _reproduce(found: Audit, whole: bool) -> list[Comparison]:
    roots = [root for root in found.roots if not (whole and root.path.is_relative_to(layout.CACHE))]
    roots = [root for root in roots if not root.path.is_absolute()]  # an exported vector: its sources follow
    roots = [root for root in roots if not (root.maker and root.maker.is_partial)]  # it would ask for all
    comparisons = []
    for snapshot, own in by_snapshot(found, roots).items():
        with tempfile.TemporaryDirectory(prefix="isogloss-") as scratch:
            twin = make_twin(snapshot, Path(scratch), behind(own))
            settings = (
                "the settings and data that it was made with" if snapshot else "today's settings and data"
            )
            errors.print(f"Computing it again in {scratch}, with {settings}")
            names = (root.name for root in own)
            words = [sys.executable, "-P", "-m", "isogloss", "run", "-d", str(twin), *names]
            subprocess.run(words, stdout=sys.stderr, check=False)  # what failed shows as not made again
            comparisons += compare(own, twin)
    return comparisons


def _show(found: Audit, whole: bool) -> None:
    for root in [] if whole else found.roots:
        changes = (f"since:    {change}" for change in found.changes.get(root, ()))
        console.print("\n".join([*tree(root), "", *facts(root), *changes, ""]))
    console.print("\n".join(findings(found)))


def _show_comparisons(comparisons: list[Comparison]) -> None:
    for each in comparisons:
        if each.outcome != IDENTICAL:
            console.print(
                f"{each.outcome.replace('_', ' ')}: {each.path}" + (f": {each.note}" if each.note else "")
            )
    counts = Counter(each.outcome.replace("_", " ") for each in comparisons)
    listed = ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
    console.print(f"{'Not reproduced' if counts[DIFFERENT] else 'Reproduced'}: {listed}.")


def audit_files(study: Path, files: list[Path], as_json: bool, reproduce: bool) -> int:
    """Returns the exit status."""
    with ExitStack() as stack:
        if files and files[0].suffix == ".zip":
            export = _unpack(files[0], Path(stack.enter_context(tempfile.TemporaryDirectory())))
            if reproduce:
                with chdir(study):
                    lend_models(export)
            study, files = export, files[1:]
        paths = [_located(file, study) for file in files]
        stack.enter_context(chdir(study))
        found = audit(paths)
        if not as_json:
            _show(found, whole=not paths)
        comparisons = _reproduce(found, whole=not paths) if reproduce else []
    if as_json:
        print(
            json.dumps(
                found.as_json()
                | ({"reproduced": [each._asdict() for each in comparisons]} if reproduce else {})
            )
        )
    elif reproduce:
        _show_comparisons(comparisons)
    return int(not found.passed or any(each.outcome == DIFFERENT for each in comparisons))
