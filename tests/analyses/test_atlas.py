"""The atlas through its steps: on noise, on planted structure, and with too little to go on."""

import string
from itertools import product

import numpy as np
import pandas as pd
import pytest
from selenium.webdriver.common.keys import Keys
from tokenizers import Tokenizer

from isogloss import layout
from isogloss.analyses.atlas.section import family_or_script, family_tree, known_apart
from isogloss.analyses.atlas.settings import parallel_languages, written_script
from isogloss.glottolog import lineage
from isogloss.storage.arrays import map_matrix, read_arrays
from isogloss.study.config import Study
from support.browser import browser, find, settled  # noqa: F401
from support.inprocess import run_recorded, run_steps
from support.scripts import VOCABULARY, WIDTH, bundled_sentences, put_noise
from support.studies import StudyFolder
from support.tiny import random_model, trained_tokenizer

LATIN = ("da", "de", "en", "es", "fr", "it", "nl", "pt")
# Bundled text with its letters moved to another alphabet, which the tokenizer spells in bytes.
MOVED = {"bg": ("pl", "а"), "uk": ("it", "а"), "kk": ("fi", "а"), "hy": ("da", "ա"), "ka": ("sv", "ა")}
TABLES = ("atlas_language_tables", "atlas_tree_fit_table", "atlas_factor_table")
ONCE = ("fetch_model", "vocabulary", "unembedding", "text")
ODD = "<img src=x>$"


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    tokenizer = trained_tokenizer(
        "bytes", [line for code in LATIN for line in bundled_sentences(code)], VOCABULARY
    )
    tokenizer.save_pretrained(folder)
    random_model("llama", len(tokenizer), tied=False, hidden_size=WIDTH).save_pretrained(folder)
    return folder


def atlas_study(folder, checkpoint, languages, **settings):
    for code in languages.keys() & MOVED.keys():
        source, first = MOVED[code]
        table = {ord(letter): ord(first) + place for place, letter in enumerate(string.ascii_lowercase)}
        (folder / f"{code}.txt").write_text(
            "\n".join(bundled_sentences(source)).lower().translate(table), "utf-8"
        )
        languages[code] = {"contexts": f"{code}.txt"}
    fixed = {"analyses": ["atlas"], "words": "text", "resamples": 99, "shuffles": 49}
    return StudyFolder(folder).configure(
        models={"m": str(checkpoint)}, languages=languages, **fixed | settings
    )


def vector_path(study, code):
    return study.path / f"results/cache/models/m/languages/{code}/vector.safetensors"


def verdicts(study):
    languages = study.table("atlas_languages", "m")
    return [
        known_apart(languages).verdict,
        family_tree(study.table("atlas_tree_fit", "m"), languages).verdict,
        family_or_script(
            study.table("atlas_factors", "m"), study.table("atlas_twins", "m"), languages
        ).verdict,
    ]


def test_a_vector_is_the_weighted_mean_of_whitened_rows_whatever_words_is(tmp_path, checkpoint):
    study = atlas_study(tmp_path, checkpoint, {"de": {}, "nl": {}, "es": {}}, words="single")
    run_steps(study, "m", "atlas_similarity_tables", "atlas_language_tables")
    cache = tmp_path / "results/cache/models/m"
    whitening = read_arrays(cache / "whitening.safetensors")
    rows = (map_matrix(cache / "unembedding.safetensors") - whitening["mean"]) @ whitening["transform"]
    vectors, halves = {code: read_arrays(vector_path(study, code)) for code in ("de", "es", "nl")}, {}
    for vector in vectors.values():
        own, roots, second = rows[vector["ids"]], np.sqrt(vector["counts"]), vector["in_second"]
        expected = [np.average(own, 0, roots * half) for half in (1, ~second, second)]
        np.testing.assert_allclose([vector["mean"], *vector["halves"]], expected, atol=1e-9)
        assert all(
            halves.setdefault(token, half) == half for token, half in zip(vector["ids"], second, strict=True)
        )
    de, _, nl = (each := np.stack([vector["halves"] for vector in vectors.values()])) - each.mean(axis=0)
    products = study.table("atlas_products", "m").set_index(["language_a", "language_b"])["product"]
    assert products["de", "nl"] == pytest.approx((de[0] @ nl[1] + de[1] @ nl[0]) / 2, rel=1e-5)
    assert products["de", "de"] == pytest.approx(de[0] @ de[1], rel=1e-5)

    tokenizer = Tokenizer.from_file(str(cache / "tokenizer.json"))
    texts = [
        (tmp_path / f"results/cache/languages/{code}/text.txt").read_text("utf-8") for code in ("de", "en")
    ]
    german, english = (
        sum(len(tokenizer.encode(line, add_special_tokens=False)) for line in text.splitlines())
        for text in texts
    )
    assert study.table("atlas_languages", "m").token_cost[0] == pytest.approx(german / english)


