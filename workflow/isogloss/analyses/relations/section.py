"""The report on relations across languages."""

import pandas as pd

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.style import stated
from isogloss.geometry.resampling import LEVEL
from isogloss.report.sections import UNMEASURED, Answer, Section, by_share, resting_on

_HIGH = 0.8


def carried(catalogue: Catalogue, carry: pd.DataFrame, linearity: pd.DataFrame) -> Answer:
    measured = carry.dropna(subset="median_auc")
    if measured.empty:
        return Answer(UNMEASURED, "No relation has enough pairs in two languages.")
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
    return resting_on(linearity, Answer(by_share(passed, len(carry)), sentence))


_METHOD = """
A relation is a difference of meaning or form, such as male to female, or lower-upper: a word to the same
word with a capital. Its direction is found in one language, and then tried on the pairs of another. The AUC
is the chance that it ranks that language's words the right way round: 1 is perfect, and 0.5 is guessing.

Each case is one relation from one language to another. A case often has so few pairs that luck gives it a
high AUC, so each relation is also tested over all its cases, against sign flips that turn a meaning's pair
round in every language at once.
"""

SECTION = Section(
    {"Does a relation's direction, such as male to female, carry over to other languages?": carried},
    method=_METHOD,
)
