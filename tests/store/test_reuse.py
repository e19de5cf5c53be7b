"""A study takes from other studies' stores what they have computed, and never writes to them."""

import json
import shutil
import zipfile
from contextlib import chdir

import pytest

from isogloss import layout
from isogloss.audit.twin import make_twin
from isogloss.engine.safekeeping import bring_back
from isogloss.engine.staleness import Plan
from isogloss.store import results, reuse
from isogloss.store.hashes import bytes_hash
from isogloss.store.job import Job, closure
from isogloss.store.keys import key_hashes
from isogloss.store.pins import commit_file, kept_commit
from isogloss.store.records import FORMAT_VERSION, read_record, save_record, with_checksum
from support.colleague import as_colleague, needs_a_colleague
from support.hub import serve_hub
from support.inprocess import jobs_of, run_recorded
from support.slurm import QUICK_POLLS, cluster_plan, running_cluster
from support.studies import PUBLIC_DATA, StudyFolder, needs_public_data, released_study

WHITENING = "results/cache/models/planted/whitening.safetensors"
CHECKPOINT = "results/cache/models/planted/checkpoint.json"


def borrower(lender, folder, **changes):
    return lender.copy(folder, results=False).configure(**{"reuse": [str(lender.path)]} | changes)


def on_gpu(study, ran):
    """Those of the jobs that ran which computed, and would have held a GPU."""
    heavy = {str(layout.LOGS / f"{name}.log"): name for name in study.computed(ran)}
    return {heavy[job.log] for job in jobs_of(study).every if job.gpu and job.log in heavy}


def state(folder):
    """The change time also shows a new hard link, and a folder's shows a file that came and went."""
    return {
        path: (path.stat().st_mtime_ns, path.stat().st_ctime_ns, path.is_file() and path.read_bytes())
        for path in (folder, *folder.rglob("*"))
    }


def would_compute(study, path):
    with chdir(study.path):
        jobs = jobs_of(study)
        return Plan(jobs.maker).computes(jobs.maker(path))


def test_the_same_study_elsewhere_computes_nothing_and_outlives_the_other(finished, tmp_path):
    lender = finished.copy(tmp_path / "annas secret")
    study = borrower(lender, tmp_path / "far/away", reuse="../../annas secret")
    before = state(lender.path)
    assert "Nothing would run" in study.isogloss("run", "--dry-run")
    assert study.run() == set()
    assert "warning" not in study.output
    assert state(lender.path) == before
    assert study.public_files("*") == finished.public_files("*")  # with their records

    shutil.rmtree(lender.path)
    shutil.rmtree(study.path / layout.CACHE)
    assert study.run() == set()
    assert "`reuse` names ../../annas secret, where there is no results/store/" in study.output
    found = json.loads(study.isogloss("audit", "--json"))
    assert {file["state"] for file in found["files"] if "outdated" not in file["path"]} == {"ok"}
    study.configure(reuse=["~nobody-of-that-name/study"])
    assert "the targets are current" in study.isogloss("run", "--dry-run")


@pytest.mark.slow
def test_other_names_and_paths_cost_no_gpu_job_and_stay_out_of_the_export(planted, tmp_path):
    lender = planted[0].copy(tmp_path / "annas study")
    (lender.path / "my model").rename(lender.path / "annas model")
    words = lender.path / "data/de {own}.tsv"
    shutil.copy(words, lender.path / "data/annas.tsv")
    languages, small = {"en": "G", "de": {"family": "G", "lexicon": "data/annas.tsv"}}, ["steering"]
    lender.configure(models={"annas": str(lender.path / "annas model")}, languages=languages, analyses=small)
    run_recorded(lender, "tables")
    languages["de"]["lexicon"] = "data/de {own}.tsv"
    study = borrower(lender, tmp_path / "mine", models={"mine": "weights"}, languages=languages)
    (study.path / "annas model").rename(study.path / "weights")

    assert "may yet come from a study under `reuse`" in study.isogloss("run", "--dry-run")
    study.run("fetch")
    assert " 0 of them on a GPU" in study.isogloss("run", "--dry-run")
    assert "gpu=" not in cluster_plan(study.path)
    assert on_gpu(study, study.run("tables")) == set()
    assert study.table("steering", "mine").equals(lender.table("steering", "annas"))
    ours, theirs = (
        read_record(each.path / WHITENING.replace("planted", name))
        for each, name in ((study, "mine"), (lender, "annas"))
    )
    assert (ours["started"], ours["seconds"]) == (theirs["started"], theirs["seconds"])

    shutil.rmtree(lender.path)
    study.isogloss("export", "--partial", tmp_path / "out.zip")
    study.isogloss("audit", tmp_path / "out.zip")
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        assert [name for name in archive.namelist() if b"annas" in archive.read(name)] == []


