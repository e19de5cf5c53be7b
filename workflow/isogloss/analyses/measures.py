"""What an analysis's `headlines.py` is written with.

That module has `measures`, which takes tables by name, and `PRINTED`: the labels of those that a run prints.
"""

from collections.abc import Callable
from statistics import median

from isogloss.concepts import is_contrast

Measure = tuple[str, float | None, int]  # name, value, and the number of things behind it
Rows = list[dict[str, str]]


def over(name: str, rows: Rows, column: str, statistic: Callable[[list[float]], float] = median) -> Measure:
    values = [float(row[column]) for row in rows if row[column]]
    return name, statistic(values) if values else None, len(values)


def single(name: str, rows: Rows, column: str, count: str = "n") -> Measure:
    return (
        (name, float(rows[0][column]), int(rows[0][count])) if rows and rows[0][column] else (name, None, 0)
    )


def where(rows: Rows, **wanted: str) -> Rows:
    return [row for row in rows if wanted.items() <= row.items()]


def strongest(rows: Rows) -> Rows:
    pushes = [row for row in rows if is_contrast(row["concept"])]
    return where(pushes, alpha=max((row["alpha"] for row in pushes), key=float, default=""))
