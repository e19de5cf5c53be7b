"""One small study, run once through the real command, on a model with planted directions."""

import hashlib
import re

import numpy as np
import pytest
from safetensors.numpy import load_file, save

from isogloss import layout
from isogloss.geometry.arrays import cosine, unit
from isogloss.model.estimates import read_estimate
from isogloss.seeds import fold, generator
from isogloss.storage.arrays import read_array
from isogloss.store.job import closure
from support.inprocess import jobs_of
from support.reference import Reference, assert_geometry_agrees, assert_sweep_agrees
from support.studies import ROOT, steps
from support.tiny import SPECIAL

CONTRASTS = ["de_en", "de_fr", "en_fr"]
FOLDS = ("train", "heldout")
PROMISED_COLUMNS = {
    "pairs": "concept meaning fold source_word target_word source_id target_id homograph",
    "linearity": "concept n_pairs status auc",
    "inner_products": "concept_a concept_b metric cosine",
    "probes": "contrast concept auc",
    "hierarchy": "family tokens estimator edge_family_cosine heldout_accuracy",
    "relations": "contrast relation n_pairs_a n_pairs_b n_triples status transfer_cosine",
    "steering": "concept source target alpha log_odds_shift rank_change kl",
    "similarity": "reference r p",
    "leakage": "concept source target alpha language log_mass_change predicted",
    "layers": "contrast layer auc",
    "generation": "source target method layer alpha target_share wholly_share on_topic_share success_share",
}


@pytest.fixture(scope="module")
def reference(finished):
    return Reference(finished.path / "my model")


def test_each_level_of_the_dag_is_real_jobs(finished):
    jobs = jobs_of(finished)
    assert steps(finished.jobs) == {job.step for job in closure(jobs.maker, jobs.targets["all"])}
    assert {"unembedding", "covariance", "states", "direction", "sweep", "report"} <= steps(finished.jobs)
    assert {f"cell/planted/{contrast}/male-female" for contrast in CONTRASTS} <= finished.jobs
    assert f"Finished {len(finished.jobs)} jobs" in finished.first_output
    assert "3 of 3" in finished.first_output


def test_the_tables_have_the_promised_columns_and_the_docs_name_them_all(finished):
    for name, columns in PROMISED_COLUMNS.items():
        assert set(columns.split()) <= set(finished.table(name))
    documented = (ROOT / "docs/outputs.md").read_text().partition("## Figures")[0].splitlines()
    for path in (finished.path / "results/models/planted/tables").glob("*.tsv"):
        (line,) = [line for line in documented if line.startswith(f"| `{path.stem}` |")]
        assert [column for column in finished.table(path.stem) if f"`{column}`" not in line] == [], path.stem


def test_planted_directions_come_back(finished, planted):
    for contrast in CONTRASTS:
        source, target = contrast.split("_")
        found = read_estimate(
            finished.path / f"results/cache/models/planted/concepts/{contrast}/direction.safetensors"
        )
        assert cosine(found.unembedding, planted[1][target] - planted[1][source]) > 0.98
    assert finished.table("linearity").set_index("concept").auc[CONTRASTS].min() > 0.95
    assert finished.table("probes").query("contrast == concept").auc.min() > 0.95
    cosines = (
        finished.table("inner_products")
        .query("metric == 'causal'")
        .set_index(["concept_a", "concept_b"])
        .cosine
    )
    assert [cosines["de_en", "de_fr"], cosines["de_en", "en_fr"]] == pytest.approx([0.5, -0.5], abs=0.15)
    vertices = finished.table("vertices").groupby("tokens").heldout_accuracy.mean()
    assert vertices["real"] > 0.95
    assert [vertices["permuted"], vertices["random"]] == pytest.approx([1 / 3, 1 / 3], abs=0.06)


def test_a_relation_that_is_noise_has_no_direction_although_its_words_translate(finished):
    assert finished.table("linearity").set_index("concept").auc["male-female"] == pytest.approx(0.5, abs=0.15)
    cells = finished.table("relations")
    assert cells.transfer_cosine.min() > 0.3  # the same meanings in both languages
    assert cells[["transfer_auc_a_to_b", "transfer_auc_b_to_a"]].to_numpy().mean() == pytest.approx(
        0.5, abs=0.15
    )
    assert cells.contrast_cosine.min() > 0.95


