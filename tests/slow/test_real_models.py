"""The default study's models, each on as much of that study as its claims need."""

import pytest

from isogloss.model.checkpoint import Checkpoint
from support.reference import Reference, assert_geometry_agrees, assert_sweep_agrees
from support.studies import BIN, StudyFolder, execute

pytestmark = pytest.mark.slow
XLMR, SMOL = "xlm-roberta-base", "SmolLM2-135M-Instruct"


def part_of_the_default_study(path, model, target, codes=None):
    study = StudyFolder(path)
    execute(BIN / "isogloss", "init", path)
    models, languages = study.config["models"], study.config["languages"]
    study.configure(
        models={model: models[model]},
        languages={code: languages[code] for code in codes or languages},
        relations=["male-female"],
    ).run(target)
    return study


@pytest.fixture(scope="module")
def xlmr(tmp_path_factory):
    return part_of_the_default_study(tmp_path_factory.mktemp("xlmr"), XLMR, "tables")


@pytest.fixture(scope="module")
def smol(tmp_path_factory):
    return part_of_the_default_study(tmp_path_factory.mktemp("smol"), SMOL, "all", ["en", "fr"])


def test_xlmr_has_linear_separable_languages(xlmr):
    linearity = xlmr.table("linearity", XLMR).query("concept.str.contains('_')")
    assert list(linearity.status) == ["ok"] * 28
    assert linearity.auc.median() >= 0.95
    assert xlmr.table("probes", XLMR).query("contrast == concept").auc.median() >= 0.95
    overlap = xlmr.table("inner_products", XLMR).query("kinship == 'disjoint'").groupby("metric").cosine
    assert overlap.get_group("causal").abs().mean() < overlap.get_group("euclidean").abs().mean()


def test_xlmr_tokens_are_at_their_vertex_and_the_controls_at_chance(xlmr):
    for row in xlmr.table("hierarchy", XLMR).itertuples():
        if row.tokens == "real":
            assert row.heldout_accuracy >= 0.8, row
        else:
            assert row.heldout_accuracy == pytest.approx(1 / 8, abs=0.04), row


@pytest.mark.parametrize("model", [XLMR, SMOL])
def test_the_tables_equal_a_plain_computation_from_the_checkpoint(xlmr, smol, model):
    study = xlmr if model == XLMR else smol
    reference = Reference(
        Checkpoint.read(study.path / f"results/cache/models/{model}/checkpoint.json").folder(),
        masked=model == XLMR,
    )
    assert_geometry_agrees(study, model, reference, ["en_fr", "male-female"])
    assert_sweep_agrees(study, model, reference, "en_fr", "fr")


def test_pushing_xlmr_toward_spanish_moves_portuguese_most_among_the_bystanders(xlmr):
    pushed = "source == 'en' and target == 'es' and alpha == 1 and role == 'bystander'"
    assert xlmr.table("leakage", XLMR).query(pushed).set_index("language").log_mass_change.idxmax() == "pt"


def test_the_difference_of_means_turns_most_of_smollm2s_prompts_to_french(smol):
    shares = smol.table("generation", SMOL).query("target == 'fr' and best").set_index("method").target_share
    assert shares["none"] == 0
    assert shares["residual"] > max(0.5, shares["final"])


def test_a_copy_passes_the_audit_without_the_model_cache(smol, tmp_path):
    copy = smol.copy(tmp_path / "copy")
    assert "Nothing was altered or is missing" in copy.isogloss("audit")
    copy.env = {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_CACHE": str(tmp_path / "empty")}
    said = copy.isogloss("audit")
    assert "Nothing that could be checked was altered" in said
    assert "Could not check" in said


def test_no_job_needs_four_gigabytes_and_a_second_run_does_none(xlmr, smol):
    assert max(record["peak_memory_mb"] for record in xlmr.records() + smol.records()) < 4000
    assert xlmr.run("tables") == smol.run() == set()
