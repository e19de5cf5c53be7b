"""A verdict follows from its numbers."""

import numpy as np
import pandas as pd
import pytest

from isogloss.analyses.generation.section import written_by_final, written_by_residual
from isogloss.analyses.hierarchy.section import simplices
from isogloss.analyses.hierarchy.splits import splits_of
from isogloss.analyses.leakage.section import leaks, spared, steered
from isogloss.analyses.separability.section import separable
from isogloss.analyses.similarity.section import similar


@pytest.mark.parametrize(("q", "verdict"), [(0.01, "Yes"), (0.5, "Partly")])
def test_little_overlap_between_unstable_directions_is_not_separability(q, verdict):
    overlap = pd.DataFrame(
        {"metric": ["causal", "euclidean", "causal_gain", "crossfit"], "kinship": "disjoint"}
    )
    overlap = overlap.assign(value=0.02, low=0.01, shuffled=0.01, q=0.01)
    linearity = pd.DataFrame(
        [{"concept": "de_en", "words": "single", "q": q, "heldout_cosine": 0.5, "flipped_cosine": 0.1}]
    )
    assert separable(overlap, pd.DataFrame({"rank": [500]}), linearity).verdict == verdict


@pytest.mark.parametrize(
    ("q", "verdict"), [(0.001, "Yes"), (0.5, "Not shown"), (None, "No control can tell")]
)
def test_a_reference_with_too_few_languages_counts_for_nothing(q, verdict):
    found = similar(
        pd.DataFrame({"reference": ["cognates", "edit"], "r": 0.8, "q": [None, q], "status": "ok"})
    )
    assert found.verdict == verdict
    assert "cognates (too few languages to test)" in found.sentence


@pytest.mark.parametrize(
    ("forth", "back", "verdict", "count"),
    [
        (["target", "source"], ["target", "source"], "Yes", "2 of 2 pushes"),
        (["target", "source"], ["source", "target"], "Partly", "1 of 2 pushes"),
        (["target", "source"], ["source", "bystander"], "Partly", "1 of 1 pushes"),
        (["target"], ["source"], "Not measured", "No push"),
        ([], [], "Not measured", "No push"),
    ],
)
def test_a_push_is_judged_only_where_its_target_and_a_rival_were_measured(forth, back, verdict, count):
    """Each push's measured languages, by role, from the one that rises most."""
    pushes = pd.DataFrame({"concept": "de_en", "source": ["de", "en"], "alpha": 1})
    ways = {"de": forth, "en": back}
    rows = [(code, role, 2 - place) for code, roles in ways.items() for place, role in enumerate(roles)]
    leakage = pd.DataFrame(rows, columns=["source", "role", "log_mass_change"]).merge(pushes)
    linearity = pd.DataFrame([{"concept": "de_en", "words": "single", "q": 0.01}])
    found = steered(pushes.assign(log_odds_shift=1), linearity, leakage)
    assert found.verdict == verdict
    assert count in found.sentence


def test_a_push_that_changes_no_text_is_no_yes_because_another_does():
    shares = {"none": 0, "prompt": 0.9, "final": 0, "residual": 0.7, "random": 0}
    rows = [
        (m, share, layer)
        for m, share in shares.items()
        for layer in {"residual": [3], "random": [None, 3]}.get(m, [None])
    ]
    table = pd.DataFrame(rows, columns=["method", "success_share", "layer"])
    table = table.assign(
        source="en",
        target="fr",
        alpha=1,
        best=True,
        success_status="ok",
        n_prompts=48,
        target_share=table.success_share,
    )
    table = table.assign(success_low=table.success_share - 0.05, success_high=table.success_share + 0.05)
    assert written_by_final(table).verdict == "Not shown"
    assert written_by_residual(table).verdict == "Yes"
    assert "clearly worse in 1" in written_by_residual(table).sentence
    assert written_by_residual(table.assign(success_share=table.success_share / 2)).verdict == "Partly"


def test_languages_weigh_equally_however_many_tokens_they_have():
    real = pd.DataFrame(
        {"language": ["en", "de", "fr"], "n_heldout": [980, 10, 10], "heldout_accuracy": [1, 0.1, 0.1]}
    )
    vertices = pd.concat([real.assign(tokens="real"), real.assign(tokens="permuted")]).assign(
        estimator="lda", q=0.001
    )
    found = simplices(vertices)
    assert found.verdict == "Partly"
    assert found.sentence.index("40%") < found.sentence.index("98%")


def test_a_tree_has_the_same_splits_wherever_it_was_hung():
    hung = (["a b", "c d e f", "c d", "e f"], ["c d", "a b e f", "a b", "e f"])
    one, other = (splits_of(pd.DataFrame({"clade": clades, "support": 1.0})) for clades in hung)
    assert one == other
    assert [split.group for split in one] == [["a", "b"], ["c", "d"], ["e", "f"]]


@pytest.mark.parametrize(("wins", "verdict"), [(10, "Yes"), (6, "Partly"), (5, "Not shown")])
def test_the_corrected_push_must_beat_a_weaker_one_more_often_than_a_coin(wins, verdict):
    rows = [
        (f"en_x{number}", push, -1 if push == "spared" and number < wins else 1)
        for number in range(10)
        for push in ("paper", "spared", "weakened")
    ]
    sparing = pd.DataFrame(rows, columns=["concept", "push", "mean_bystander_change"])
    sparing = sparing.assign(source="en", target_change=3, top_bystander_change=1)
    assert spared(sparing, sparing.assign(q=0.001)).verdict == verdict


def leak_verdict(changes, highs):
    """Each push has one bystander, and a source of its own."""
    pushes = pd.DataFrame({"source": [f"x{n}" for n in range(len(changes))], "language": "fr"})
    leakage = pushes.assign(concept="de_en", alpha=1, role="bystander", log_mass_change=changes)
    fit = pd.DataFrame({"concept": ["de_en"], "alpha": 1, "r_bystanders": 0.5})
    return leaks(leakage, fit, pushes.assign(low=-1, high=highs, n_directions=39)).verdict


@pytest.mark.parametrize(
    ("pushes", "passed", "verdict"),
    [(56, 4, "Not shown"), (56, 5, "Partly"), (6, 1, "Not shown"), (1, 1, "Yes"), (3000, 100, "Partly")],
)
def test_more_pushes_must_leak_than_luck_gives(pushes, passed, verdict):
    assert leak_verdict(2 * (np.arange(pushes) < passed), 1) == verdict


def test_pushes_that_are_noise_are_seldom_said_to_leak():
    draws = np.random.default_rng(0).normal(size=(100, 40, 56))
    assert np.mean([leak_verdict(each[0], each[1:].max(axis=0)) != "Not shown" for each in draws]) < 0.05
