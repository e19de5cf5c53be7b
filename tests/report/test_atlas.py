"""An atlas of two models, from made-up tables that have the pattern of the real findings."""

from itertools import product

import pandas as pd
import pytest

from support.browser import as_a_phone, choose, find, follow, search, tap, texts, tips, top, visit
from support.pages import write_report

pytestmark = pytest.mark.xdist_group("browser")
LANGUAGES = pd.DataFrame(
    [
        ("bn", "Bangla", "Indo-Aryan", "Beng"),
        ("de", "German", "Germanic", "Latn"),
        ("es", "Spanish", "Romance", "Latn"),
        ("es-MX", "Spanish (Mexico)", "Romance", "Latn"),
        ("fa", "Persian", "Iranian", "Arab"),
        ("fil", "Filipino", "Austronesian", "Latn"),
        ("sr", "Serbian", "Slavic", "Cyrl"),
        ("zh", "Chinese", "Sinitic", "Hans"),
    ],
    columns=["language", "name", "family", "script"],
)
CODES = list(LANGUAGES.language)


def cosine(a, b, scale):
    return round(scale * (0.9 - 0.1 * abs(CODES.index(a) - CODES.index(b))), 3)


def atlas_tables(scale, known):
    """Bangla passes on 22 tokens, half of them unknown, and German by a hair."""
    languages = LANGUAGES.assign(
        status="ok", q=0.001, own_nearest=1, known_apart=known, beyond_spelling=known
    )
    languages = languages.assign(
        split_cosine=0.9, split_cosine_shuffled=0.01, distance=1, enciphered_distance=0.2
    )
    languages = languages.assign(n_sentences=99, n_counted=99, tokens_per_sentence=30, token_cost=1.2)
    languages["n_tokens"], languages["unknown_share"] = [22, *[900] * 7], [0.48, *[0] * 7]
    languages["nearest_cosine"] = [0.8, 0.89999, *[0.8] * 6]
    scales = {"crossfit": scale, "shuffled": 0.01, "token_counts": 0.5}
    factors = [
        ("family", 0.07, -0.01, 0.38),
        ("script", -0.39, -0.5, 0.61),
        ("shared_tokens", 1.07, 0.9, 0.75),
    ]
    factors = pd.DataFrame(factors, columns=["factor", "coefficient", "low", "r_alone"]).assign(
        estimator="crossfit"
    )
    factors = pd.concat([factors, factors.assign(estimator="shuffled", coefficient=0.02, r_alone=0.03)])
    return {
        "languages": LANGUAGES.assign(n_words=None, contexts="ntrex", homograph_share=None),
        "concepts": pd.DataFrame(columns=["concept", "kind", "label"]),
        "whitening": pd.DataFrame({"n_dropped": [0]}),
        "atlas_languages": languages,
        "atlas_similarity": pd.DataFrame(
            [(a, b, name, cosine(a, b, scales[name])) for a, b, name in product(CODES, CODES, scales)],
            columns=["language_a", "language_b", "estimator", "cosine"],
        ),
        "atlas_tree": pd.DataFrame({"tree": "crossfit", "clade": ["es es-MX", "bn fa"], "in_both": 1}),
        "atlas_map": LANGUAGES.assign(in_glottolog=1),
        "atlas_tree_fit": pd.DataFrame(
            {"estimator": list(scales), "quartet_distance": [0.41, 0.62, 0.4]}
        ).assign(subset="all", status="ok", n_languages=8, p=0.01, gain_low=-0.1, gain_high=0.1),
        "atlas_factors": factors.assign(status="ok", n_languages=8, q=0.01, high=factors.coefficient + 0.1),
        "atlas_twins": pd.DataFrame(
            {"language": ["es", "es-MX"], "differs_in": "region", "estimator": "crossfit", "rank": 1}
        ),
    }


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    models = {"wide": atlas_tables(1, 1), "narrow": atlas_tables(0.5, [1, 1, 0, 0, 0, 0, 0, 0])}
    tables = {f"table/{model}/{name}": table for model, own in models.items() for name, table in own.items()}
    return write_report(tmp_path_factory.mktemp("atlas"), tables, ["atlas"])


