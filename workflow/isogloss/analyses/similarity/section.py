"""The report on similarity."""

from collections.abc import Iterator

import pandas as pd

from isogloss.concepts import NEEDS_ALL_PAIRS
from isogloss.figures.style import stated
from isogloss.geometry.resampling import LEVEL
from isogloss.report.sections import (
    GEOMETRY,
    UNMEASURED,
    UNTESTABLE,
    Answer,
    Bar,
    Highlight,
    Section,
    Summary,
    by_share,
    resting_on,
)

_NAMES = {"cognates": "the share of cognates", "edit": "similarity of spelling"}


def similar(similarity: pd.DataFrame, linearity: pd.DataFrame) -> Answer:
    measured, tested = similarity.dropna(subset="r"), similarity.dropna(subset="q")
    if (similarity.status == NEEDS_ALL_PAIRS).any():
        return Answer(
            UNMEASURED, "It needs all pairs of languages, and the setting contrasts leaves some out."
        )
    if measured.empty:
        return Answer(UNMEASURED, "It needs four languages with a similarity and enough word pairs.")
    found = " and ".join(
        f"{row.r:z.2f} with {_NAMES.get(row.reference, row.reference)} "
        f"({'too few languages to test' if pd.isna(row.q) else stated('q', row.q)})"
        for row in measured.itertuples()
    )
    verdict = UNTESTABLE if tested.empty else by_share(int((tested.q < LEVEL).sum()), len(tested))
    size = "r = " + " and ".join(f"{r:z.2f}" for r in measured.r)
    sentence = f"The cosines between directions correlate at r = {found}."
    return resting_on(linearity, Answer(verdict, sentence, size))


def _summary(similarity: pd.DataFrame) -> Iterator[Summary]:
    found = {
        _NAMES.get(row.reference, row.reference): row.r for row in similarity.dropna(subset="r").itertuples()
    }
    if found:
        yield Summary(
            "How closely two directions agree correlates with how similar their languages are: "
            f"r = {' and '.join(f'{r:z.2f} by {name}' for name, r in found.items())}.",
            "Correlation r, where 0 is none",
            [Bar(f"By {name}", r) for name, r in found.items()],
        )


_METHOD = """
Spanish is like Portuguese, and German is like Dutch. So the direction from German to Spanish should lean the
same way as that from Dutch to Portuguese, if only slightly. This section compares each such cross-fitted
cosine with what a measure of similarity between languages predicts. The measures are the share of basic words
that are cognates (words with one ancestor), and how similarly translations are spelt. The correlation r is 1
if they agree perfectly, and 0 if not at all. Chance is the r that results when the languages' names are
shuffled. The test holds for these languages only: r may be far lower for others.
"""
_QUESTION = "Do similar languages have similar directions?"

SECTION = Section(
    {_QUESTION: similar}, method=_METHOD, highlights=[Highlight(31, _QUESTION, _summary)], topic=GEOMETRY
)
