"""Interruptions lose no finished work, and leave nothing half-written in a result's place."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest

from isogloss.cli.failures import explain_failure
from support.studies import BIN

pytestmark = pytest.mark.xdist_group("finished")
TARGET = "results/models/planted/tables/steering.tsv"


@contextmanager
def half_way(study):
    words = [
        BIN / "isogloss",
        "run",
        "-d",
        study.configure(steering={"top_k": 4}).path,
        "--cores",
        "1",
        TARGET,
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(words, start_new_session=True, **pipes) as launch:
        while not study.swept(top_k=4) and launch.poll() is None:
            time.sleep(0.1)
        time.sleep(0.5)
        yield launch


def assert_resumes(study, finished):
    kept = study.swept(top_k=4)
    assert 0 < len(kept) < 4
    assert not (study.path / TARGET).exists()
    assert study.run(TARGET) == study.swept(top_k=4) - kept | {"steering_tables/planted"}
    assert study.public_files("steering.tsv") == finished.public_files("steering.tsv")


def test_ctrl_c(finished, tmp_path):
    study = finished.copy(tmp_path / "study")
    with half_way(study) as launch:
        os.killpg(launch.pid, signal.SIGINT)
        output = launch.communicate(timeout=100)[0]
    assert launch.returncode == 130
    assert "the same command resumes" in output
    assert "Traceback" not in output
    assert_resumes(study, finished)


def test_a_second_run_is_refused_and_a_killed_one_says_how_to_go_on(finished, tmp_path):
    study = finished.copy(tmp_path / "study")
    with half_way(study) as launch:
        os.killpg(launch.pid, signal.SIGSTOP)
        try:
            assert study.run(TARGET, ok=False) == set()
        finally:
            os.killpg(launch.pid, signal.SIGKILL)
    assert "Another run is using this study" in study.output
    assert "-- --unlock" in study.isogloss("run", TARGET, ok=False)
    study.isogloss("run", "--", "--unlock")
    assert_resumes(study, finished)


@pytest.mark.parametrize(
    ("slurm_says", "own_log", "cause", "ran_out"),
    [
        ("*** JOB 7 ON n CANCELLED AT 2026-01-01T00:00:00 DUE TO TIME LIMIT ***", "", "time limit", True),
        ("slurmstepd: error: Detected 1 oom_kill event in StepId=7.0", "", "too much memory", True),
        ("*** JOB 7 ON n CANCELLED AT 2026-01-01T00:00:00 ***", "", "cancelled", False),
        (
            "Error in rule",
            "Traceback (most recent call last):\n  File x\nValueError: odd\nmore",
            "ValueError: odd",
            False,
        ),
    ],
)
def test_why_a_group_failed(here, slurm_says, own_log, cause, ran_out):
    (here / "results").mkdir()
    (here / "slurm.log").write_text(slurm_says)
    (here / "1.log").write_text(own_log)
    members = [{"jobid": index, "rule_name": "sweep", "log": [f"{index}.log"]} for index in range(3)]
    failure = explain_failure({"job_error_info": members, "aux_logs": ["slurm.log"]}, {})
    assert cause in failure.cause
    assert (failure.ran_out, failure.log.name) == (ran_out, "1.log" if own_log else "slurm.log")
