"""`words: pieces` and `words: text` recover planted languages, and every analysis runs on them."""

from collections import Counter
from itertools import compress

import numpy as np
import pytest
from safetensors.torch import load_file, save_file

from isogloss.data.counts import read_counts
from isogloss.data.sentence_tokens import SentenceTokens, equal_amounts
from isogloss.engine.staleness import Plan
from isogloss.errors import UserError
from isogloss.geometry.arrays import cosine, unit
from isogloss.geometry.whitening import Whitening
from isogloss.model.estimates import read_estimate
from isogloss.model.vocabulary import Vocabulary
from isogloss.seeds import HELD_OUT, TRAINING, fold, token_fold
from isogloss.storage.arrays import map_matrix, read_array, read_arrays
from isogloss.storage.tables import read_table
from support.inprocess import jobs_of, run_recorded, run_steps
from support.scripts import VOCABULARY, WIDTH, bundled_sentences, script_study

MODES = ("pieces", "text")
CODES = ("de", "en", "es", "ru")
pytestmark = pytest.mark.xdist_group("words")


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """A token's row is noise, plus each language's vector by the share of the token's uses that it has."""
    study = script_study(
        tmp_path_factory.mktemp("words"),
        relations=["lower-upper"],
        contexts_per_language=12,
        resamples=199,
        shuffles=49,
        steering={"alphas": [0, 1]},
        generation={"contrasts": ["en_ru"], "prompts": 2, "new_tokens": 4, "depths": [], "encoder": "none"},
    )
    study.configure(languages={code: study.config["languages"][code] for code in CODES}, similarity=[])
    run_steps(study, None, "token_counts")
    shares = np.zeros((VOCABULARY, len(CODES)))
    for place, code in enumerate(CODES):
        for mode in MODES:
            counts, _ = read_counts(study.path / f"results/cache/models/{mode}/languages/{code}/counts.tsv")
            shares[list(counts), place] += np.array(list(counts.values())) / sum(counts.values())
    rows = 4 * unit(shares) @ np.eye(WIDTH)[: len(CODES)] + np.random.default_rng(0).normal(
        size=(VOCABULARY, WIDTH)
    )
    weights = load_file(study.path / "m/model.safetensors")
    weights["lm_head.weight"].numpy()[:] = 0.1 * rows
    save_file(weights, study.path / "m/planted.tmp", {"format": "pt"})
    (study.path / "m/planted.tmp").replace(study.path / "m/model.safetensors")
    run_recorded(study, "tables")
    return study


def cached(study, mode, path):
    return study.path / f"results/cache/models/{mode}/{path}"


@pytest.mark.parametrize("mode", MODES)
def test_planted_languages_are_found_where_no_word_is_one_token(planted, mode):
    assert planted.table("languages", mode).set_index("language").n_single_token["ru"] == 0
    linearity = planted.table("linearity", mode).set_index("concept")
    assert linearity.words.to_dict() == dict.fromkeys(linearity.index, mode) | {"lower-upper": "single"}
    contrasts = linearity.drop("lower-upper")
    assert (contrasts.q < 0.05).all()
    assert contrasts.split_cosine.min() > 0.5 > contrasts.split_cosine_shuffled.abs().max()
    np.testing.assert_allclose(contrasts.split_cosine, contrasts.heldout_cosine, atol=1e-6)
    direction = read_estimate(cached(planted, mode, "concepts/en_ru/direction.safetensors")).unembedding
    assert (direction.argmin(), direction.argmax()) == (CODES.index("en"), CODES.index("ru"))
    vertices = planted.table("vertices", mode).query("tokens == 'real' and estimator == 'mean'")
    assert vertices.heldout_accuracy.min() > 0.7
    assert (planted.table("steering", mode).query("alpha == 1").log_odds_shift > 0).all()
    leakage = planted.table("leakage", mode).query("alpha == 1 and concept != 'lower-upper'")
    assert set(leakage.loc[leakage.groupby(["concept", "source"]).log_mass_change.idxmax()].role) == {
        "target"
    }
    assert "final" in set(planted.table("generation", mode).method)
    assert len(planted.table("arrows", mode)) > 0
    assert set(planted.table("probes", mode).concept) == set(contrasts.index)


def test_the_direction_of_text_is_the_methods_formula(planted):
    vocabulary = Vocabulary.read(
        cached(planted, "text", "tokenizer.json"), cached(planted, "text", "vocabulary.json")
    )
    rows = map_matrix(cached(planted, "text", "unembedding.safetensors")).astype(np.float64)
    whitening = Whitening(**read_arrays(cached(planted, "text", "whitening.safetensors")))

    paths = (
        cached(planted, "text", f"languages/{code}/sentence_tokens.safetensors") for code in ("en", "ru")
    )
    masks = equal_amounts([SentenceTokens.of(read_arrays(path)) for path in paths], seed=0)
    counted = dict(zip(("en", "ru"), masks, strict=True))

    def mean(code, folds):
        training = [
            text for number, text in enumerate(bundled_sentences(code), 1) if fold(0, number) == TRAINING
        ]
        counts = Counter(
            token for text in compress(training, counted[code]) for token in vocabulary.encode(text)
        )
        kept = [
            t
            for t in counts
            if token_fold(0, t) in folds
            and any(c.isalpha() or c == "\ufffd" for c in vocabulary.tokenizer.decode([t]))
        ]
        return np.average(
            whitening.whiten(rows[kept]), axis=0, weights=[counts[token] ** 0.5 for token in kept]
        )

    whole, training, held_out = (
        mean("ru", folds) - mean("en", folds) for folds in ((TRAINING, HELD_OUT), (TRAINING,), (HELD_OUT,))
    )
    found = read_estimate(cached(planted, "text", "concepts/en_ru/direction.safetensors"))
    np.testing.assert_allclose(found.whitened, unit(whole), atol=1e-9)
    pushed = read_array(cached(planted, "text", "concepts/en_ru/normalisers.safetensors"), "direction")
    np.testing.assert_allclose(pushed, unit(training), atol=1e-9)
    linearity = planted.table("linearity", "text").set_index("concept")
    assert linearity.split_cosine["en_ru"] == pytest.approx(cosine(training, held_out), abs=1e-6)


