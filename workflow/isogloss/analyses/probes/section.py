"""The report on probes."""

import pandas as pd

from isogloss.report.sections import UNMEASURED, Answer, Section, by_share

_HIGH = 0.9


def probed(probes: pd.DataFrame) -> Answer:
    own = probes.auc[probes.contrast == probes.concept]
    if own.empty:
        return Answer(UNMEASURED, "No contrast has enough pairs for a direction.")
    high = int((own >= _HIGH).sum())
    sentence = (
        f"Along a contrast's own direction, its two languages' contexts part with a median AUC of "
        f"{own.median():.2f}, and with {_HIGH} or more for {high} of {len(own)} contrasts."
    )
    shares_none = [
        {*a.split("_")}.isdisjoint(b.split("_")) for a, b in zip(probes.contrast, probes.concept, strict=True)
    ]
    if len(others := probes.auc[shares_none]):
        sentence += (
            " Along the directions of other languages and of relations, taken whichever way round is better, "
            f"the median is {(0.5 + (others - 0.5).abs()).median():.2f}."
        )
    return Answer(by_share(high, len(own)), sentence)


_METHOD = """
The directions come from lists of words. This asks whether they also show in running text. The model reads a
context, which is the start of a sentence, and its last state is measured along a direction. That
measurement is a probe. Its AUC is the chance that a context of the second language scores higher than one
of the first: 1 is perfect, and 0.5 is guessing. The verdict describes the AUCs, and is no statistical test.
"""

SECTION = Section({"Does that direction tell which language a text is in?": probed}, method=_METHOD)
