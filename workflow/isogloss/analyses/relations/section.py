"""The report on relations across languages."""

from collections.abc import Iterator

import pandas as pd

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.style import stated
from isogloss.geometry.resampling import LEVEL
from isogloss.report.sections import (
    GEOMETRY,
    UNMEASURED,
    Answer,
    Bar,
    Highlight,
    Section,
    Summary,
    by_share,
    resting_on,
)

_HIGH = 0.8


def carried(catalogue: Catalogue, carry: pd.DataFrame, linearity: pd.DataFrame) -> Answer:
    measured = carry.dropna(subset="median_auc")
    if measured.empty:
        return Answer(UNMEASURED, "No relation has enough word pairs in two languages.")
    found = "; ".join(
        f"{row.median_auc:.2f} for {catalogue.label(row.relation)} ({row.n_cases} cases, "
        f"{'too few meanings to test' if pd.isna(row.q) else stated('q', row.q)})"
        for row in measured.itertuples()
    )
    passed = int(((measured.median_auc >= _HIGH) & (measured.q < LEVEL)).sum())
    sentence = (
        f"From one language to another, the median AUC is {found}. {passed} of {len(carry)} relations reach "
        f"{_HIGH} and beat sign flips."
    )
    size = f"{passed} of {len(carry)} relations"
    return resting_on(linearity, Answer(by_share(passed, len(carry)), sentence, size))


def _summary(catalogue: Catalogue, carry: pd.DataFrame) -> Iterator[Summary]:
    if len(measured := carry.dropna(subset="median_auc")):
        bars = [Bar(catalogue.label(row.relation), row.median_auc) for row in measured.itertuples()]
        yield Summary(
            "A relation's direction from one language orders the word pairs of another with a median AUC of "
            f"{measured.median_auc.median():.2f} over the relations.",
            "AUC in another language",
            [*bars, Bar("Guessing", 0.5, is_control=True)],
        )


_METHOD = """
A relation is a difference of meaning or form, such as male to female, or lower-upper: from a word to the same
word with a capital. Its direction is found in one language, and then tested on the word pairs of another. The
AUC is the chance that it ranks that language's words the right way round: 1 is perfect, and 0.5 is guessing.

Each case is one relation from one language to another. A case often has so few word pairs that it gets a high
AUC by luck. So each relation is also tested over all its cases, against sign flips that reverse a meaning's
word pair in every language at once.
"""
_QUESTION = "Does a relation's direction, such as male to female, transfer to other languages?"

SECTION = Section(
    {_QUESTION: carried}, method=_METHOD, highlights=[Highlight(41, _QUESTION, _summary)], topic=GEOMETRY
)
