"""The paper's questions, each answered for one model from its tables. A function takes them by name."""

import inspect
import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import pandas as pd

from isogloss.concepts import is_contrast
from isogloss.figures.style import stated
from isogloss.geometry.resampling import LEVEL

YES, PARTLY, NO, UNTESTABLE, UNMEASURED = "Yes", "Partly", "Not shown", "No control can tell", "Not measured"
_NEARLY_ALL = 0.9


class Answer(NamedTuple):
    verdict: str
    sentence: str


def _by_share(passed: int, tested: int) -> str:
    return YES if passed >= _NEARLY_ALL * tested else PARTLY if passed else NO


def _contrasts(table: pd.DataFrame) -> pd.DataFrame:
    return table[table.concept.map(is_contrast).astype(bool)]


def stable(linearity: pd.DataFrame) -> Answer:
    contrasts = _contrasts(linearity)
    tested = contrasts.dropna(subset="q")
    if tested.empty:
        return Answer(UNMEASURED, "No contrast has enough pairs, and five held out.")
    passed, untested = int((tested.q < LEVEL).sum()), len(contrasts) - len(tested)
    return Answer(
        _by_share(passed, len(contrasts)),
        "Training and held-out directions agree with a median cosine of "
        f"{tested.heldout_cosine.median():z.2f}, "
        f"where sign flips reach {tested.flipped_cosine.median():z.2f}; {passed} of {len(tested)} contrasts "
        f"pass at q < {LEVEL}" + (f", and {untested} more have too few pairs to test." if untested else "."),
    )


def separable(overlap: pd.DataFrame, whitening: pd.DataFrame, linearity: pd.DataFrame) -> Answer:
    rows = overlap[overlap.kinship == "disjoint"].set_index("metric")
    if "crossfit" not in rows.index:
        return Answer(UNMEASURED, "It takes two contrasts with enough pairs and no language in common.")
    gain, left = rows.loc["causal_gain"], rows.loc["crossfit"]
    unrelated = math.sqrt(2 / (math.pi * whitening["rank"][0]))  # the mean |cos| of random directions
    better, overlapping = gain.q < LEVEL and gain.value > 0, left.q < LEVEL and left.low > unrelated
    noisy = better and not overlapping and stable(linearity).verdict != YES
    return Answer(
        NO if not better else PARTLY if overlapping or noisy else YES,
        f"Contrasts with no language in common have a mean |cos| of {rows.value['causal']:z.3f} "
        "under the causal "
        f"product and {rows.value['euclidean']:z.3f} under the Euclidean, a gain of {gain.value:z.3f} where "
        f"shuffled rows give {gain.shuffled:z.3f} ({stated('q', gain.q)}); "
        + ("overlap remains, since" if overlapping else "no overlap is shown to remain, since")
        + f" the cross-fitted |cos| is {left.value:z.3f} against {left.shuffled:z.3f} shuffled "
        f"({stated('q', left.q)}) and {unrelated:z.3f} for unrelated directions."
        + (" Not all directions are shown to be stable, and noise overlaps little." if noisy else ""),
    )


def similar(similarity: pd.DataFrame) -> Answer:
    measured, tested = similarity.dropna(subset="r"), similarity.dropna(subset="q")
    if measured.empty:
        return Answer(UNMEASURED, "It takes four languages with a similarity and enough pairs.")
    found = " and ".join(
        f"{row.r:z.2f} with {row.reference} "
        f"({'too few languages to test' if pd.isna(row.q) else stated('q', row.q)})"
        for row in measured.itertuples()
    )
    verdict = UNTESTABLE if tested.empty else _by_share(int((tested.q < LEVEL).sum()), len(tested))
    return Answer(verdict, f"Against permuted languages, cross-fitted overlap has r = {found}.")


