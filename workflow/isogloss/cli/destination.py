"""Checks the file that `export-vector` or `export-monitor` is about to write."""

from collections.abc import Callable
from pathlib import Path

from isogloss import layout
from isogloss.errors import UserError


def require_place(path: Path, kind: str, read: Callable[[Path], object]) -> None:
    """Refuse to write inside `results/`, or over any file but an earlier export that `read` recognises."""
    if not path.parent.is_dir():
        raise UserError(f"There is no folder {path.parent}. Make it first.")
    if path.resolve().is_relative_to(layout.RESULTS.resolve()):
        raise UserError(f"{layout.RESULTS} holds only what the workflow makes. Give a file outside it.")
    if path.exists() and not (path.is_file() and read(path)):
        raise UserError(f"{path} exists, and is not an exported {kind}. Give another name.")