@pytest.mark.slow
def test_random_weights_give_chance_on_all_three_questions(tmp_path, checkpoint):
    study = atlas_study(tmp_path, checkpoint, {code: {} for code in (*LATIN, "ru", *MOVED)})
    run_steps(study, "m", "atlas_vector")
    found, rng = [], np.random.default_rng(0)
    for _ in range(12):
        put_noise(study, "m", rng)
        run_steps(study, "m", *TABLES, once=ONCE)
        found.append(
            [study.table(name, "m") for name in ("atlas_languages", "atlas_tree_fit", "atlas_factors")]
        )
    languages, fits, factors = map(pd.concat, zip(*found, strict=True))
    assert languages.set_index("language").n_tokens["ka"].max() < 60  # so it is spelt in bytes
    assert languages[["split_cosine", "split_cosine_shuffled"]].mean().abs().max() < 0.06
    assert 0.005 < (languages.p < 0.05).mean() < 0.12
    assert languages.known_apart.mean() < 0.02
    by_rows, by_counts = fits.query("estimator != 'token_counts'"), fits.query("estimator == 'token_counts'")
    assert by_rows.quartet_distance.mean() > 0.55
    assert (by_rows.p < 0.05).mean() < 0.1
    assert (by_counts.query("subset == 'Latn'").p < 0.05).all()  # so shared tokens do hold the tree
    assert (factors.p < 0.05).mean() < 0.1


@pytest.mark.parametrize("planted", ["family", "script"])
def test_what_is_planted_is_recovered(tmp_path, checkpoint, planted):
    """Every language has tokens of its own here, so that only the rows can tell."""
    codes = [
        "be",
        "bg",
        "cs",
        "pl",
        "sr",
        "sr-Latn",
        "az",
        "kk",
        "tt",
        "uz",
        "tg",
        "ku",
        "es",
        "pt",
        "de",
        "nl",
    ]
    rng, size = np.random.default_rng(0), 30
    spelt = rng.permutation(list(map("".join, product("bcdfghjklm", "aeiou", "npqrstvwxz", "aeiou"))))
    words = {code: list(spelt[place * size : (place + 1) * size]) for place, code in enumerate(codes)}
    tokenizer = trained_tokenizer("bytes", [" " + " ".join(each) for each in words.values()] * 5, VOCABULARY)
    matrix, directions = rng.normal(size=(len(tokenizer), WIDTH)), {}
    for code in codes:
        (tmp_path / f"{code}.txt").write_text(
            "".join(f"1 {' '.join(rng.permutation(words[code]))}\n" for _ in range(20))
        )
        script = "Cyrl" if code in ("be", "bg", "sr", "kk", "tt", "tg") else "Latn"
        groups = (code, *(lineage(code) if planted == "family" else [script]))
        shift = sum(directions.setdefault(group, rng.normal(size=WIDTH)) for group in groups)
        matrix[tokenizer.encode(" " + " ".join(words[code]), add_special_tokens=False)] += 0.2 * shift
    tokenizer.save_pretrained(tmp_path / "m")
    model = random_model("llama", len(tokenizer), tied=False, hidden_size=WIDTH)
    model.lm_head.weight.data[: len(matrix)] = model.lm_head.weight.new_tensor(matrix)
    model.save_pretrained(tmp_path / "m")
    study = StudyFolder(tmp_path).configure(
        models={"m": "m"},
        languages={code: {"contexts": f"{code}.txt"} for code in codes},
        analyses=["atlas"],
        words="text",
        resamples=199,
    )
    run_steps(study, "m", *TABLES)
    factors = study.table("atlas_factors", "m").query("estimator == 'crossfit'").set_index("factor")
    assert list(factors.query("q < 0.05 and coefficient > 0.4").index) == [planted]
    assert factors.status["shared_tokens"] == "constant"
    twins = study.table("atlas_twins", "m").query("estimator == 'crossfit'")
    assert list(twins.differs_in) == ["script", "script"]
    assert (twins["rank"] == 1).all() == (planted == "family")
    assert study.table("atlas_languages", "m").token_cost.isna().all()  # these texts translate nothing
    if planted == "family":
        assert study.table("atlas_tree_fit", "m").quartet_distance[0] < 0.15
        assert verdicts(study) == ["Yes", "Yes", "Yes"]
    else:
        assert verdicts(study)[1:] == ["Not shown", "Not shown"]


