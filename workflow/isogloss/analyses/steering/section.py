"""The report on the sweep over strengths."""

import pandas as pd

from isogloss.report.sections import UNMEASURED, UNTESTABLE, Answer, Section, of_contrasts


def shifted(steering: pd.DataFrame) -> Answer:
    pushes = of_contrasts(steering[steering.alpha == steering.alpha.max()])
    if pushes.empty or not (alpha := steering.alpha.max()):
        return Answer(UNMEASURED, "No contrast was pushed.")
    raised = int((pushes.log_odds_shift > 0).sum())
    return Answer(
        UNTESTABLE,
        f"At α = {alpha:g}, a held-out word of the target gains a median of "
        f"{pushes.log_odds_shift.median():z.1f} in log-odds on its partner in the source, and the gain is "
        f"positive in {raised} of {len(pushes)} pushes. This follows by arithmetic from the directions' "
        "stability, so it is no further evidence. Nor does it say that the model would write in the target "
        "language.",
    )


_METHOD = """
To steer a model is to add a vector, the push, to its state. The paper's push adds a contrast's direction to
the last state, just before the next word is chosen, from a source language toward a target. In a masked
model, the next word is a gap at the text's end. The push's strength is α: at 1 it has unit length under the
causal inner product. The measure is the log-odds of a translation against its word, such as roi against
king: a gain of 1 makes the odds 2.7 times as high.
"""

SECTION = Section({"How far does the paper's push shift the odds of the next word?": shifted}, method=_METHOD)
