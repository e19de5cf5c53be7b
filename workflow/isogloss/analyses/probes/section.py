"""The report on probes."""

import pandas as pd

from isogloss.geometry.resampling import LEVEL
from isogloss.report.sections import UNMEASURED, Answer, Section, by_share

_HIGH = 0.9


def probed(probes: pd.DataFrame, linearity: pd.DataFrame) -> Answer:
    own = probes[probes.contrast == probes.concept]
    if own.empty:
        return Answer(UNMEASURED, "No contrast has enough pairs for a direction.")
    high = own[(own.auc >= _HIGH) & (own.q < LEVEL)]
    passed = int(high.contrast.isin(linearity.concept[linearity.established == 1]).sum())
    sentence = (
        f"Along a contrast's own direction, its two languages' contexts part with a median AUC of "
        f"{own.auc.median():.2f}. A direction from a single pair gives {own.one_pair_auc.median():.2f}. One "
        f"from two random tokens gives {own.random_auc.median():.2f}, and one time in twenty "
        f"{own.random_auc_high.median():.2f}. {len(high)} of {len(own)} contrasts reach {_HIGH} and beat the "
        f"random directions (q < {LEVEL}), {passed} of them with an established direction."
    )
    size = f"AUC {own.auc.median():.2f}, random {own.random_auc.median():.2f}"
    return Answer(by_share(passed, len(own)), sentence, size)


_METHOD = """
The directions come from lists of words. This asks whether they also show in running text. The model reads a
context, which is the start of a sentence, and its last state is measured along a direction. That
measurement is a probe. Its AUC is the chance that a context of the second language scores higher than one
of the first: 1 is perfect, and 0.5 is guessing.

Two languages' states lie so far apart that most directions part them somewhat. So the probe must part them
further than directions between two random tokens do, taken whichever way round is better. Where a single
pair's direction does as well as the whole contrast's, the probe says little about the other pairs.
"""

SECTION = Section({"Does that direction tell which language a text is in?": probed}, method=_METHOD)
