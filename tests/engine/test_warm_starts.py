"""A job that is forked from a warm Python, or runs in a worker, behaves as one that has started its own."""

import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import psutil
import pytest

from isogloss import layout
from isogloss.data.files.progress import CHANNEL
from isogloss.engine.execution.agenda import write_agenda
from isogloss.engine.launch import RUNNER, Launch
from isogloss.errors import CAUSE_PREFIX
from isogloss.storage.tables import read_table
from isogloss.store.job import Job

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="jobs start cold elsewhere")
STEP = """
import json, os, sys, time
from isogloss.errors import UserError

class Model:
    parameters = buffers = modules = lambda _: ()

    def __init__(self, name):
        self.name = name

    def __del__(self):
        open(f"{self.name} freed", "w").close()

def run(step):
    print("said by", step.settings["name"])
    facts = {"warm": "colorsys" in sys.modules, "pid": os.getpid(), "mark": os.environ.get("MARK")}
    facts["inherited"] = hasattr(sys, "left_behind")
    sys.left_behind = bytes(range(256)) * 4096 * step.settings.get("megabytes", 0)
    if model := step.options["model"]:
        step.loaded(step, model, lambda: facts.update(loaded=True) or Model(model))
    exec(step.settings.get("code", ""))
    step.outputs["facts"].write_text(json.dumps(facts))
"""


@pytest.fixture
def start(here, monkeypatch):
    """Starts a job as Snakemake does, with `start.owner` in Snakemake's place."""
    (here / "own_step.py").write_text(STEP)
    monkeypatch.syspath_prepend(here)

    def start(name, libraries=("colorsys",), mark="", pass_fds=(), local=None, model=None, **settings):
        log = f"{layout.LOGS}/{name}.log"
        job = Job(
            name, name, 1, "own_step", {}, {"facts": f"{name}.json"}, log, settings={"name": name, **settings}
        )
        job = replace(job, gpu=bool(model), options={"model": model})
        order = json.loads(Launch(None, None, [], "").order(job, local=local))
        assert order["warm"] is None
        order["warm"] = {"owner": owner.pid, "libraries": libraries}
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "MARK": mark}
        environment |= {CHANNEL: str(pass_fds[0])} if pass_fds else {}
        with open(f"{name}.log", "w") as said:
            process = subprocess.Popen(
                [sys.executable, *RUNNER],
                stdin=subprocess.PIPE,
                stdout=said,
                stderr=said,
                env=environment,
                pass_fds=pass_fds,
            )
        with process.stdin as given:
            given.write(json.dumps(order).encode())
        return process

    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as owner:
        start.owner = owner
        yield start


def facts(here, name):
    return json.loads((here / f"{name}.json").read_text())


def until(holds):
    limit = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < limit
        time.sleep(0.02)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_each_job_has_its_own_log_state_environment_and_benchmark(start, here):
    assert start("first", megabytes=300).wait() == 0
    assert [job.wait() for job in (start("second"), start("third", mark="other"))] == [0, 0]
    for name, mark in (("first", ""), ("second", ""), ("third", "other")):
        assert facts(here, name).items() >= {"warm": True, "inherited": False, "mark": mark}.items()
        assert (here / f"{name}.log").read_text() == f"said by {name}\n"
    peaks = [
        float(read_table(layout.BENCHMARKS / f"{name}.tsv")[0]["max_rss"]) for name in ("first", "second")
    ]
    assert peaks[0] - peaks[1] == pytest.approx(300, abs=30)


@pytest.mark.parametrize(
    ("code", "status", "said"),
    [
        ("raise UserError('Mend it.')", 1, f"{CAUSE_PREFIX}Mend it."),
        ("1 / 0", 1, "ZeroDivisionError"),
        ("os.kill(os.getpid(), 9)", 137, ""),
    ],
)
@pytest.mark.parametrize("model", [None, "heavy"])
def test_a_failure_reaches_snakemake_and_spoils_no_later_job(start, here, code, status, said, model):
    assert start("first", model=model).wait() == 0
    assert start("failing", code=code, model=model).wait() == status
    assert said in (here / "failing.log").read_text()
    assert not (here / "failing.json").exists()
    assert start("next", model=model).wait() == 0
    assert not facts(here, "next")["inherited"]


def test_a_job_runs_cold_where_its_server_cannot_start(start, here):
    assert start("job", libraries=["colorsys", "no_such_library"]).wait() == 0
    assert not facts(here, "job")["warm"]


def test_a_job_ends_with_the_process_that_waits_for_it_and_the_server_with_its_owner(start, here):
    waiting = start("job", code="os.symlink(str(os.getpid()), 'pid'); time.sleep(100)")
    until((here / "pid").is_symlink)
    job = psutil.Process(int(os.readlink("pid")))
    server = job.parent().parent()
    waiting.send_signal(signal.SIGKILL)
    waiting.wait()
    until(lambda: has_ended(job))
    assert not has_ended(server)
    start.owner.communicate()
    until(lambda: has_ended(server))


