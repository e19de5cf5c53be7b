"""A study keeps a copy of an unembedding only where no checkpoint holds it."""

import shutil
from pathlib import Path

import pytest

from isogloss.audit.graph import FAULTS
from isogloss.audit.verdict import audit
from isogloss.engine.cleaning import Cleaning
from isogloss.engine.dag import Jobs
from isogloss.engine.staleness import Plan
from isogloss.errors import UserError
from isogloss.model.unembedding import read_unembedding
from isogloss.storage.stand_ins import StandIn
from isogloss.store import results
from isogloss.store.hashes import sha256
from isogloss.store.migrate import migrate_store
from isogloss.store.records import read_record
from isogloss.study.loading import load_study
from support.adapters import save_adapter
from support.inprocess import make
from support.studies import StudyFolder, released_study
from support.tiny import save_random_model


def matrix_of(model):
    return Path(f"results/cache/models/{model}/unembedding.safetensors")


@pytest.mark.parametrize("version", [1, 2])
def test_cleaning_frees_an_earlier_releases_copy_and_changes_no_key_or_record(here, version):
    released_study(here, version)
    migrate_store((jobs := Jobs.read(load_study())).maker)
    path = matrix_of("tiny")
    matrix, checksum = read_unembedding(path).clone(), sha256(path)
    beside = Path("results/cache").rglob("*.provenance.json")
    records = {each: each.read_bytes() for each in beside if not each.name.startswith("logits.")}  # freed too
    statuses = list(map(Plan(jobs.maker).status, jobs.every))
    cleaning = Cleaning.of(jobs)
    assert cleaning.freed_bytes() > matrix.nbytes
    cleaning.carry_out()
    copies = (each for each in (path, results.FILES / checksum) if each.exists())
    assert all(each.stat().st_size < 300 for each in copies)
    assert read_unembedding(path).equal(matrix)
    assert list(map(Plan(jobs.maker).status, jobs.every)) == statuses
    assert {each: each.read_bytes() for each in records} == records
    assert not audit(jobs=jobs).having(*FAULTS)
    assert not Cleaning.of(jobs).matrices

    path.unlink()  # computed again, it has the hash that the copy had
    results.forget(read_record(path)["key"])
    make(jobs, str(path))
    assert StandIn.read(path).sha256 == checksum


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_adapters_matrix_is_kept_although_its_merged_model_needs_only_a_stand_in(here):
    base = save_random_model(Path("base"), "llama", tied=False)
    merged = save_adapter(Path("adapter"), base, target_modules=["lm_head"]).merge_and_unload()
    merged.save_pretrained(shutil.copytree(base, "merged"))
    study = StudyFolder(here).configure(
        models={"a": "adapter", "m": "merged"}, languages={"en": "G", "de": "G"}
    )
    jobs, paths = Jobs.read(load_study()), [str(matrix_of("m")), str(matrix_of("a"))]
    make(jobs, *paths)
    assert sha256(paths[0]) == sha256(paths[1])
    assert not Cleaning.of(jobs).matrices

    study.configure(models={"m": "merged"})
    Cleaning.of(Jobs.read(load_study())).carry_out()
    assert StandIn.read(results.FILES / sha256(paths[0]))
    study.configure(models={"a": "adapter", "m": "merged"})
    make(Jobs.read(load_study()), *paths)
    assert read_unembedding(matrix_of("a")).equal(merged.lm_head.weight)


def test_a_job_stores_nothing_if_the_checkpoint_is_changed_and_put_back_under_it(here, monkeypatch):
    weights = save_random_model(Path("model"), "llama") / "model.safetensors"
    StudyFolder(here).configure(models={"m": "model"}, languages={"en": "G", "de": "G"})
    make(jobs := Jobs.read(load_study()), str(matrix_of("m")))
    monkeypatch.setattr(
        "isogloss.model.steps.covariance.run", lambda _: weights.write_bytes(weights.read_bytes())
    )
    with pytest.raises(UserError, match="safetensors changed during the run"):
        make(jobs, "results/cache/models/m/whitening.safetensors")