def simplices(vertices: pd.DataFrame, families: pd.DataFrame) -> Answer:
    scored = vertices[vertices.estimator == "lda"].dropna(subset="heldout_accuracy")
    real, test = scored[scored.tokens == "real"], families.iloc[0]
    if real.empty:
        return Answer(UNMEASURED, "Fewer than two languages have enough tokens of their own.")
    shares = (scored.heldout_accuracy * scored.n_heldout).groupby(scored.tokens).sum() / real.n_heldout.sum()
    passed = int((real.q < LEVEL).sum())
    sentence = (
        f"{shares['real']:.0%} of held-out tokens are nearest their own vertex, against "
        f"{shares['permuted']:.0%} "
        f"with permuted labels, and {passed} of {len(real)} languages pass at q < {LEVEL}; "
    )
    if pd.isna(test.p) or test.least_p >= LEVEL:
        sentence += "with so few languages, no control can tell whether the families are real."
    else:
        sentence += (
            f"cosines within families exceed those between by {test.gap:z.2f} ({stated('p', test.p)})."
        )
    distinct = _by_share(passed, vertices.language.nunique())
    return Answer(PARTLY if distinct == YES and not test.p < LEVEL else distinct, sentence)


def orthogonal(hierarchy: pd.DataFrame) -> Answer:
    cosines = hierarchy[hierarchy.estimator == "lda"].groupby("tokens").edge_family_cosine.mean().dropna()
    if cosines.empty:
        return Answer(UNMEASURED, "No family has two languages with enough tokens.")
    return Answer(
        UNTESTABLE,
        f"Edges have a mean |cos| of {cosines['real']:z.2f} with their family's vector, but permuted "
        "labels give "
        f"{cosines['permuted']:z.2f} and random tokens {cosines['random']:z.2f}: noise is orthogonal too.",
    )


def steered(
    steering: pd.DataFrame, linearity: pd.DataFrame, leakage: pd.DataFrame, leakage_fit: pd.DataFrame
) -> Answer:
    alpha = steering.alpha.max()
    pushes, moved, fits = (
        _contrasts(table[table.alpha == alpha]) for table in (steering, leakage, leakage_fit)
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
    sentence = (
        f"At α = {alpha:g}, held-out translations gain a median of "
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
    return Answer(_by_share(passed, 2 * len(_contrasts(linearity))), sentence + ".")


def generated(generation: pd.DataFrame) -> Answer:
    best = generation[generation.best.eq(True)].set_index(["method", "source", "target"]).sort_index()
    names = {"final": "the paper's push", "residual": "the difference of means"}
    methods = [method for method in names if method in best.index]
    if not methods and len(generation):
        return Answer(UNMEASURED, "No push was scored: the `generation` table's `status` says why.")
    if not methods:
        return Answer(
            UNMEASURED, "No text was scored: that takes a causal model, and a contrast to generate for."
        )
    plain = best.loc["none"]
    found = " and ".join(
        f"{best.loc[method].target_share.mean():.0%} with {names[method]}" for method in methods
    )
    passed = int((best.loc[methods].low.groupby(["source", "target"]).max() - plain.high > 0).sum())
    return Answer(
        _by_share(passed, len(plain)),
        f"At each method's best setting, held-out prompts go on in the target language for {found}, against "
        f"{plain.target_share.mean():.0%} with no push; a method's interval lies above that of no push for "
        f"{passed} of {len(plain)} pushes.",
    )


QUESTIONS: dict[str, Callable[..., Answer]] = {
    "Are the directions stable?": stable,
    "Are they separable?": separable,
    "Do families form simplices?": simplices,
    "Is a simplex orthogonal to its family?": orthogonal,
    "What does steering move? Does it reach the target?": steered,
    "Does overlap follow linguistic similarity?": similar,
    "Does steering change generated text?": generated,
}


def answer(question: str, tables: Mapping[str, pd.DataFrame]) -> Answer:
    needed = inspect.signature(QUESTIONS[question]).parameters
    if not tables.keys() >= needed.keys():
        return Answer("Failed", "A job that this needs did not finish.")
    return QUESTIONS[question](**{name: tables[name] for name in needed})