def test_one_more_language_computes_only_its_own_gpu_jobs(finished, tmp_path):
    languages = finished.config["languages"] | {"es": "Romance"}
    study = borrower(finished, tmp_path / "more", languages=languages)
    targets = [job.first_output for job in jobs_of(study).every if job.step in ("states", "sweep")]
    heavy = on_gpu(study, study.run(*targets))
    assert heavy
    assert all("es" in name.rpartition("/")[2].split("_") for name in heavy), heavy


@pytest.mark.slow
def test_a_job_that_is_found_only_after_a_cpu_job_asks_slurm_for_no_gpu(finished, tmp_path):
    lender = finished.copy(tmp_path / "theirs")
    lender.forget(jobs_of(lender).one("clearance", model="planted").first_output)
    study = borrower(lender, tmp_path / "mine", slurm={"cpu_partition": "cpu", "gpu_partition": "gpu"})
    states = jobs_of(study).one("states", model="planted", language="en").first_output
    with running_cluster() as cluster:
        assert on_gpu(study, cluster.hosting(study).run(states, "--slurm", *QUICK_POLLS)) == set()
        assert {job["Partition"] for job in cluster.jobs().values()} == {"cpu"}


@needs_a_colleague
def test_a_colleagues_study_is_read_where_it_may_be(finished, tmp_path):
    lender = finished.copy(tmp_path / "theirs")
    study = borrower(lender, tmp_path / "mine")
    study.prefix = as_colleague(lender).prefix
    (
        lender.path / results.FILES / read_record(lender.path / layout.REPORT)["outputs"]["report"]["sha256"]
    ).chmod(0)
    before = state(lender.path)
    assert study.run("tables") <= {"report"}
    assert state(lender.path) == before
    assert study.public_files("*.tsv") == finished.public_files("*.tsv")


@pytest.mark.parametrize("harm", ["file", "record", "key", "newer", "freed"])
def test_what_is_damaged_is_not_taken(finished, tmp_path, harm):
    lender = finished.copy(tmp_path / "theirs")
    record = read_record(lender.path / WHITENING)
    stored = lender.path / results.FILES / next(iter(record["outputs"].values()))["sha256"]
    described = lender.path / results.record_file(record["checksum"])
    if harm == "file":
        stored.write_bytes(stored.read_bytes()[:-1] + b"?")
    elif harm == "record":
        described.write_text(described.read_text().replace('"seed": 0', '"seed": 1'))
    elif harm == "key":
        other = read_record(lender.path / CHECKPOINT)["checksum"]
        (lender.path / layout.STORE / "keys" / record["key"]).write_text(other)
    elif harm == "newer":
        save_record(described, record | {"format_version": FORMAT_VERSION + 1})
    else:
        stored.unlink()
    study = borrower(lender, tmp_path / "mine")
    assert would_compute(study, WHITENING)
    assert not would_compute(study.configure(reuse=[str(lender.path), str(finished.path)]), WHITENING)


