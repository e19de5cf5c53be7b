"""`isogloss audit`."""

import json
import tempfile
import zipfile
from collections import Counter
from contextlib import ExitStack, chdir
from os.path import abspath
from pathlib import Path

from isogloss import layout
from isogloss.audit.outline import facts, findings, tree
from isogloss.audit.reproduction import DIFFERENT, IDENTICAL, Reproduction, reproduce
from isogloss.audit.twin import lend_models
from isogloss.audit.verdict import Audit, audit
from isogloss.cli.terminal import console, errors
from isogloss.errors import UserError


def _located(file: Path, study: Path) -> Path:
    """Return the absolute path of a file that was given relative to the working folder or to the study."""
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


def _show(found: Audit, whole: bool) -> None:
    for root in [] if whole else found.roots:
        changes = (f"since:    {change}" for change in found.changes.get(root, ()))
        console.print("\n".join([*tree(root), "", *facts(root), *changes, ""]))
    console.print("\n".join(findings(found)))


def _show_comparisons(comparisons: list[Reproduction]) -> None:
    for each in comparisons:
        if each.outcome != IDENTICAL:
            console.print(
                f"{each.outcome.replace('_', ' ')}: {each.path}" + (f": {each.note}" if each.note else "")
            )
    counts = Counter(each.outcome.replace("_", " ") for each in comparisons)
    listed = ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
    console.print(f"{'Not reproduced' if counts[DIFFERENT] else 'Reproduced'}: {listed}.")


def audit_files(study: Path, files: list[Path], as_json: bool, reproducing: bool) -> int:
    """Audit the files, or the whole study if there are none. Print the result and return the exit status."""
    with ExitStack() as stack:
        if files and files[0].suffix == ".zip":
            export = _unpack(files[0], Path(stack.enter_context(tempfile.TemporaryDirectory())))
            if reproducing:
                with chdir(study):
                    lend_models(export)
            study, files = export, files[1:]
        paths = [_located(file, study) for file in files]
        stack.enter_context(chdir(study))
        found = audit(paths)
        if not as_json:
            _show(found, whole=not paths)
        comparisons = reproduce(found, not paths, errors.print) if reproducing else []
    if as_json:
        print(
            json.dumps(
                found.as_json()
                | ({"reproduced": [each._asdict() for each in comparisons]} if reproducing else {})
            )
        )
    elif reproducing:
        _show_comparisons(comparisons)
    return int(not found.passed or any(each.outcome == DIFFERENT for each in comparisons))