def test_cosines_and_leave_one_out_equal_plain_float64(finished, reference):
    assert_geometry_agrees(finished, "planted", reference, [*CONTRASTS, "male-female"])


@pytest.mark.parametrize("source", ["de", "fr"])
def test_the_sweep_equals_a_hooked_forward_pass(finished, reference, source):
    assert_sweep_agrees(finished, "planted", reference, "de_fr", source, alpha=0.6)


def test_leakage_equals_a_hooked_forward_pass(finished, reference):
    pairs = finished.table("pairs").query("concept == 'de_fr' and fold == 'train'")
    direction = -reference.direction(reference.differences(pairs))
    push, texts = (
        0.6 * reference.inverse @ direction,
        finished.table("contexts").query("language == 'fr'").text,
    )
    before, after = (np.exp([reference.pushed(text, each)[1] for text in texts]) for each in (0 * push, push))
    words = finished.table("words").dropna(subset="token_id")
    words = words.assign(held_out=[fold(0, meaning) == "heldout" for meaning in words.meaning])
    own = words.groupby("token_id").filter(lambda uses: uses.held_out.all() and uses.language.nunique() == 1)
    rows = finished.table("leakage").query("source == 'fr' and target == 'de' and alpha == 0.6")
    assert dict(zip(rows.language, rows.role, strict=True)) == {
        "de": "target",
        "en": "bystander",
        "fr": "source",
        "und-Cyrl": "placebo",
    }
    changes = np.log(after / before).mean(axis=0)  # the normaliser cancels in a shift
    average = changes[len(SPECIAL) :].mean()
    trained = words.groupby("token_id").filter(
        lambda uses: uses.language.nunique() == 1 and not uses.held_out.all()
    )
    for row in rows[rows.role != "placebo"].itertuples():
        ids = own.token_id[own.language == row.language].unique().astype(int)
        assert row.n_words == len(ids)
        change = np.log(after[:, ids].sum(axis=1) / before[:, ids].sum(axis=1)).mean()
        assert row.log_mass_change == pytest.approx(change, abs=1e-3)
        assert row.shift == pytest.approx(changes[ids].mean() - average, abs=1e-3)
        others = trained.token_id[trained.language == row.language].unique().astype(int)
        assert row.forecast == pytest.approx(changes[others].mean() - average, abs=1e-3)
        assert row.predicted == pytest.approx(
            (reference.rows[ids] - reference.mean).mean(axis=0) @ push, abs=1e-4
        )


def test_the_sparing_push_equals_a_hooked_forward_pass(finished, reference):
    pairs = finished.table("pairs").query("concept == 'de_fr' and fold == 'train'")
    words = finished.table("words").dropna(subset="token_id")
    words = words.assign(fold=[fold(0, meaning) for meaning in words.meaning])
    own = words.groupby("token_id").filter(lambda uses: uses.language.nunique() == 1)
    own = own.groupby("token_id").agg({"language": "first", "fold": "max"})  # "train", if any use is
    ids = {key: tokens.index.astype(int) for key, tokens in own.groupby(["language", "fold"])}
    means = {
        code: reference.rows[ids[code, "train"]].mean(axis=0) - reference.mean for code in ("en", "de", "fr")
    }
    paper, metric = -reference.direction(reference.differences(pairs)), reference.inverse
    others, apart = np.stack([means["en"], means["fr"]]), means["de"] - means["fr"]
    rest = paper - others.T @ np.linalg.solve(others @ metric @ others.T, others @ metric @ paper)
    spared = reference.direction(rest[None])
    weakened = paper * (apart @ metric @ spared) / (apart @ metric @ paper)
    source = reference.direction(means["fr"][None])
    source_only = reference.direction((paper - (source @ metric @ paper) * source)[None])
    pushes = np.stack([0 * paper, paper, spared, weakened, source_only]) @ metric
    texts = finished.table("contexts").query("language == 'fr'").text
    chances = np.exp([reference.pushed(text, pushes)[1] for text in texts])
    target, aside = (chances[:, :, ids[code, "heldout"]].sum(axis=2) for code in ("de", "en"))
    rows = finished.table("sparing").query("source == 'fr' and target == 'de'")
    assert list(rows.push) == ["paper", "spared", "weakened", "source_only"]
    changes = np.log(chances[:, 1:] / chances[:, :1]).mean(axis=0)
    for column, code in (("target_shift", "de"), ("source_shift", "fr"), ("top_bystander_shift", "en")):
        plain = changes[:, ids[code, "heldout"]].mean(axis=1) - changes[:, len(SPECIAL) :].mean(axis=1)
        np.testing.assert_allclose(rows[column], plain, atol=1e-3)
    left = chances[:, :, ids["fr", "heldout"]].sum(axis=2)
    for column, mass in (("target_change", target), ("top_bystander_change", aside), ("source_change", left)):
        np.testing.assert_allclose(rows[column], np.log(mass[:, 1:] / mass[:, :1]).mean(axis=0), atol=1e-3)
    gains = [(mass[:, 1:] - mass[:, :1]).mean(axis=0).clip(min=0) for mass in (target, aside)]
    np.testing.assert_allclose(rows.bystander_share, gains[1] / sum(gains), atol=1e-3)


