"""A study in a group's folder."""

import errno
import json
import os

import pytest

from isogloss import layout
from isogloss.errors import system_cause
from support.colleague import as_colleague, needs_a_colleague, share, under_umask

STATES = "results/cache/models/planted/languages/de/states.safetensors"


@pytest.mark.parametrize(("umask", "mode"), [("002", 0o664), ("077", 0o600)])
@pytest.mark.slow
def test_every_file_follows_the_umask(planted, tmp_path, umask, mode):
    study = under_umask(planted[0].copy(tmp_path / "study"), umask)
    study.isogloss("run", STATES, "results/cache/models/planted/whitening.safetensors")
    study.isogloss("export-vector", "en", "de", vector := study.path / "results/../de.safetensors")
    files = [path for path in (vector, *(study.path / "results").rglob("*")) if path.is_file()]
    assert {path.stat().st_mode & 0o777 for path in files} == {mode}


@needs_a_colleague
@pytest.mark.parametrize("closed", ["my model", "my model/model.safetensors", "data"])
def test_what_a_colleague_may_not_read_is_unchecked(finished, tmp_path, closed):
    study = finished.copy(tmp_path / "study")
    share(study)
    (study.path / closed).chmod(0o700)
    found = json.loads(as_colleague(study).isogloss("audit", "--json"))
    doubtful = {file["path"]: file["state"] for file in found["files"] if file["state"] != "ok"}
    assert set(doubtful.values()) == {"unchecked"}
    assert all(path.startswith(closed) for path in doubtful)


@needs_a_colleague
@pytest.mark.slow
def test_a_colleague_is_told_why_they_cannot_run_and_then_can(finished, tmp_path):
    study = finished.copy(tmp_path / "study")
    study.run()
    (study.path / "my model/model.safetensors").chmod(0o644)
    colleague = as_colleague(study.configure(min_pairs=11))
    said = colleague.isogloss("run", ok=False)
    assert str(layout.STUDY_LOCK) in said
    assert "chmod -R g+rwX" in said
    share(study)
    ran = study.computed(colleague.run("results/models/planted/tables/linearity.tsv"))
    assert "direction/planted/de_en" in ran
    assert not [job for job in ran if job.startswith(("unembedding", "covariance", "states"))]


@pytest.mark.parametrize(
    ("number", "said"), [(errno.ENOSPC, "disk is full"), (errno.EDQUOT, "quota"), (errno.EROFS, "read-only")]
)
def test_a_fault_of_the_machine_has_a_remedy(number, said):
    assert said in system_cause(OSError(number, os.strerror(number), "results/x"))


def test_a_full_disk_is_named_as_the_cause(finished, tmp_path):
    study = finished.copy(tmp_path / "study").configure(min_pairs=11)
    study.prefix = ["prlimit", "--fsize=100"]  # as near as a test can come
    assert "Free some space" in study.isogloss("run", ok=False)
    study.prefix = []
    study.isogloss("audit")
