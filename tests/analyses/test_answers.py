"""A verdict follows from its numbers."""

import numpy as np
import pandas as pd
import pytest

from isogloss.analyses.generation.section import written_by_final, written_by_residual
from isogloss.analyses.hierarchy.section import kindred, simplices
from isogloss.analyses.hierarchy.splits import splits_of
from isogloss.analyses.leakage import per_push
from isogloss.analyses.leakage.section import leaks, spared, steered
from isogloss.analyses.probes.section import probed
from isogloss.analyses.separability.section import gained, separable
from isogloss.analyses.similarity.section import similar
from isogloss.figures.catalogue import Catalogue
from isogloss.report.sections import stability_verdict


def directions(established=(1,), cosine=0.9, concepts=None):
    concepts = concepts or ["de_en", *(f"de_x{number}" for number in range(1, len(established)))]
    return pd.DataFrame({"concept": concepts, "established": established, "heldout_cosine": cosine})


@pytest.mark.parametrize(
    ("established", "cosine", "verdict"),
    [([1, 1], 0.9, "Yes"), ([1, 1], 0.17, "Partly"), ([1, 1, 0], 0.9, "Partly"), ([0, 0], 0.9, "Not shown")],
)
def test_stability_takes_a_large_effect_and_no_verdict_that_rests_on_it_is_firmer(
    established, cosine, verdict
):
    linearity = directions(established, cosine)
    assert stability_verdict(linearity) == verdict
    found = similar(pd.DataFrame({"reference": ["edit"], "r": 0.8, "q": 0.001, "status": "ok"}), linearity)
    assert (found.verdict, "But" in found.sentence) == (verdict, verdict != "Yes")


def test_a_few_real_languages_do_not_vouch_for_a_claim_about_all():
    tests = pd.DataFrame({"reference": ["edit"], "r": 0.8, "q": 0.001, "status": "ok"})
    assert similar(tests, directions([1, 0, 0])).verdict == "Not shown"


@pytest.mark.parametrize(
    ("low", "cosine", "verdict"), [(0.01, 0.9, "Yes"), (0.01, 0.2, "Not shown"), (0.1, 0.9, "No")]
)
def test_directions_are_independent_only_if_they_are_strong_and_overlap_little(low, cosine, verdict):
    overlap = pd.DataFrame(
        {"metric": ["causal", "euclidean", "causal_gain", "crossfit"], "kinship": "disjoint"}
    )
    overlap = overlap.assign(value=low + 0.01, low=low, shuffled=0.01, q=0.01)
    assert separable(overlap, pd.DataFrame({"rank": [500]}), directions(cosine=cosine)).verdict == verdict
    assert gained(overlap, directions()).verdict == "Yes"


@pytest.mark.parametrize(
    ("q", "verdict"), [(0.001, "Yes"), (0.5, "Not shown"), (None, "No control can tell")]
)
def test_a_reference_with_too_few_languages_counts_for_nothing(q, verdict):
    tests = pd.DataFrame({"reference": ["cognates", "edit"], "r": 0.8, "q": [None, q], "status": "ok"})
    found = similar(tests, directions())
    assert found.verdict == verdict
    assert "cognates (too few languages to test)" in found.sentence


@pytest.mark.parametrize(
    ("auc", "q", "verdict"), [(1, 0.01, "Yes"), (1, 0.2, "Not shown"), (0.7, 0.01, "Not shown")]
)
def test_a_probe_must_be_good_and_beat_random_directions(auc, q, verdict):
    probes = pd.DataFrame({"contrast": ["de_en"], "concept": "de_en", "auc": auc, "q": q})
    baselines = dict.fromkeys(("one_pair_auc", "random_auc", "random_auc_high"), 0.8)
    assert probed(probes.assign(**baselines), directions()).verdict == verdict


@pytest.mark.parametrize(
    ("p", "distinct_p", "verdict"),
    [(0.03, 0.03, "Yes"), (0.03, 0.06, "Not shown"), (0.06, 0.03, "Not shown"), (0.03, np.nan, "Not shown")],
)
def test_families_must_hold_with_and_without_the_words_that_languages_share(p, distinct_p, verdict):
    sizes = dict.fromkeys(("within", "between", "gap", "distinct_gap", "distinct_share"), 0.5)
    families = pd.DataFrame([sizes | {"p": p, "distinct_p": distinct_p, "least_p": 0.03}])
    languages = pd.DataFrame({"language": ["de", "en", "x1", "x2"], "family": [*"GGXY"]})
    catalogue = Catalogue.of(languages, None)
    tree = pd.DataFrame(columns=["clade", "support"])
    assert kindred(catalogue, families, tree, directions()).verdict == verdict
    assert kindred(catalogue, families, tree, directions([0, 1, 1])).verdict == "Not shown"  # no siblings


@pytest.mark.parametrize(
    ("forth", "back", "verdict", "count"),
    [
        (["target", "source"], ["target", "source"], "Yes", "2 of 2 steering vectors"),
        (["target", "source"], ["source", "target"], "Partly", "1 of 2 steering vectors"),
        (["target", "source"], ["placebo", "target", "source"], "Partly", "1 of 2 steering vectors"),
        (["target", "source"], ["source", "bystander"], "Partly", "1 of 1 steering vectors"),
        (["target", "placebo"], ["source"], "Not measured", "No steering vector"),
        ([], [], "Not measured", "No steering vector"),
    ],
)
def test_a_push_is_judged_only_where_its_target_and_a_rival_were_measured(forth, back, verdict, count):
    """Each push's measured languages, by role, from the one that rises most."""
    pushes = pd.DataFrame({"concept": "de_en", "source": ["de", "en"], "alpha": 1})
    ways = {"de": forth, "en": back}
    rows = [(code, role, 2 - place) for code, roles in ways.items() for place, role in enumerate(roles)]
    leakage = pd.DataFrame(rows, columns=["source", "role", "shift"]).merge(pushes).assign(log_mass_change=1)
    found = steered(pushes.assign(log_odds_shift=1), directions(), leakage)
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
    table = table.assign(source="en", target="fr", alpha=1, best=True, success_status="ok", n_prompts=48)
    table = table.assign(
        prompting="question",
        ceiling_share=1,
        floor_share=0.02,
        q=np.where(table.success_share, 0.001, 1),
        q_prompt=0.01,
    )
    table = table.assign(target_share=table.success_share, success_without_echo_share=table.success_share)
    assert written_by_final(table).verdict == "Not shown"
    assert written_by_residual(table).verdict == "Yes"
    assert "worse in 1" in written_by_residual(table).sentence
    assert written_by_residual(table.assign(success_without_echo_share=0.4)).verdict == "Partly"


