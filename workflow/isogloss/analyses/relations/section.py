"""The report on relations across languages."""

import pandas as pd

from isogloss.figures.catalogue import Catalogue
from isogloss.report.sections import UNMEASURED, Answer, Section, by_share

_HIGH = 0.8


def carried(catalogue: Catalogue, transfer: pd.DataFrame) -> Answer:
    cells = transfer.dropna(subset="auc").drop_duplicates(["relation", "source", "target"])
    if cells.empty:
        return Answer(UNMEASURED, "No relation has enough pairs in two languages.")
    scores = cells.groupby("relation").auc
    found = "; ".join(
        f"{median:.2f} for {catalogue.label(name)} ({scores.size()[name]} cases)"
        for name, median in scores.median().items()
    )
    high = int((scores.median() >= _HIGH).sum())
    return Answer(
        by_share(high, transfer.relation.nunique()),
        f"From one language to another, the median AUC is {found}. That is {_HIGH} or more for {high} of "
        f"{transfer.relation.nunique()} relations.",
    )


_METHOD = """
A relation is a difference of meaning or form, such as male to female, or lower-upper: a word to the same
word with a capital. Its direction is found in one language, and then tried on the pairs of another. The AUC
is the chance that it ranks that language's words the right way round: 1 is perfect, and 0.5 is guessing.
Each case is one relation from one language to another, and often has few pairs. The verdict describes the
AUCs, and is no statistical test.
"""

SECTION = Section(
    {"Does a relation's direction, such as male to female, carry over to other languages?": carried},
    method=_METHOD,
)
