"""The report on what a push moves."""

import numpy as np
import pandas as pd

from isogloss.geometry.resampling import LEVEL
from isogloss.report.sections import NO, UNMEASURED, Answer, Section, Widget, by_share, of_contrasts


def steered(steering: pd.DataFrame, linearity: pd.DataFrame, leakage: pd.DataFrame) -> Answer:
    alpha = steering.alpha.max()
    pushes, moved = (of_contrasts(table[table.alpha == alpha]) for table in (steering, leakage))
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
    sentence = (
        f"At α = {alpha:g}, the target's words rise more than any other language's in {len(reached)} of "
        f"{len(top)} pushes, {passed} of them along a direction that is shown to be stable"
    )
    sentence += f" (chance would give about {(1 / moved.groupby(['concept', 'source']).size()).sum():.0f})"
    if len(top) < len(pushes):
        sentence += f"; {len(pushes) - len(top)} more have too few held-out words to tell"
    target = moved.log_mass_change[moved.role == "target"]
    sentence += (
        f". Their log mass changes by a median of {target.median():+z.1f}. This is about the next word alone."
    )
    return Answer(by_share(passed, 2 * len(of_contrasts(linearity))), sentence)


def _beyond_chance(pushes: int, chance: float) -> int:
    """The fewest passing pushes that luck alone reaches less than one time in twenty."""
    chances = np.ones(1)  # a binomial by hand, as the report's job does not load SciPy
    for _ in range(pushes):
        chances = np.convolve(chances, [1 - chance, chance])
    return 1 + int(np.searchsorted(chances.cumsum(), 1 - LEVEL, side="right"))


def leaks(leakage: pd.DataFrame, leakage_fit: pd.DataFrame, leakage_random: pd.DataFrame) -> Answer:
    aside = of_contrasts(leakage[leakage.role == "bystander"])
    if aside.empty or leakage_random.empty:
        return Answer(UNMEASURED, "It takes a push, and a third language with held-out words of its own.")
    aside = aside[aside.alpha == aside.alpha.max()].merge(leakage_random, on=["source", "language"])
    top = aside.loc[aside.groupby(["concept", "source"]).log_mass_change.idxmax()]
    # A random push would pass for some bystander more often, so it must pass the highest of all of theirs.
    bar = aside.groupby(["concept", "source"]).high.max().to_numpy()
    passed = int((top.log_mass_change.to_numpy() > bar).sum())
    needed = _beyond_chance(len(top), 1 / (1 + int(leakage_random.n_directions.min())))
    sentence = (
        f"The bystander that rises most changes by a median of {top.log_mass_change.median():+z.1f} in log "
        f"mass, where random pushes of the same length give {top.low.median():+z.1f} to "
        f"{top.high.median():+z.1f}. It rises more than any bystander does under a random push in {passed} "
        f"of {len(top)} pushes. Chance gives that in about one push in forty, so it takes {needed} to count."
    )
    fits = of_contrasts(leakage_fit[leakage_fit.alpha == leakage_fit.alpha.max()])
    if pd.notna(r := fits.r_bystanders.median()):
        sentence += (
            f" How far each bystander's mean token lies along the push predicts its rise, with r = {r:z.2f}; "
            "no control tests that."
        )
    return Answer(by_share(passed, len(top)) if passed >= needed else NO, sentence)


def spared(sparing: pd.DataFrame, linearity: pd.DataFrame) -> Answer:
    if sparing.empty:
        return Answer(UNMEASURED, "No push has held-out words of its target and of a bystander.")
    pushes = sparing.pivot(index=["concept", "source"], columns="push")
    target, aside = pushes.target_change, pushes.top_bystander_change
    # Not by the top bystander: it was chosen under the paper's push, so any other push would lower it.
    mean = pushes.mean_bystander_change
    is_stable = pushes.index.isin(linearity.concept[linearity.q < LEVEL], level="concept")
    lead = target - mean
    passed = int(
        (
            is_stable & (lead.spared > lead.weakened) & (mean.spared < mean.weakened) & (target.spared > 0)
        ).sum()
    )
    return Answer(
        by_share(passed, len(pushes)) if 2 * passed > len(pushes) else NO,  # a coin would win half
        f"Under the corrected push, the top bystander's log mass changes by a "
        f"median of {aside.spared.median():+z.1f} instead of {aside.paper.median():+z.1f}, and the "
        f"target's by {target.spared.median():+z.1f} instead of {target.paper.median():+z.1f}. "
        f"For the average bystander, that beats merely weakening the paper's push in {passed} of "
        f"{len(pushes)} pushes.",
    )


_METHOD = """
A push from English toward Spanish should make Spanish words likelier as the next word. It may raise
Portuguese words too. A language that is neither the source nor the target is a bystander, and its rise is
leakage. The measure is the change in log mass: the log of the total probability of a language's held-out
words. A change of +1 makes them 2.7 times as likely. The baseline is random pushes of the same length.

The corrected push is the paper's, turned so that it stands at right angles to the mean token of the source
and of each bystander. Any weaker push leaks less, so its control is the paper's push, weakened until it
parts target from source only as far as the corrected one does. It must beat that in over half of the
pushes.

All this is about the probabilities of one next word. Whether the model then writes in the target language
is another question, which the section on generated text answers.
"""

SECTION = Section(
    {
        "Does the paper's push make the target language's words likelier as the next word?": steered,
        "Does it raise other languages' words too?": leaks,
        "Can a corrected push spare those other languages?": spared,
    },
    widgets=[Widget("push", "One push in detail", tables=["leakage"])],
    method=_METHOD,
)
