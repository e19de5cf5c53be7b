"""The report on what a push moves."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from isogloss.analyses.leakage.roles import LUCK, PLACEBO, TARGET
from isogloss.figures.catalogue import Catalogue
from isogloss.geometry.resampling import LEVEL
from isogloss.report.sections import (
    NO,
    STEERING,
    UNMEASURED,
    Answer,
    Bar,
    Highlight,
    Section,
    Summary,
    Widget,
    by_majority,
    by_share,
    of_contrasts,
)

_PUSH = ["concept", "source"]


def _established(pushes: pd.DataFrame, linearity: pd.DataFrame) -> pd.Series:
    return pushes.concept.isin(linearity.concept[linearity.established == 1])


def steered(steering: pd.DataFrame, linearity: pd.DataFrame, leakage: pd.DataFrame) -> Answer:
    alpha = steering.alpha.max()
    pushes, moved = (of_contrasts(table[table.alpha == alpha]) for table in (steering, leakage))
    if pushes.empty or not alpha:
        return Answer(UNMEASURED, "No language pair was steered.")
    # A language with too few unseen words has no row, and a target must have a rival to beat.
    moved = moved.groupby(_PUSH).filter(
        lambda push: (push.role != PLACEBO).sum() > 1 and (push.role == TARGET).any()
    )
    if moved.empty:
        return Answer(
            UNMEASURED, "No steering vector has held-out words of its target and of another language."
        )
    top, target = moved.loc[moved.groupby(_PUSH)["shift"].idxmax()], moved[moved.role == TARGET]
    reached = top[(top.role == TARGET) & (top["shift"] > 0) & (top.log_mass_change > 0)]
    passed = int(_established(reached, linearity).sum())
    chance = 1 / moved.groupby(_PUSH).size()
    sentence = (
        f"At α = {alpha:g}, the target's words become likelier, and shift more than any other language's or "
        f"placebo's, under {len(reached)} of {len(top)} steering vectors (chance would give about "
        f"{chance.sum():.0f}). {passed} of those are along an established direction"
    )
    if len(top) < len(pushes):
        sentence += f"; {len(pushes) - len(top)} more have too few held-out words to test"
    sentence += (
        f". The target's median shift is {target['shift'].median():+z.1f}, and its log mass changes by "
        f"{target.log_mass_change.median():+z.1f}. This is about the next word alone."
    )
    size = f"{passed} of {2 * len(of_contrasts(linearity))} vectors, logits {target['shift'].median():+z.1f}"
    return Answer(by_share(passed, 2 * len(of_contrasts(linearity))), sentence, size)


def _beyond_chance(pushes: int, chance: float) -> int:
    """Return the fewest leaking vectors that luck alone reaches less than one time in twenty."""
    chances = np.ones(1)  # a binomial by hand, as the report's conda env has no SciPy
    for _ in range(pushes):
        chances = np.convolve(chances, [1 - chance, chance])
    return 1 + int(np.searchsorted(chances.cumsum(), 1 - LEVEL, side="right"))


def _leaking(
    leaks: pd.DataFrame, linearity: pd.DataFrame, spelling: pd.DataFrame
) -> tuple[pd.DataFrame, int]:
    """Return the steering vectors that count as leaking, and how many of them a verdict needs.

    Gibberish in the target's script rises too, so a leak must be to a language that is more than spelling.
    """
    known = set(spelling.language[spelling.beyond_spelling == 1])
    to_a_language = [not known.isdisjoint(str(codes).split()) for codes in leaks.leaks_to]
    return leaks[_established(leaks, linearity) & np.array(to_a_language)], _beyond_chance(len(leaks), LUCK)


def leaks(
    leaks: pd.DataFrame, leakage_fit: pd.DataFrame, linearity: pd.DataFrame, spelling: pd.DataFrame
) -> Answer:
    if leaks.empty:
        return Answer(
            UNMEASURED, "It needs a steering vector, and a third language with held-out words of its own."
        )
    leaking, needed = _leaking(leaks, linearity, spelling)
    sentence = (
        f"The bystander that shifts most does so by a median of {leaks.top_bystander_shift.median():+z.1f}. "
        f"Random vectors of the same length reach {leaks.random_shift.median():+z.1f}"
    )
    if leaks.placebo_shift.notna().any():
        sentence += f", and tokens of no language in the study {leaks.placebo_shift.median():+z.1f}"
    sentence += (
        f". Some bystander shifts more than the two together under {leaks.leaks.sum()} of {len(leaks)} "
        f"steering vectors. {len(leaking)} of those count as leaks, since their direction is established and "
        "the bystander is distinguished from gibberish. About one vector in forty leaks by luck, so the "
        f"verdict needs at least {needed}."
    )
    if len(leaking) >= needed and len(own := leaking[leaking.target_shift > 0]):
        share = (own.top_bystander_shift / own.target_shift).median()
        sentence += f" In the leaks, the top bystander's shift is a median of {share:.0%} of the target's."
    fits = of_contrasts(leakage_fit[leakage_fit.alpha == leakage_fit.alpha.max()])
    if pd.notna(r := fits.forecast_r.median()):
        sentence += f" The bystanders' training words predict their held-out words' shifts with r = {r:z.2f}."
    verdict = by_share(len(leaking), len(leaks)) if len(leaking) >= needed else NO
    return Answer(verdict, sentence, f"{len(leaking)} of {len(leaks)} vectors")


def spared(
    sparing: pd.DataFrame, leaks: pd.DataFrame, linearity: pd.DataFrame, spelling: pd.DataFrame
) -> Answer:
    if sparing.empty or leaks.empty:
        return Answer(UNMEASURED, "No steering vector has held-out words of its target and of a bystander.")
    leaking, needed = _leaking(leaks, linearity, spelling)
    own = sparing.merge(leaking[_PUSH], on=_PUSH)
    if len(leaking) < needed or own.empty:
        return Answer(
            NO,
            "The paper's steering vector is not shown to leak, so the correction is not put to the test.",
            caveat="no leak to correct",
        )
    pushes = own.pivot(index=_PUSH, columns="push")
    target, aside = pushes.target_shift, pushes.top_bystander_shift
    share = aside / target.where(target > 0)
    controls = share[["paper", "source_only"]].min(axis=1)
    passed = int(((controls > 0) & (share.spared <= controls / 2)).sum())
    sentence = (
        f"Over the {len(pushes)} steering vectors that leak, the top bystander's median shift is "
        f"{aside.paper.median():+z.1f} under the paper's vector, {aside.source_only.median():+z.1f} under "
        f"one that is corrected for the source alone, and {aside.spared.median():+z.1f} under the corrected "
        "one. For the same shift of the target, the corrected vector leaks at most half as much as both in "
        f"{passed}. The target's shift is {target.spared.median():+z.1f} instead of "
        f"{target.paper.median():+z.1f}."
    )
    if (lead := (target - pushes.source_shift).astype(float).median()).notna().all():
        sentence += (
            f" The corrected vector no longer lowers the source, so the target's lead over it is "
            f"{lead.spared:z.1f} instead of {lead.paper:z.1f}."
        )
    verdict = by_majority(passed, len(leaking))
    size = f"{passed} of {len(leaking)} leaking vectors"
    return Answer(verdict, sentence, size, "it no longer lowers the source language")


def _leak_summary(
    catalogue: Catalogue, leaks: pd.DataFrame, linearity: pd.DataFrame, spelling: pd.DataFrame
) -> Iterator[Summary]:
    if leaks.empty:
        return
    leaking, needed = _leaking(leaks, linearity, spelling)
    count = f"{len(leaking)} of {len(leaks)} steering vectors also raise a third language"
    if len(leaking) >= needed:
        most = leaking.loc[leaking.top_bystander_shift.idxmax()]
        source, target, bystander = map(catalogue.name, most[["source", "target", "top_bystander"]])
        sentence = (
            f"{count}. In the largest leak, steering from {source} to {target} raises the logits of "
            f"{bystander} words by {most.top_bystander_shift:z.1f}, and the target's by "
            f"{most.target_shift:z.1f}."
        )
        shown, which = leaking, "those that leak"
    else:
        none = f"None of {len(leaks)} steering vectors is shown to raise a third language."
        sentence = f"{count}, which luck could explain." if len(leaking) else none
        shown, which = leaks, "all vectors"
    yield Summary(
        sentence,
        f"Rise in logits, median over {which}",
        [
            Bar("Target language", shown.target_shift.median()),
            Bar("The third language that rises most", shown.top_bystander_shift.median()),
            Bar("The same under random vectors", shown.random_shift.median(), is_control=True),
        ],
        ".1f",
    )


def _correction_summary(
    sparing: pd.DataFrame, leaks: pd.DataFrame, linearity: pd.DataFrame, spelling: pd.DataFrame
) -> Iterator[Summary]:
    if sparing.empty or leaks.empty:
        return
    leaking, needed = _leaking(leaks, linearity, spelling)
    shifts = sparing.merge(leaking[_PUSH], on=_PUSH).groupby("push").top_bystander_shift.median()
    if len(leaking) >= needed and len(shifts):
        yield Summary(
            f"Where steering leaks, the correction takes the third language's rise from {shifts.paper:z.1f} "
            f"to {shifts.spared:z.1f} logits.",
            "Rise in the top third language's logits",
            [
                Bar("Corrected vector", shifts.spared),
                Bar("The paper's vector", shifts.paper, is_control=True),
            ],
            ".1f",
        )


_METHOD = """
Steering from English toward Spanish should make Spanish words likelier as the next word. It may raise
Portuguese words too. A language that is neither the source nor the target is a bystander, and its rise is
leakage. Each language pair gives two steering vectors, one for each way.

