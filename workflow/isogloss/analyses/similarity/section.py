"""The report on similarity."""

import pandas as pd

from isogloss.concepts import NEEDS_ALL_PAIRS
from isogloss.figures.style import stated
from isogloss.geometry.resampling import LEVEL
from isogloss.report.sections import UNMEASURED, UNTESTABLE, Answer, Section, by_share, resting_on

_NAMES = {"cognates": "the share of cognates", "edit": "likeness of spelling"}


def similar(similarity: pd.DataFrame, linearity: pd.DataFrame) -> Answer:
    measured, tested = similarity.dropna(subset="r"), similarity.dropna(subset="q")
    if (similarity.status == NEEDS_ALL_PAIRS).any():
        return Answer(
            UNMEASURED, "It takes all pairs of languages, and the setting contrasts leaves some out."
        )
    if measured.empty:
        return Answer(UNMEASURED, "It takes four languages with a similarity and enough pairs.")
    found = " and ".join(
        f"{row.r:z.2f} with {_NAMES.get(row.reference, row.reference)} "
        f"({'too few languages to test' if pd.isna(row.q) else stated('q', row.q)})"
        for row in measured.itertuples()
    )
    verdict = UNTESTABLE if tested.empty else by_share(int((tested.q < LEVEL).sum()), len(tested))
    return resting_on(linearity, Answer(verdict, f"The cosines of directions correlate at r = {found}."))


_METHOD = """
Spanish is like Portuguese, and German like Dutch. So German to Spanish should lean the same way as Dutch to
Portuguese, if only slightly. This compares each such cross-fitted cosine with what a measure of similarity
between languages predicts: the share of basic words that are cognates, which have one ancestor, or how
alike translations are spelt. The correlation r is 1 if they agree perfectly and 0 if not at all. Chance is
what r comes to with the languages' names shuffled. The test is of these languages: r may be far lower for
others.
"""

SECTION = Section({"Do similar languages have similar directions?": similar}, method=_METHOD)
