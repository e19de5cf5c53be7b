"""The report on linearity."""

from collections.abc import Iterator

import pandas as pd

from isogloss.concepts import OK
from isogloss.geometry.resampling import LEVEL
from isogloss.report.sections import UNMEASURED, Answer, Section, listed, of_contrasts, stability_verdict

_FEW_PAIRS = 30


def stable(linearity: pd.DataFrame) -> Answer:
    contrasts = of_contrasts(linearity)
    tested = contrasts.dropna(subset="q")
    if tested.empty:
        return Answer(UNMEASURED, "No contrast has enough pairs, and five held out.")
    passed, untested = int((tested.q < LEVEL).sum()), len(contrasts) - len(tested)
    return Answer(
        stability_verdict(linearity),
        "Training and held-out directions agree with a median cosine of "
        f"{tested.heldout_cosine.median():z.2f}, "
        f"where sign flips reach {tested.flipped_cosine.median():z.2f}; {passed} of {len(tested)} contrasts "
        f"pass at q < {LEVEL}" + (f", and {untested} more have too few pairs to test." if untested else "."),
    )


def _warnings(linearity: pd.DataFrame) -> Iterator[str]:
    if len(lacking := linearity.concept[linearity.status != OK]):
        yield f"Too few pairs, and left out of every statistic: {listed(lacking)}."
    if len(few := linearity.concept[(linearity.status == OK) & (linearity.n_pairs < _FEW_PAIRS)]):
        yield f"Under {_FEW_PAIRS} pairs, so expect noise: {listed(few)}."


SECTION = Section({"Are the directions stable?": stable}, _warnings)
