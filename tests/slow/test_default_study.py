"""The default study, on its real models."""

import pytest

from isogloss.model.checkpoint import Checkpoint
from support.reference import Reference, assert_geometry_agrees, assert_sweep_agrees
from support.studies import BIN, StudyFolder, execute

pytestmark = pytest.mark.slow
XLMR, SMOL = "xlm-roberta-base", "SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = StudyFolder(tmp_path_factory.mktemp("default"))
    execute(BIN / "isogloss", "init", folder.path)
    folder.run()
    return folder


def test_xlmr_has_linear_separable_languages(study):
    linearity = study.table("linearity", XLMR).query("concept.str.contains('_')")
    assert list(linearity.status) == ["ok"] * 28
    assert linearity.auc.median() >= 0.95
    assert study.table("probes", XLMR).query("contrast == concept").auc.median() >= 0.95
    overlap = study.table("inner_products", XLMR).query("kinship == 'disjoint'").groupby("metric").cosine
    assert overlap.get_group("causal").abs().mean() < overlap.get_group("euclidean").abs().mean()


def test_xlmr_tokens_are_at_their_vertex_and_the_controls_at_chance(study):
    for row in study.table("hierarchy", XLMR).itertuples():
        if row.tokens == "real":
            assert row.heldout_accuracy >= 0.8, row
        else:
            assert row.heldout_accuracy == pytest.approx(1 / 8, abs=0.04), row


@pytest.mark.parametrize("model", [XLMR, SMOL])
def test_the_tables_equal_a_plain_computation_from_the_checkpoint(study, model):
    reference = Reference(
        Checkpoint.read(study.path / f"results/cache/models/{model}/checkpoint.json").folder(),
        masked=model == XLMR,
    )
    assert_geometry_agrees(study, model, reference, ["en_fr", "male-female"])
    assert_sweep_agrees(study, model, reference, "en_fr", "fr")


def test_no_job_needs_four_gigabytes_and_a_second_run_does_none(study):
    assert max(record["peak_memory_mb"] for record in study.records()) < 4000
    assert study.run() == set()