def test_nothing_is_restored_behind_a_result_that_was_freed_meanwhile(finished, tmp_path, monkeypatch):
    lender = finished.copy(tmp_path / "theirs")
    monkeypatch.chdir((study := borrower(lender, tmp_path / "mine")).path)
    plan = Plan((jobs := jobs_of(study)).maker)
    needed = closure(jobs.maker, jobs.targets["tables"])
    assert not any(map(plan.computes, needed))
    (lender.path / layout.STORE / "keys" / read_record(lender.path / WHITENING)["key"]).unlink()
    restored = bring_back(plan, needed, "")
    assert jobs.maker(CHECKPOINT) in restored
    assert jobs.maker(WHITENING) not in closure(jobs.maker, (job.first_output for job in restored))


@pytest.mark.parametrize(
    ("step", "files", "is_taken"),
    [
        ("lexicon", {"file": "de.tsv"}, True),
        ("lexicon", {"file": "mine.tsv"}, False),
        ("chat_template", {}, False),
    ],
)
def test_a_warning_about_the_other_studys_files_or_network_is_not_taken_over(here, step, files, is_taken):
    job = Job(step, step, 1, "", {}, {"out": "out"}, "", files=files, reuse=["theirs"])
    inputs = {role: {"origin": "user", "path": "de.tsv", "sha256": bytes_hash(b"")} for role in files}
    key = job.key(key_hashes(inputs))
    (here / "theirs").mkdir()
    with chdir("theirs"):
        outputs = {"out": {"path": "out", "sha256": results.add(b"result")}}
        record = {
            "step": step,
            "version": 1,
            "key": key,
            "settings": {},
            "inputs": inputs,
            "outputs": outputs,
        }
        results.enter(key, with_checksum(record | {"warnings": ["de.tsv is short."], "models": {}}))
    assert bool(reuse.obtain(job, key)) == is_taken


@pytest.mark.slow
def test_a_hub_model_keeps_the_commit_that_came_with_it_or_the_studys_own(planted, tmp_path):
    lender = planted[0].copy(tmp_path / "theirs").configure(models={"planted": "org/model"})
    with serve_hub({"a" * 40: lender.path / "my model"}) as hub:
        lender.env = {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "0"}
        lender.run(CHECKPOINT)
    lender.env = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    study, pinned = (borrower(lender, tmp_path / name) for name in ("mine", "pinned"))
    assert study.run(CHECKPOINT) == set()
    with chdir(study.path):
        assert kept_commit("org/model", None, lambda: "b" * 40) == "a" * 40
    results.write_hash(pinned.path / commit_file("org/model", None), "b" * 40)
    assert would_compute(pinned, CHECKPOINT)


@needs_public_data
def test_public_data_comes_along_so_that_the_audit_passes(tmp_path):
    lender = StudyFolder(tmp_path / "theirs").configure(
        models={"m": "org/m"}, languages={"en": "G", "de": "G"}, contexts="ntrex", mirror=str(PUBLIC_DATA)
    )
    contexts = jobs_of(lender).one("contexts", language="de").first_output
    run_recorded(lender, "fetch", lambda path: path == contexts)
    study = borrower(lender, tmp_path / "mine")
    assert study.run(contexts) == set()
    shutil.rmtree(lender.path)
    study.isogloss("audit", study.path / contexts)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.slow
def test_an_earlier_releases_study_is_used_once_its_owner_has_run_it(tmp_path, version):
    lender = released_study(tmp_path / "theirs", version)
    study = borrower(lender, tmp_path / "mine")
    assert "which an earlier isogloss made" in " ".join(study.isogloss("run", "--dry-run").split())
    lender.run("fetch")
    assert on_gpu(study, study.run("whitening")) == set()
    assert "`reuse` names" not in study.output
    study.isogloss("audit")


def test_a_reproduction_takes_nothing_from_another_study(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(borrower(finished, tmp_path / "mine").path)
    assert "reuse" not in StudyFolder(make_twin(None, tmp_path / "scratch", [])).config