@pytest.mark.parametrize("mode", MODES)
def test_no_pair_crosses_the_folds_of_the_vocabulary(planted, mode):
    pairs = [
        row
        for row in read_table(planted.path / f"results/models/{mode}/tables/pairs.tsv")
        if "_" in row["concept"]
    ]
    folds = {
        (row["fold"], token_fold(0, int(row[side]))) for row in pairs for side in ("source_id", "target_id")
    }
    assert folds == {(TRAINING, TRAINING), (HELD_OUT, HELD_OUT)}


def test_changing_words_reruns_no_forward_pass_over_contexts(planted, tmp_path, monkeypatch):
    study = planted.copy(tmp_path / "study").configure(models={"pieces": "m"})
    monkeypatch.chdir(study.path)
    jobs = jobs_of(study)
    plan = Plan(jobs.maker)
    due = {job.step for job in jobs.every if plan.computes(job)}
    assert "direction" in due
    assert due.isdisjoint({"unembedding", "covariance", "states"})


def test_a_language_with_text_and_no_lexicon_is_measured(planted, tmp_path):
    languages = {"en": "Germanic", "lij": {"family": "Romance", "contexts": "es.txt"}}
    study = planted.copy(tmp_path / "study", results=False).configure(languages=languages, generation={})
    run_steps(study, None, "linearity_tables", "catalogue_tables", "relation_tables")
    assert [study.table("linearity", mode).status[0] for mode in MODES] == ["too_few_pairs", "ok"]
    assert list(study.table("relations", "text").status) == ["too_few_pairs"]


@pytest.mark.parametrize("key", ["cognates", "homographs"])
def test_dropping_words_from_running_text_is_refused_and_not_ignored(planted, tmp_path, key):
    with pytest.raises(UserError, match=f"`{key}: drop` removes words from a lexicon"):
        jobs_of(planted.copy(tmp_path / "study", results=False).configure(**{key: "drop"}))


def test_texts_that_translate_nothing_are_counted_in_equal_amounts(planted, tmp_path):
    languages = {"en": "Germanic", "fr": "Romance", "es": {"family": "Romance", "contexts": "short.txt"}}
    study = planted.copy(tmp_path / "study", results=False).configure(languages=languages, generation={})
    (study.path / "short.txt").write_text("\n".join(bundled_sentences("es")[:30]))
    run_steps(study, "text", "direction", "atlas_language_tables")

    def amounts(contrast):
        return read_array(cached(study, "text", f"concepts/{contrast}/direction.safetensors"), "counts").sum(
            1
        )

    (english, spanish), translations = amounts("en_es"), amounts("en_fr")
    assert english == pytest.approx(spanish, rel=0.03)
    assert translations[0] > 2 * english
    atlas = study.table("atlas_languages", "text").set_index("language")
    assert list(atlas.index[atlas.n_counted < atlas.n_sentences]) == ["en", "fr"]


def test_a_few_sentences_are_left_out_of_the_atlas_and_cut_no_other_text(planted, tmp_path):
    languages = {"en": "Germanic", "fr": "Romance", "es": {"family": "Romance", "contexts": "short.txt"}}
    study = planted.copy(tmp_path / "study", results=False).configure(languages=languages, generation={})
    (study.path / "short.txt").write_text("\n".join(bundled_sentences("es")[:6]))
    run_steps(study, "text", "atlas_language_tables")
    atlas = study.table("atlas_languages", "text").set_index("language")
    assert atlas.status.to_dict() == {"en": "ok", "es": "too_few_tokens", "fr": "ok"}
    assert atlas.n_counted[["en", "fr"]].min() > 40


def test_under_text_no_probed_context_was_counted(planted):
    folds = {mode: {fold(0, n) for n in planted.table("probe_projections", mode).context} for mode in MODES}
    assert folds == {"pieces": {TRAINING, HELD_OUT}, "text": {HELD_OUT}}


@pytest.mark.parametrize("mode", MODES)
def test_planted_words_are_beyond_spelling_and_a_planted_script_is_not(planted, mode):
    """Russian is spelt in bytes, which its ciphers have too."""
    linearity = planted.table("linearity", mode).set_index("concept")
    assert linearity.beyond_spelling[["de_es", "de_ru", "en_ru"]].tolist() == [1, 0, 0]
    assert linearity.established[["de_es", "de_ru", "en_ru"]].tolist() == [1, 0, 0]
    assert linearity.split_cosine_enciphered["en_ru"] > 0.5
