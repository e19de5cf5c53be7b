"""Reads the drawn sentences, for jobs that lack the libraries which drawing them takes."""

from pathlib import Path

from isogloss.storage.tables import read_table


def read_drawn(path: Path) -> dict[int, str]:
    return {int(row["number"]): row["text"] for row in read_table(path)}
