"""What an analysis's `section.py` is written with. Each function there takes a model's tables by name."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from isogloss.concepts import is_contrast
from isogloss.geometry.resampling import LEVEL

YES, PARTLY, NO, UNTESTABLE, UNMEASURED = "Yes", "Partly", "Not shown", "No control can tell", "Not measured"
_NEARLY_ALL = 0.9
_MOST_LISTED = 8


class Answer(NamedTuple):
    verdict: str
    sentence: str


class Widget(NamedTuple):
    """Drawn by the function of its name, in `<name>.js` in its analysis's folder."""

    name: str
    title: str
    data: Callable[..., Any] | None = None  # what the function is given
    tables: Sequence[str] = ()  # that it reads from the page. With no `data`, the first must have rows


@dataclass(frozen=True)
class Section:
    questions: Mapping[str, Callable[..., Answer]] = field(default_factory=dict)
    warnings: Callable[..., Iterable[str]] = lambda: ()  # what to know before trusting the numbers
    widgets: Sequence[Widget] = ()
    method: str = ""  # how the questions are answered, in plain words. A blank line starts a paragraph


def by_share(passed: int, tested: int) -> str:
    return YES if passed >= _NEARLY_ALL * tested else PARTLY if passed else NO


def of_contrasts(table: pd.DataFrame) -> pd.DataFrame:
    return table[table.concept.map(is_contrast).astype(bool)]


def stability_verdict(linearity: pd.DataFrame) -> str:
    contrasts = of_contrasts(linearity)
    return by_share(int((contrasts.q < LEVEL).sum()), len(contrasts))


def listed(names: pd.Series) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