def test_a_probe_stands_beside_those_of_single_pairs_and_of_random_tokens(finished, reference):
    row, pairs = (
        finished.table("probes").query("contrast == concept == 'de_fr'").iloc[0],
        finished.table("pairs"),
    )
    cache = finished.path / "results/cache/models/planted"
    german, french = (
        read_array(cache / f"languages/{code}/states.safetensors", "last") for code in ("de", "fr")
    )

    def aucs(directions):
        return ((french @ directions.T)[:, None] > german @ directions.T).mean(axis=(0, 1))

    single = aucs(reference.differences(pairs[pairs.concept == "de_fr"]))
    assert row.one_pair_auc == pytest.approx(np.median(single), abs=0.02)
    tokens = np.random.default_rng(0).permutation(reference.rows[len(SPECIAL) :])
    random = 0.5 + np.abs(aucs(tokens[:999] - tokens[-999:]) - 0.5)
    assert row.random_auc == pytest.approx(np.median(random), abs=0.03)
    assert row.random_auc_high == pytest.approx(np.quantile(random, 0.95), abs=0.02)


def test_the_split_cosine_of_single_tokens_folds_by_pair(finished):
    linearity = finished.table("linearity")
    np.testing.assert_allclose(linearity.split_cosine, linearity.heldout_cosine, atol=1e-5)
    assert linearity.beyond_spelling.isna().all()


def test_random_pushes_equal_a_hooked_forward_pass_and_are_as_long_as_the_papers(finished, reference):
    transform = read_array(finished.path / "results/cache/models/planted/whitening.safetensors", "transform")
    pushes = unit(generator(0, "random pushes").standard_normal((39, transform.shape[1]))) @ transform.T
    np.testing.assert_allclose(
        ((pushes @ np.linalg.inv(reference.inverse)) * pushes).sum(axis=1), 1, atol=1e-4
    )
    words = finished.table("words").dropna(subset="token_id")
    words = words.assign(held_out=[fold(0, meaning) == "heldout" for meaning in words.meaning])
    own = words.groupby("token_id").filter(lambda uses: uses.held_out.all() and set(uses.language) == {"de"})
    texts, ids = finished.table("contexts").query("language == 'fr'").text, own.token_id.unique().astype(int)
    masses = np.exp(
        [reference.pushed(text, np.vstack([0 * pushes[0], pushes]))[1][:, ids] for text in texts]
    ).sum(axis=2)
    changes = np.log(masses[:, 1:] / masses[:, :1]).mean(axis=0)
    row = finished.table("leakage_random").query("source == 'fr' and language == 'de'").iloc[0]
    assert [row["mean"], row.low, row.high] == pytest.approx(
        [changes.mean(), changes.min(), changes.max()], abs=1e-3
    )