def with_odd_languages(folder, codes):
    """Glottolog lacks `qaa`, and the text of `nan` has one token that counts."""
    (folder / "qaa.txt").write_text("\n".join(bundled_sentences("sv")), "utf-8")
    (folder / "nan.txt").write_text("".join(f"{n} a a\n" for n in range(20)))
    odd = {"qaa": {"family": "_mine", "name": ODD, "contexts": "qaa.txt"}, "nan": {"contexts": "nan.txt"}}
    return {code: odd.get(code, {}) for code in codes}


@pytest.mark.parametrize(
    ("codes", "placed", "tree", "factors"),
    [
        ("de nan", 0, "too_few_languages", ["too_few_languages"] * 3),
        ("de es", 2, "too_few_languages", ["too_few_languages"] * 3),
        ("de es nl qaa", 4, "too_few_languages", ["too_few_languages"] * 3),
        ("de fi kk ka", 4, "unresolved", ["constant", "ok", "ok"]),
        ("de nl bg ru", 4, "ok", ["ok", "ok", "ok"]),
        ("de es nl pt", 4, "ok", ["ok", "constant", "ok"]),
    ],
)
def test_few_languages_give_a_number_or_a_reason(tmp_path, checkpoint, codes, placed, tree, factors):
    study = atlas_study(tmp_path, checkpoint, with_odd_languages(tmp_path, codes.split()))
    run_steps(study, "m", "headline_table", "atlas_layout_tables", "atlas_similarity_tables")
    assert (study.table("atlas_languages", "m").status == "ok").sum() == placed
    assert len(study.table("atlas_map", "m")) == placed
    assert len(study.table("atlas_products", "m")) == placed**2
    assert set(study.table("atlas_tree_fit", "m").status) == {tree}
    assert list(study.table("atlas_factors", "m").status[:3]) == factors
    assert verdicts(study)[1] == ("No control can tell" if tree == "ok" else "Not measured")


def test_scripts_and_parallel_texts_follow_the_sources():
    languages = {code: {} for code in ("de", "shi", "my", "sr", "sr-Latn")}
    study = Study(models={"m": "a/b"}, languages=languages, words="text")
    assert [written_script(study, code) for code in languages] == ["Latn", "Arab", "Mymr", "Cyrl", "Latn"]
    assert parallel_languages(study) == ["de"]  # the others fall back to NTREX, and English does not
    assert parallel_languages(study.model_copy(update={"contexts": "ntrex"})) == study.codes


def test_a_person_finds_their_language_in_the_report_by_keyboard(tmp_path, checkpoint, browser):  # noqa: F811
    study = atlas_study(
        tmp_path, checkpoint, with_odd_languages(tmp_path, ["de", "es", "nl", "pt", "qaa", "nan"])
    )
    run_recorded(study)
    browser.get((tmp_path / layout.REPORT).as_uri())
    assert [each.text for each in find(settled(browser), "section > h2")] == [
        "All questions",
        "Atlas",
        "Models and data",
        "Tables",
        "Glossary",
    ]
    assert len(find(browser, ".answer")) == len(find(browser, "article")) == len(find(browser, "figure")) == 3
    cautions = find(browser, "#atlas-cautions")[0].text
    assert f"leave them out: {ODD}." in cautions
    assert "too few tokens: Min Nan Chinese." in cautions

    table = study.table("atlas_languages", "m").set_index("language")
    (box,) = find(browser, "[data-widget=finder] input")
    box.send_keys("DÚTC")
    assert find(browser, "h5")[0].text == "Dutch (nl): Germanic, Latin script"
    assert find(browser, "[data-widget=finder] dd")[1].text == f"{table.split_cosine['nl']:z.2f}"
    assert find(browser, "[data-widget=finder] td")[3].text == f"{table.nearest_cosine['nl']:z.2f}"
    box.send_keys(Keys.TAB, Keys.TAB)
    browser.switch_to.active_element.send_keys(Keys.ENTER)
    assert find(settled(browser), "h5")[0].text.startswith(f"{table['name'][table.nearest['nl']]} (")
    for asked, shown in (("<img", f"{ODD} (qaa): _mine"), ("nan", "too few tokens"), ("zzz", "None of 6")):
        (box,) = find(browser, "[data-widget=finder] input")
        box.clear()
        box.send_keys(asked)
        assert shown in find(browser, "[data-widget=finder]")[0].text
    assert not find(browser, "[data-widget=finder] img")
    assert browser.get_log("browser") == []
