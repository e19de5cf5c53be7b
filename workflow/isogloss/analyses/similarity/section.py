"""The report on similarity."""

import pandas as pd

from isogloss.concepts import NEEDS_ALL_PAIRS
from isogloss.figures.style import stated
from isogloss.geometry.resampling import LEVEL
from isogloss.report.sections import UNMEASURED, UNTESTABLE, Answer, Section, by_share


def similar(similarity: pd.DataFrame) -> Answer:
    measured, tested = similarity.dropna(subset="r"), similarity.dropna(subset="q")
    if (similarity.status == NEEDS_ALL_PAIRS).any():
        return Answer(
            UNMEASURED, "It takes all pairs of languages, and the setting contrasts leaves some out."
        )
    if measured.empty:
        return Answer(UNMEASURED, "It takes four languages with a similarity and enough pairs.")
    found = " and ".join(
        f"{row.r:z.2f} with {row.reference} "
        f"({'too few languages to test' if pd.isna(row.q) else stated('q', row.q)})"
        for row in measured.itertuples()
    )
    verdict = UNTESTABLE if tested.empty else by_share(int((tested.q < LEVEL).sum()), len(tested))
    return Answer(verdict, f"Against permuted languages, cross-fitted overlap has r = {found}.")


SECTION = Section({"Does overlap follow linguistic similarity?": similar})
