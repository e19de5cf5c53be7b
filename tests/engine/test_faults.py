"""Interruptions and changes under a run lose no finished work, and leave no wrong result."""

import importlib
import json
import os
import re
import signal
import subprocess
from contextlib import chdir, contextmanager

import psutil
import pytest

from isogloss import layout
from isogloss.engine.execution.runner import execute
from isogloss.engine.launch import Launch
from isogloss.errors import UserError
from support.inprocess import jobs_of, run_recorded
from support.studies import BIN, ROOT
from support.tiny import save_planted_model

TARGET = "results/models/planted/tables/steering.tsv"


UNRELATED = "results/cache/languages/de/contexts.tsv"


@contextmanager
def half_way(study, *targets):
    words = [
        BIN / "isogloss",
        "run",
        "-d",
        study.configure(steering={"top_k": 4}).path,
        "--cores",
        "1",
        TARGET,
        *targets,
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with (
        subprocess.Popen(words, start_new_session=True, **pipes) as launch,
        study.held_after_a_sweep(launch, top_k=4) as launch.held,
    ):
        yield launch


def assert_resumes(study, finished):
    kept = study.swept(top_k=4)
    assert 0 < len(kept) < 4
    assert not (study.path / TARGET).exists()
    assert study.run(TARGET) == study.swept(top_k=4) - kept | {"steering_tables/planted"}
    assert study.public_files("steering.tsv") == finished.public_files("steering.tsv")


@pytest.mark.slow
def test_ctrl_c(finished, tmp_path):
    study = finished.copy(tmp_path / "study")
    with half_way(study) as launch:
        os.killpg(launch.pid, signal.SIGINT)
        output = launch.communicate(timeout=100)[0]
    assert launch.returncode == 130
    assert "the same command resumes" in output
    assert "Traceback" not in output
    assert_resumes(study, finished)


@pytest.mark.slow
def test_a_second_run_is_refused_and_a_killed_one_resumes(finished, tmp_path):
    study = finished.copy(tmp_path / "study")
    with half_way(study) as launch:
        os.killpg(launch.pid, signal.SIGSTOP)
        try:
            config = study.config
            for words in (["add-language", "es", "--family", "Romance"], ["clean"]):
                assert "Another run is using this study" in study.isogloss(*words, ok=False)
            assert study.config == config
            plain = [BIN / "snakemake", "-c", "1", "-s", ROOT / "Snakefile", UNRELATED]
            assert (
                "Another run" in subprocess.run(plain, cwd=study.path, capture_output=True, text=True).stderr
            )
            assert study.run(UNRELATED, ok=False) == set()
        finally:
            os.killpg(launch.pid, signal.SIGKILL)
    assert "Another run is using this study" in study.output
    assert "is dead" in study.isogloss("status")
    assert_resumes(study, finished)


@pytest.mark.slow
def test_the_lock_outlives_a_killed_run_while_its_snakemake_or_a_job_goes_on(finished, tmp_path):
    study = finished.copy(tmp_path / "study")
    with half_way(study) as launch:
        (engine,) = psutil.Process(launch.pid).children()
        try:
            for process in (launch, engine):
                process.kill()
                assert "Another run is using this study" in study.isogloss("run", "--", "--unlock", ok=False)
                assert study.run(UNRELATED, ok=False) == set()
        except BaseException:
            os.killpg(launch.pid, signal.SIGKILL)
            raise
        assert "Stopped the run" in study.isogloss("stop")
    assert_resumes(study, finished)


@pytest.mark.slow
def test_a_config_that_changes_stops_the_jobs_that_it_touches(finished, tmp_path):
    study = finished.copy(tmp_path / "study")
    study.forget(untouched := "results/models/planted/tables/probes.tsv")
    with half_way(study, untouched) as launch:
        study.configure(steering={"top_k": 5})
        launch.held.close()
        output = launch.communicate(timeout=100)[0]
    assert launch.returncode == 1
    assert "config/config.yaml changed during the run. Run the study again." in output
    assert (study.path / untouched).exists()
    assert len(study.swept(top_k=4)) < 4
    assert study.run(TARGET) == set()
    assert study.public_files("top_tokens.tsv") == finished.public_files("top_tokens.tsv")


@pytest.mark.parametrize(
    ("step", "name", "put_back"),
    [
        ("model.steps.unembedding", "my model/model.safetensors", False),
        ("model.steps.unembedding", "my model/model.safetensors", True),
        ("data.steps.lexicon", "data/de {own}.tsv", True),
        ("model.steps.covariance", "results/cache/models/planted/vocabulary.json", False),
    ],
)
def test_a_file_that_changes_under_a_job_leaves_no_result(
    planted, tmp_path, monkeypatch, step, name, put_back
):
    study, module = planted[0].copy(tmp_path / "study"), importlib.import_module(f"isogloss.{step}")
    path, work, keys = study.path / name, module.run, []

    def disturbed(step):
        content = path.read_bytes()
        work(step)
        path.write_bytes(content if put_back else content + b" ")
        keys.append(step.key)

    monkeypatch.setattr(module, "run", disturbed)
    with pytest.raises(UserError, match=re.escape(f"{name} changed during the run")):
        run_recorded(study, "linearity")
    assert not (study.path / layout.STORE / "keys" / keys[-1]).exists()


def test_code_that_was_edited_since_the_launch_does_not_run(planted, tmp_path):
    study = planted[0].copy(tmp_path / "study")
    order = json.loads(Launch(None, None, [], "").order(jobs_of(study).one("contexts", language="de")))
    order["recorded"]["code"] = "as it was"
    with chdir(study.path), pytest.raises(UserError, match="The code of contexts changed during the run"):
        execute(order)


def test_weights_that_are_replaced_between_jobs_stop_the_next_and_a_run_repairs_it(planted, tmp_path):
    study = planted[0].copy(tmp_path / "study")
    run_recorded(study, "whitening")
    save_planted_model(study.path / "my model", seed=1)
    states = jobs_of(study).one("states", model="planted", language="de")
    study.run(states.inputs["contexts"])
    with chdir(study.path), pytest.raises(UserError, match="safetensors changed during the run"):
        execute(json.loads(Launch(None, None, [], "").order(states)) | {"scipy": True})
    assert study.computed(study.run("whitening")) >= {"unembedding/planted", "covariance/planted"}


def test_a_dry_run_and_an_audit_need_to_write_nothing(finished, tmp_path):
    """Permissions do not bind root, so the place for scratch files is blocked and the rest is compared."""
    study = finished.copy(tmp_path / "study").configure(seed=1)
    (study.path / ".snakemake").write_text("")

    def state():
        return {path: path.lstat().st_ctime_ns for path in study.path.rglob("*")}

    before = state()
    assert "changed setting: seed" in study.isogloss("run", "--dry-run")
    study.isogloss("audit")
    study.isogloss("clean", "--dry-run")
    assert state() == before
    (study.path / ".snakemake").unlink()
    assert "This was a dry-run" in study.isogloss("run", "--", "-np")
    assert study.public_files("*") == finished.public_files("*")