Probability is a poor measure of leakage. Steering lowers English, which held most of the probability, and so
every other token becomes likelier, even in a script that has nothing to do with Spanish. The measure is
therefore the shift: how far steering raises the logits of a language's held-out words, beyond the average
token's. A shift of +1 makes their odds against the average token 2.7 times as high. The placebos are tokens
of no language in the study. A steering vector leaks if a bystander's shift exceeds the placebos' by more than
random vectors of the same length shift that bystander.

The corrected steering vector is the paper's, turned so that it is at right angles to the mean token of the
source and of each bystander. It has two baselines: the paper's vector, and one that is corrected for the
source alone. Any weaker vector leaks less, so the three are compared at the same shift of the target. The
corrected vector must halve the leakage of both baselines for over half of the vectors that leak.

All this is about the probabilities of one next word. Whether the model then writes in the target language is
another question, which only generated text can answer.
"""
_LEAKS = "Does steering toward one language raise other languages too?"
_CORRECTED = "Can a corrected steering vector leave those other languages unchanged?"

SECTION = Section(
    {
        "Does the paper's steering vector make the target language likelier as the next word?": steered,
        _LEAKS: leaks,
        _CORRECTED: spared,
    },
    widgets=[Widget("push", "One steering vector in detail", tables=["leakage"])],
    method=_METHOD,
    highlights=[Highlight(22, _LEAKS, _leak_summary), Highlight(33, _CORRECTED, _correction_summary)],
    topic=STEERING,
)