@pytest.fixture
def atlas(browser, report):
    yield visit(browser, report)
    assert browser.get_log("browser") == []


def test_it_opens_with_its_own_findings_for_each_model(atlas):
    assert "steer" not in texts(atlas, "#answers")[0]
    assert texts(atlas, "article .verdict") == ["Yes", "Partly", *["Not shown"] * 4]
    languages, tree, family = texts(atlas, "article")
    assert "distinguishes 8 of 8" in languages
    assert "distinguishes 2 of 8" in languages
    assert "but is not shown to beat the tree from token counts" in tree
    assert "by their shared tokens (r = 0.75)" in family
    assert "family is not shown to bring languages any closer" in family
    assert "−0.39" not in family


def test_the_coefficients_come_with_their_controls_and_their_meaning(atlas):
    answer = texts(atlas, "#atlas .answer")[4]
    assert "r is 0.38 (shuffled rows: 0.03) and the coefficient is 0.07 (-0.01 to 0.17" in answer
    assert "Family's interval includes 0" in answer
    assert "Script's negative coefficient does not mean" in answer
    assert {"twins", "coefficient", "shared tokens"} <= {
        each.lower() for each in texts(atlas, "#atlas a.term")
    }


def test_the_finder_is_reached_from_the_top_and_knows_other_names_codes_and_ancestors(atlas):
    follow(atlas, ".intro", "Find a language")
    assert 0 <= top(atlas, "#finder-view") < 200
    found = {
        "Bengali": "bn",
        "farsi": "fa",
        "Mandarin": "zh",
        "Tagalog": "fil",
        "Deutsch": "de",
        "CYRILLIC": "sr",
    }
    found |= {
        "deu": "de",
        "ger": "de",
        "cmn": "zh",
        "tl": "fil",
        "srp_Cyrl": "sr",
        "es_mx": "es-MX",
        "es": "es",
    }
    for asked, code in found.items():
        search(atlas, "find-language", asked)
        assert f" ({code}): " in "".join(texts(atlas, "#finder-view h5")), asked
    for asked, count in (("Indo-European", 6), ("romance", 2), ("Sino-Tibetan", 1), ("zzz", "None")):
        search(atlas, "find-language", asked)
        assert texts(atlas, "#finder-view [role=status]") == [f"{count} of 8 languages"]


def test_a_neighbour_leads_to_exactly_that_language_which_stays_for_the_other_model(atlas):
    search(atlas, "find-language", "Mexico")
    follow(atlas, "#finder-view table", "Spanish")
    assert texts(atlas, "#finder-view h5") == ["Spanish (es): Romance, Latin script"]
    assert texts(atlas, "#finder-view .links a") == []
    assert texts(atlas, "#finder-view tbody tr")[0] == "German Germanic Latin 0.80 0.01 0.40"
    choose(atlas, "#model", "narrow")
    assert texts(atlas, "#finder-view h5") == ["Spanish (es): Romance, Latin script"]
    assert texts(atlas, "#finder-view tbody tr")[0] == "German Germanic Latin 0.40 0.01 0.40"
    assert texts(atlas, "#finder-view dd")[0].startswith("not shown: it is not distinguished from gibberish")


def test_a_yes_on_thin_evidence_says_so(atlas):
    for asked, verdict in {
        "bn": "yes from only 22 distinct tokens 48% of its tokens are unknown to the tokenizer",
        "de": "yes by a margin of only 0.00001 in cosine",
        "fa": "yes",
    }.items():
        search(atlas, "find-language", asked)
        assert texts(atlas, "#finder-view dd")[0] == verdict
    assert texts(atlas, "article .caveat")[0] == "2 pass on thin evidence"


def test_the_matrix_tells_its_values_and_scripts_to_a_mouse_and_a_finger(atlas):
    expected = ("Serbian · Cyrillic", "Persian · Arabic", "cosine 0.700")
    assert expected in tips(atlas, find(atlas, "#cosines-view canvas")[0], 14)
    as_a_phone(atlas)
    choose(atlas, "[name=estimator]", "Baseline: token counts")
    assert tap(atlas, find(atlas, "#cosines-view canvas")[0], 170, 170)[2] == "cosine 0.450"
