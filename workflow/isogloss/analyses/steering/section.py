"""The report on the sweep over strengths."""

import pandas as pd

from isogloss.report.sections import STEERING, UNMEASURED, UNTESTABLE, Answer, Section, of_contrasts


def shifted(steering: pd.DataFrame) -> Answer:
    pushes = of_contrasts(steering[steering.alpha == steering.alpha.max()])
    if pushes.empty or not (alpha := steering.alpha.max()):
        return Answer(UNMEASURED, "No language pair was steered.")
    raised = int((pushes.log_odds_shift > 0).sum())
    return Answer(
        UNTESTABLE,
        f"At α = {alpha:g}, a held-out word of the target language gains a median of "
        f"{pushes.log_odds_shift.median():z.1f} in log-odds over its translation in the source. The gain is "
        f"positive for {raised} of {len(pushes)} steering vectors. This follows by arithmetic from the "
        "directions' stability, so it is no further evidence. Nor does it show that the model would write in "
        "the target language.",
        f"log-odds {pushes.log_odds_shift.median():+z.1f}",
        "follows from the directions by arithmetic",
    )


_METHOD = """
To steer a model is to add a steering vector to its hidden state. The paper's steering vector is a language
pair's direction, from a source language toward a target. It is added to the last hidden state, just before
the next word is chosen. In a masked model, the next word is a gap at the end of the text. The strength is α:
at 1, the vector has unit length under the causal inner product. The measure is the log-odds of a translation
against its word, such as roi against king: a gain of 1 makes the odds 2.7 times as high.
"""

SECTION = Section(
    {"How far does the paper's steering vector shift the odds of the next word?": shifted},
    method=_METHOD,
    topic=STEERING,
)