def test_layers_equal_the_models_hidden_states_and_their_control_token_counts(finished, reference):
    contexts = finished.table("contexts")
    states = np.stack([reference.by_layer(text) for text in contexts.text])
    ids = reference.tokenizer(list(contexts.text), add_special_tokens=False).input_ids
    shares = np.array([np.bincount(each, minlength=len(reference.rows)) / len(each) for each in ids])
    scores = finished.table("layers")
    assert len(scores) == 3 * len(CONTRASTS)

    def plain(vectors, contrast):
        (a, a_unseen), (b, b_unseen) = (
            [vectors[(contexts.language == code) & (contexts.fold == each)] for each in FOLDS]
            for code in contrast.split("_")
        )
        direction = b.mean(axis=0) - a.mean(axis=0)
        return (np.subtract.outer(b_unseen @ direction, a_unseen @ direction) > 0).mean()

    for row in scores.itertuples():
        expected = plain(states[:, row.layer], row.contrast), plain(shares, row.contrast)
        assert (row.auc, row.tokens_auc) == pytest.approx(expected, abs=0.01)


def test_cross_fitted_cosines_equal_plain_float64(finished, reference):
    pairs = finished.table("pairs")
    training = pairs[pairs.fold == "train"]
    seen = {*training.source_id, *training.target_id}
    unseen = pairs[~pairs.source_id.isin(seen) & ~pairs.target_id.isin(seen)]

    def one_way(a, b):
        trained = reference.direction(reference.differences(training[training.concept == a]))
        return (
            trained
            @ reference.inverse
            @ reference.direction(reference.differences(unseen[unseen.concept == b]))
        )

    rows = finished.table("inner_products").query("metric == 'crossfit'")
    assert len(rows) >= 9
    for row in rows.itertuples():
        plain = (one_way(row.concept_a, row.concept_b) + one_way(row.concept_b, row.concept_a)) / 2
        assert row.cosine == pytest.approx(plain, abs=1e-4)


def test_predict_reads_the_leakage_table(finished, tmp_path):
    said = finished.isogloss("predict", "English", "fra")
    for row in (
        finished.table("leakage").query("source == 'en' and target == 'fr' and alpha == 1").itertuples()
    ):
        assert re.search(rf"{row.role} +{re.escape(f'{row.shift:+z.2f}')}", said)
    assert "English → <script>$x$" in said
    assert "has no Spanish" in finished.isogloss("predict", "en", "es", ok=False)
    assert "no α of 7" in finished.isogloss("predict", "en", "fr", "--alpha", "7", ok=False)
    grown = finished.copy(tmp_path / "copy").configure(languages=finished.config["languages"] | {"es": "R"})
    said = grown.isogloss("predict", "en", "es")
    assert "out of date" in said
    assert "not computed yet for Spanish" in said
    assert "too few" not in said


@pytest.mark.parametrize(("source", "sign"), [("en", 1), ("fr", -1)])
def test_an_arrow_equals_a_hooked_pass_along_a_direction_that_has_not_seen_its_words(
    finished, reference, source, sign
):
    training = finished.table("pairs").query("concept == 'en_fr' and fold == 'train'")
    arrows = finished.table("arrows").query("contrast == 'en_fr' and source == @source")
    assert len(arrows) > 20
    for arrow in arrows[:5].itertuples():
        ids = reference.tokenizer.convert_tokens_to_ids(
            [arrow.source_word, arrow.target_word, arrow.off_target_word]
        )
        unseen = training[~training.source_id.isin(ids) & ~training.target_id.isin(ids)]
        push = sign * reference.inverse @ reference.direction(reference.differences(unseen))
        word, *others = (reference.pushed("The", push)[1] - reference.pushed("The", 0 * push)[1])[ids]
        np.testing.assert_allclose([arrow.on_target, arrow.off_target], np.array(others) - word, atol=1e-3)


def test_every_output_has_a_record_that_holds_its_hash(finished):
    everything = (path for path in (finished.path / "results").rglob("*") if path.is_file())
    outputs = [path for path in everything if not {"logs", "benchmarks", "store"} & set(path.parts)]
    hashes = {
        entry["path"]: entry["sha256"]
        for record in finished.records()
        for entry in record["outputs"].values()
    }
    head = load_file(finished.path / "my model/model.safetensors")["lm_head.weight"]
    for path in (path for path in outputs if not path.name.endswith(layout.RECORD_SUFFIX)):
        is_pointer = path.name == "unembedding.safetensors"  # its hash is that of the file that it replaces
        content = save({"matrix": head}) if is_pointer else path.read_bytes()
        assert hashes[str(path.relative_to(finished.path))] == hashlib.sha256(content).hexdigest()
        assert str(finished.path) not in layout.record(path).read_text()
    assert {record["format_version"] for record in finished.records()} == {2}