@pytest.mark.parametrize("model", [None, "heavy"])
def test_progress_reaches_snakemake_and_the_server_keeps_no_pipe_open(start, here, model):
    reading, writing = os.pipe()
    code = (
        "from isogloss.data.files import progress; progress._SECONDS_BETWEEN_LINES = 0; "
        "progress.Progress(progress.Path('own_step.py')).reach(0)"
    )
    assert start("job", pass_fds=[writing], code=code, model=model).wait() == 0
    assert psutil.pid_exists(facts(here, "job")["pid"]) if model else facts(here, "job")["warm"]
    os.close(writing)
    with open(reading, "rb") as pipe:
        assert pipe.read() == b"Reading own_step.py: 0% of 0 MB.\n"


def test_a_worker_loads_a_model_once_and_gives_each_job_its_own_log_and_benchmark(start, here):
    busy = "len(bytes(range(256)) * 4096 * 300); sum(range(20_000_000))"
    assert start("first", model="a", code=busy).wait() == 0
    assert [start(name, model=model).wait() for name, model in (("other", "b"), ("second", "a"))] == [0, 0]
    assert ["loaded" in facts(here, name) for name in ("first", "other", "second")] == [True, True, False]
    assert [line for line in (here / "second.log").read_text().splitlines() if "said" in line] == [
        "said by second"
    ]
    first, second = (read_table(layout.BENCHMARKS / f"{name}.tsv")[0] for name in ("first", "second"))
    assert float(first["max_rss"]) - float(second["max_rss"]) == pytest.approx(300, abs=30)
    assert float(second["cpu_time"]) < float(first["cpu_time"])


def test_jobs_at_the_same_time_get_a_worker_each_and_a_stopped_job_ends_its_own(start, here):
    waiting = start("long", model="a", code="os.symlink(str(os.getpid()), 'pid'); time.sleep(100)")
    until((here / "pid").is_symlink)
    assert start("short", model="a").wait() == 0
    busy, idle = psutil.Process(int(os.readlink("pid"))), psutil.Process(facts(here, "short")["pid"])
    waiting.kill()
    waiting.wait()
    until(lambda: has_ended(busy))
    assert not has_ended(idle)
    start.owner.communicate()
    until(lambda: has_ended(idle))


def _with_agenda(here, spare_megabytes=10_000, **models):
    """A job that loads no weights has the model None."""
    settings = {name: {"precision": "float32"} if model else {} for name, model in models.items()}
    jobs = (
        Job(name, name, 1, "", {}, {}, f"{name}.log", settings=settings[name], options={"model": model})
        for name, model in models.items()
    )
    for name in models:  # as an earlier run leaves them
        (here / f"{name}.log").write_text("old")
        os.utime(here / f"{name}.log", (0, 0))
    write_agenda(here / "agenda", jobs)
    return {"agenda": "agenda", "spare_megabytes": spare_megabytes}


def test_a_model_is_freed_after_its_last_job_and_the_worker_ends_after_the_last_of_all(start, here):
    local = _with_agenda(here, one="a", two="b", three="a", four="b", sweep=None)
    assert [start(name, model=model, local=local).wait() for name, model in (("one", "a"), ("two", "b"))] == [
        0,
        0,
    ]
    assert start("three", model="a", local=local).wait() == 0
    until((here / "a freed").exists)
    assert start("four", model="b", local=local).wait() == 0
    assert not any("loaded" in facts(here, name) for name in ("three", "four"))
    until((here / "b freed").exists)
    worker = psutil.Process(facts(here, "one")["pid"])
    assert start("sweep", model="c", local=local).wait() == 0
    assert facts(here, "sweep")["pid"] == worker.pid
    until(lambda: has_ended(worker))


def test_a_worker_that_crowds_the_memory_holds_one_model_and_does_not_stay_idle(start, here):
    local = _with_agenda(here, 1, one="a", two="b", three="a")
    assert [start(name, model=model, local=local).wait() for name, model in (("one", "a"), ("two", "b"))] == [
        0,
        0,
    ]
    assert (here / "a freed").exists() or facts(here, "one")["pid"] != facts(here, "two")["pid"]
    until(lambda: not psutil.pid_exists(facts(here, "two")["pid"]))


def test_an_idle_worker_gives_its_card_to_another_that_waits_for_it(start, here, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(here))
    claim = "from isogloss.model.cards import claim_cards; assert claim_cards(['only'], 1) == [0]"
    assert [start(name, model="a", code=claim).wait(60) for name in ("one", "two")] == [0, 0]
    assert start("other", model="a", mark="another study", code=claim).wait(60) == 0
    assert not psutil.pid_exists(facts(here, "one")["pid"]) or has_ended(
        psutil.Process(facts(here, "one")["pid"])
    )
