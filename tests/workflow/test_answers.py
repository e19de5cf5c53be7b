"""A verdict follows from its numbers."""

import pandas as pd
import pytest

from isogloss.analyses.leakage.section import steered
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
    found = steered(pushes.assign(log_odds_shift=1), linearity, leakage, pushes.assign(r_bystanders=0.5))
    assert found.verdict == verdict
    assert count in found.sentence