def test_languages_weigh_equally_however_many_tokens_they_have():
    real = pd.DataFrame(
        {"language": ["en", "de", "fr"], "n_heldout": [980, 10, 10], "heldout_accuracy": [1, 0.1, 0.1]}
    )
    vertices = pd.concat([real.assign(tokens="real"), real.assign(tokens="permuted")]).assign(
        estimator="lda", q=0.001
    )
    found = simplices(vertices, real.assign(beyond_spelling=1), directions())
    assert found.verdict == "Partly"
    assert found.sentence.index("40%") < found.sentence.index("98%")
    assert simplices(vertices, real.assign(beyond_spelling=0), directions()).verdict == "Not shown"


def test_a_tree_has_the_same_splits_wherever_it_was_hung():
    hung = (["a b", "c d e f", "c d", "e f"], ["c d", "a b e f", "a b", "e f"])
    one, other = (splits_of(pd.DataFrame({"clade": clades, "support": 1.0})) for clades in hung)
    assert one == other
    assert [split.group for split in one] == [["a", "b"], ["c", "d"], ["e", "f"]]


def leaks_of(shifts, spreads, placebo=0.0):
    """The table `leaks`. `shifts` and `spreads` are (pushes, bystanders), with a source for each push."""
    pushes, random = [], []
    for number, (own, sds) in enumerate(zip(shifts, spreads, strict=True)):
        push = {"concept": "de_en", "source": f"x{number}", "target": "en", "alpha": 1}
        rows = [
            push | {"language": f"b{n}", "role": "bystander", "shift": shift} for n, shift in enumerate(own)
        ]
        random += [row | {"shift_sd": sd, "n_directions": 39} for row, sd in zip(rows, sds, strict=True)]
        others = {"target": 4, "placebo": placebo}
        pushes.append(
            rows + [push | {"language": role, "role": role, "shift": s} for role, s in others.items()]
        )
    return pd.DataFrame(per_push.leaks(pushes, random))


SPELLING = pd.DataFrame({"language": ["b0", "b1"], "beyond_spelling": [1, 0]})


def leak_verdict(table):
    fits = pd.DataFrame({"concept": ["de_en"], "alpha": 1, "forecast_r": 0.5})
    return leaks(table, fits, directions(), SPELLING).verdict


def test_a_leak_to_gibberish_does_not_count():
    assert leak_verdict(leaks_of([[0, 3]], [[0.1, 0.1]])) == "Not shown"
    assert leak_verdict(leaks_of([[2, 3]], [[0.1, 0.1]])) == "Yes"


@pytest.mark.parametrize(
    ("pushes", "passed", "verdict"),
    [(56, 4, "Not shown"), (56, 5, "Partly"), (6, 1, "Not shown"), (1, 1, "Yes"), (3000, 100, "Partly")],
)
def test_more_pushes_must_leak_than_luck_gives(pushes, passed, verdict):
    assert leak_verdict(leaks_of(3 * (np.arange(pushes) < passed)[:, None], np.ones((pushes, 1)))) == verdict


def test_one_random_push_in_forty_leaks_however_many_bystanders_it_has():
    draws = np.random.default_rng(0).normal(size=(40, 4000, 6)) * [1, 1, 1, 2, 5, 20]
    assert leaks_of(draws[0], np.sqrt((draws[1:] ** 2).mean(axis=0))).leaks.mean() == pytest.approx(
        1 / 40, abs=0.008
    )


def test_what_placebos_share_is_no_leak_and_a_noisy_bystander_hides_none():
    assert list(leaks_of([[1.0, 0.9]], [[0.1, 0.1]], placebo=0.9).leaks) == [0]
    assert list(leaks_of([[0.5, 0.9]], [[0.1, 1.0]]).leaks_to) == ["b0"]


@pytest.mark.parametrize(
    ("wins", "source_only", "verdict"),
    [(10, 1, "Yes"), (6, 1, "Partly"), (5, 1, "Not shown"), (10, 0.1, "Not shown")],
)
def test_the_corrected_push_must_halve_the_leak_of_a_push_that_knows_no_bystander(wins, source_only, verdict):
    rows = [
        (f"x{number}", push, shift)
        for number in range(10)
        for push, shift in (
            ("paper", 1),
            ("source_only", source_only),
            ("spared", 0.1 if number < wins else 0.9),
        )
    ]
    sparing = pd.DataFrame(rows, columns=["source", "push", "top_bystander_shift"])
    sparing = sparing.assign(concept="de_en", target_shift=3.0, source_shift=-1.0)
    leaking = leaks_of(np.ones((10, 1)), np.full((10, 1), 0.1))
    assert spared(sparing, leaking, directions(), SPELLING).verdict == verdict
    assert (
        "not put to the test" in spared(sparing, leaking.assign(leaks_to=""), directions(), SPELLING).sentence
    )
