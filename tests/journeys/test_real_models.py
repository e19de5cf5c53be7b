"""The default study's models, each on as much of that study as its claims need."""

import pytest

from isogloss.store.checkpoint import Checkpoint
from support.inprocess import run_recorded
from support.reference import Reference, assert_geometry_agrees, assert_sweep_agrees
from support.studies import BIN, StudyFolder, execute

pytestmark = pytest.mark.slow
XLMR, SMOL = "xlm-roberta-base", "SmolLM2-135M-Instruct"
# Each study is made by one worker.
on_xlmr, on_smol = pytest.mark.xdist_group("xlmr"), pytest.mark.xdist_group("smol")
on_both = pytest.mark.parametrize(
    ("name", "model"),
    [pytest.param("xlmr", XLMR, marks=on_xlmr, id=XLMR), pytest.param("smol", SMOL, marks=on_smol, id=SMOL)],
)


def part_of_the_default_study(path, model, codes=None, **settings):
    study = StudyFolder(path)
    execute(BIN / "isogloss", "init", path)
    models, languages = study.config["models"], study.config["languages"]
    return study.configure(
        models={model: models[model]},
        languages={code: languages[code] for code in codes or languages},
        relations=["male-female"],
        **settings,
    )


@pytest.fixture(scope="module")
def xlmr(tmp_path_factory):
    """The command runs one contrast and the tables. The other 27 contrasts would be mostly imports."""
    study = part_of_the_default_study(tmp_path_factory.mktemp("xlmr"), XLMR, steering={"alphas": [1]})
    relation = f"results/cache/models/{XLMR}/languages/en/male-female/pairs.tsv"
    study.run(f"results/cache/models/{XLMR}/concepts/en_fr/steering.tsv", relation)
    steering = f"results/models/{XLMR}/tables/steering.tsv"
    run_recorded(study, "tables", steering.__eq__)
    study.forget(steering)
    study.run("tables")
    return study


@pytest.fixture(scope="module")
def smol(tmp_path_factory):
    folder = tmp_path_factory.mktemp("smol")
    study = part_of_the_default_study(folder, SMOL, ["en", "fr"])
    study.configure(generation=study.config["generation"] | {"new_tokens": 8})  # French gets twice that
    study.cold = True  # so that each record has the libraries and memory that a user's would
    study.run()
    return study


@on_xlmr
def test_xlmr_has_linear_separable_languages(xlmr):
    linearity = xlmr.table("linearity", XLMR).query("concept.str.contains('_')")
    assert list(linearity.status) == ["ok"] * 28
    assert linearity.auc.median() >= 0.95
    assert xlmr.table("probes", XLMR).query("contrast == concept").auc.median() >= 0.95
    overlap = xlmr.table("inner_products", XLMR).query("kinship == 'disjoint'").groupby("metric").cosine
    assert overlap.get_group("causal").abs().mean() < overlap.get_group("euclidean").abs().mean()


@on_xlmr
def test_xlmr_tokens_are_at_their_vertex_and_the_controls_at_chance(xlmr):
    for row in xlmr.table("hierarchy", XLMR).itertuples():
        if row.tokens == "real":
            assert row.heldout_accuracy >= 0.8, row
        else:
            assert row.heldout_accuracy == pytest.approx(1 / 8, abs=0.04), row


@on_both
def test_the_tables_equal_a_plain_computation_from_the_checkpoint(request, name, model):
    study = request.getfixturevalue(name)
    reference = Reference(
        Checkpoint.read(study.path / f"results/cache/models/{model}/checkpoint.json").folder(),
        masked=model == XLMR,
    )
    assert_geometry_agrees(study, model, reference, ["en_fr", "male-female"])
    assert_sweep_agrees(study, model, reference, "en_fr", "fr")


@on_xlmr
def test_pushing_xlmr_toward_spanish_moves_portuguese_most_among_the_bystanders(xlmr):
    pushed = "source == 'en' and target == 'es' and alpha == 1 and role == 'bystander'"
    assert xlmr.table("leakage", XLMR).query(pushed).set_index("language").log_mass_change.idxmax() == "pt"


@on_smol
def test_smollm2_is_asked_questions_and_stays_on_topic_and_in_english_without_a_real_push(smol):
    best = smol.table("generation", SMOL).query("target == 'fr' and best").set_index("method")
    assert set(best.prompting) == {"question"}
    assert best.on_topic_share["none"] > 0.9
    assert best.target_share["none"] == best.target_share["random"] == 0
    assert best.target_share["residual"] > 0


@on_smol
def test_a_copy_passes_the_audit_without_the_model_cache(smol, tmp_path):
    copy = smol.copy(tmp_path / "copy")
    assert "Nothing was altered or is missing" in copy.isogloss("audit")
    copy.env = {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_CACHE": str(tmp_path / "empty")}
    said = copy.isogloss("audit")
    assert "Nothing that could be checked was altered" in said
    assert "Could not check" in said


@on_both
def test_no_step_needs_four_gigabytes_and_a_second_run_does_no_job(request, name, model):
    study = request.getfixturevalue(name)
    launched = [record for record in study.records() if record["launch"]]  # the rest had pytest's memory
    assert {record["step"] for record in launched} == {record["step"] for record in study.records()}
    assert max(record["peak_memory_mb"] for record in launched) < 4000
    assert study.run("tables" if model == XLMR else "all") == set()


@on_smol
def test_slow_libraries_are_loaded_only_by_the_jobs_that_need_them(smol):
    def users(library):
        return {record["step"] for record in smol.records() if library in record["libraries"]}

    assert users("torch") == {
        "vocabulary",
        "clearance",
        "chat_template",
        "fetch_unembedding",
        "covariance",
        "states",
        "sweep",
        "generation",
        "generation_meanings",
    }
    assert "separability_tables" in users("scipy")
    own_imports = users("scipy") - users("transformers") - users("matplotlib")  # which bring it along
    assert all("_table" in step or step == "summary" for step in own_imports)
