"""A step's results change only with its version."""

import json

import pytest

from isogloss.engine.code_digest import CHECKED
from support import golden
from support.inprocess import jobs_of

pytestmark = pytest.mark.xdist_group("golden")
GOLDEN = json.loads(golden.GOLDEN.read_bytes())


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = golden.golden_study(tmp_path_factory.mktemp("golden"))
    study.found, study.digests = golden.measure(study)
    return study


def test_every_step_gives_the_results_of_its_version(study):
    silent, differing = golden.compare(GOLDEN, study.found)
    assert not silent, golden.complaint(silent)
    assert not differing, "Run `make golden`."
    assert study.digests == json.loads(CHECKED.read_bytes()), "Run `make golden`."
    assert set(study.digests) == {job.step for job in jobs_of(study).every if job.kept}


def test_a_changed_estimator_is_laid_at_its_own_step_unless_its_version_rose(study, tmp_path, monkeypatch):
    changed = study.copy(tmp_path / "copy")
    for job in jobs_of(changed).of("linearity_tables"):
        record = json.loads((changed.path / f"{job.outputs['pairs']}.provenance.json").read_bytes())
        (changed.path / f"results/store/keys/{record['key']}").unlink(missing_ok=True)  # steps may share one
    from isogloss.analyses.linearity import linearity_tables as tables

    monkeypatch.setattr(tables, "auc", lambda *scores, real=tables.auc: real(*scores) - 0.001)
    found, _ = golden.measure(changed)
    silent, differing = golden.compare(GOLDEN, found)
    assert {job.partition("/")[0] for job in silent} == {"linearity_tables"}
    assert "headline_table/tiny" in differing
    for job in silent:
        found[job]["version"] += 1
    assert golden.compare(GOLDEN, found)[0] == []
