"""The report on what a push moves."""

import pandas as pd

from isogloss.data.counts import SINGLE
from isogloss.geometry.resampling import LEVEL
from isogloss.report.sections import UNMEASURED, Answer, Section, by_share, of_contrasts


def steered(
    steering: pd.DataFrame, linearity: pd.DataFrame, leakage: pd.DataFrame, leakage_fit: pd.DataFrame
) -> Answer:
    alpha = steering.alpha.max()
    pushes, moved, fits = (
        of_contrasts(table[table.alpha == alpha]) for table in (steering, leakage, leakage_fit)
    )
    if pushes.empty or not alpha:
        return Answer(UNMEASURED, "No contrast was pushed.")
    # A language with too few unseen words has no row, and a target must have a rival to beat.
    moved = moved.groupby(["concept", "source"]).filter(
        lambda push: len(push) > 1 and (push.role == "target").any()
    )
    if moved.empty:
        return Answer(UNMEASURED, "No push has held-out words of its target and of another language.")
    top = moved.loc[moved.groupby(["concept", "source"]).log_mass_change.idxmax()]
    reached = top[(top.role == "target") & (top.log_mass_change > 0)]
    passed = int(reached.concept.isin(linearity.concept[linearity.q < LEVEL]).sum())
    raised = "translations" if (linearity.words == SINGLE).all() else "tokens of the target"
    sentence = (
        f"At α = {alpha:g}, held-out {raised} gain a median of "
        f"{pushes.log_odds_shift.median():z.1f} in log-odds; the target's words rise most in "
        f"{len(reached)} of {len(top)} pushes, {passed} of them along a direction that beats sign flips"
    )
    if len(top) < len(pushes):
        sentence += f", and {len(pushes) - len(top)} more have too few held-out words to tell"
    aside = moved[moved.role == "bystander"].groupby(["concept", "source"]).log_mass_change.max()
    target = moved.log_mass_change[moved.role == "target"]
    if len(aside):
        sentence += (
            f". The target's log mass changes by a median of {target.median():+z.1f} and the top "
            f"bystander's by {aside.median():+z.1f}"
        )
    if pd.notna(r := fits.r_bystanders.median()):
        sentence += (
            f", and bystanders follow the geometric prediction with r = {r:z.2f}, a fit that no control tests"
        )
    return Answer(by_share(passed, 2 * len(of_contrasts(linearity))), sentence + ".")


def spared(sparing: pd.DataFrame) -> Answer:
    if sparing.empty:
        return Answer(UNMEASURED, "No push has held-out words of its target and of a bystander.")
    pushes = sparing.pivot(index=["concept", "source"], columns="push")
    target, aside = pushes.target_change, pushes.top_bystander_change
    lead = target - aside
    passed = int(
        ((lead.spared > lead.weakened) & (aside.spared < aside.weakened) & (target.spared > 0)).sum()
    )
    return Answer(
        by_share(passed, len(pushes)),
        f"With the other languages' means taken out of a push, the top bystander's log mass changes by a "
        f"median of {aside.spared.median():+z.1f} instead of {aside.paper.median():+z.1f}, and the "
        f"target's by {target.spared.median():+z.1f} instead of {target.paper.median():+z.1f}. "
        f"That beats merely weakening the paper's push in {passed} of {len(pushes)} pushes.",
    )


SECTION = Section(
    {
        "What does steering move? Does it reach the target?": steered,
        "Can a push spare the bystanders?": spared,
    }
)
