"""The headline numbers of similarity."""

from collections.abc import Iterator

from isogloss.analyses.measures import Measure, Rows, single, where
from isogloss.concepts import BUNDLED_REFERENCES

PRINTED = {
    "cognates_r": "overlap against cognate share, r",
    "cognates_p": "  p",
}


def measures(similarity: Rows) -> Iterator[Measure]:
    for reference in BUNDLED_REFERENCES:
        for column in ("r", "p"):
            yield single(f"{reference}_{column}", where(similarity, reference=reference), column)
