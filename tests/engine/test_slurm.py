"""A small study on a real SLURM cluster, offline."""

import subprocess
import time

import pytest

from support.slurm import QUICK_POLLS, running_cluster
from support.studies import BIN, narrow

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("cluster")]
SITE = {"account": "lab", "cpu_partition": "cpu", "gpu_partition": "gpu", "gpu_type": "a100"}


@pytest.fixture(scope="module")
def cluster():
    with running_cluster() as running:
        yield running


def test_only_gpu_rules_ask_for_one_gpu_and_the_tables_are_a_local_runs(cluster, finished, tmp_path):
    study = finished.copy(tmp_path / "a study", results=False).configure(slurm=SITE)
    study.prefix, before = [cluster.enter], cluster.jobs()
    # A figure costs far more to start than to draw here, so one stands for them all.
    targets = ["tables", "results/models/planted/figures/linearity.png"]
    drawn = {job for job in finished.jobs if "_figure" in job or job == "report"} - {
        "linearity_figure/planted"
    }
    assert study.run(*targets, "--slurm", *QUICK_POLLS) == finished.jobs - drawn
    asked = [
        (job["Comment"].split("_")[1], job["Partition"], job.get("TresPerJob"), job["Account"])
        for number, job in cluster.jobs().items()
        if number not in before
    ]
    on_gpu = [(f"{group}-planted-1", "gpu", "gres:gpu:a100:1", "lab") for group in ("states", "sweeps")]
    on_cpu = [
        (f"{group}-planted-1", "cpu", None, "lab") for group in ("tokens", "directions", "cells", "results")
    ]
    assert sorted(asked) == sorted(on_gpu + on_cpu)
    assert study.public_files("*.tsv") == finished.public_files("*.tsv")
    submitted = {record["slurm_job_id"] for record in study.records()} - {None}
    assert submitted == cluster.jobs().keys() - before.keys()
    passes = {record["key"]: record for record in study.records() if "attention" in record}
    loads = [record["slurm_job_id"] for record in passes.values() if "weights_loaded_by" not in record]
    assert len(passes) > len(loads) == len(set(loads)) == len(on_gpu)
    assert "was given a GPU" in study.output  # the cluster's GPUs are stand-ins
    assert study.configure(slurm=SITE | {"gpu_type": None, "max_jobs": 2}).run(*targets, "--slurm") == set()


def test_a_cancelled_group_keeps_its_finished_members_and_the_same_command_resumes(
    cluster, finished, tmp_path
):
    study = finished.copy(tmp_path / "study")
    study.configure(slurm={"gres": "gpu:a100:1", "gpu_partition": "gpu"}, steering={"top_k": 4})
    study.prefix, before = [cluster.enter], cluster.jobs()
    arguments = ["results/models/planted/tables/steering.tsv", "--slurm", *QUICK_POLLS]
    words = [cluster.enter, BIN / "isogloss", "run", "-d", study.path, *arguments]

    launch = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    with launch, study.held_after_a_sweep(launch, top_k=4) as locks:
        ((number, job),) = [item for item in cluster.jobs().items() if item[0] not in before]
        subprocess.check_call([cluster.enter, "scancel", number])
        while cluster.jobs()[number]["JobState"] != "CANCELLED":
            time.sleep(0.2)
        locks.close()  # the report of what is current waits for them too
        output = launch.communicate(timeout=300)[0]
    assert (job["TresPerNode"], job.get("TresPerJob")) == ("gres:gpu:a100:1", None)
    assert launch.returncode == 1
    assert "It was cancelled" in output
    kept = study.swept(top_k=4)
    assert 0 < len(kept) < 4
    assert narrow(study.run(*arguments)) == study.swept(top_k=4) - kept
    assert study.public_files("steering.tsv") == finished.public_files("steering.tsv")


def test_a_variant_that_only_shares_results_asks_for_no_gpu(cluster, finished, tmp_path):
    """Its directions are computed, and turn out to be the study's own."""
    study = finished.copy(tmp_path / "study").configure(slurm=SITE, variants={"v": {"min_pairs": 11}})
    study.prefix, before = [cluster.enter], cluster.jobs()
    table = "results/variants/v/models/planted/tables/steering.tsv"
    computed = study.computed(study.run(table, "--slurm", *QUICK_POLLS))
    assert {job.split("/")[2] for job in computed} == {"direction"}
    asked = [job for number, job in cluster.jobs().items() if number not in before]
    assert {(job["Partition"], job.get("TresPerJob")) for job in asked} == {("cpu", None)}
    assert len(set(study.public_files("steering.tsv").values())) == 1


def test_a_wrong_partition_is_named_before_anything_runs(cluster, finished, tmp_path):
    study = finished.copy(tmp_path / "study", results=False).configure(slurm=SITE | {"gpu_partition": "gup"})
    study.prefix = [cluster.enter]
    assert study.run("--slurm", ok=False) == set()
    assert "invalid partition specified: gup" in study.output
