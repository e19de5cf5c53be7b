"""One training run, followed through what a Trainer and its user do to it."""

import json
import shutil
import zipfile
from contextlib import chdir, suppress
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file
from transformers import AutoModelForCausalLM, AutoTokenizer

from isogloss import layout
from isogloss.analyses.series.drift_tables import drift_rows
from isogloss.analyses.series.scores import Scores
from isogloss.api import Results
from isogloss.audit.export import export_study
from isogloss.audit.graph import OUTDATED, UNCHECKED
from isogloss.audit.verdict import audit
from isogloss.cli.check import check_study
from isogloss.engine.cleaning import Cleaning
from isogloss.engine.dag import Jobs
from isogloss.engine.downloads import MOST_HELD
from isogloss.engine.execution.runner import execute
from isogloss.engine.launch import Launch
from isogloss.engine.outdated import tidy
from isogloss.engine.staleness import Plan
from isogloss.errors import UserError
from isogloss.storage.frames import read_frame
from isogloss.store.job import closure
from isogloss.store.results import keyed_records
from isogloss.study.loading import load_study
from isogloss.study.series_review import series_warnings
from support.adapters import save_adapter
from support.browser import browser, click, find, settled  # noqa: F401
from support.hub import serve_hub
from support.studies import StudyFolder
from support.tiny import save_planted_model
from support.training import HEAD, save_checkpoint, trained_on, turned

pytestmark = pytest.mark.xdist_group("series")
LANGUAGES = {"en": "Germanic", "de": {"family": "Germanic", "name": "<b>$x$"}, "fr": "Romance"}
RUN, BASE = Path("my runs/anna42"), Path("base")
BASES_WEIGHTS = shutil.ignore_patterns("*.safetensors")
TABLES = [f"results/summary/{name}.tsv" for name in ("drift", "series")]


def run(paths=TABLES):
    """Return the jobs that had to compute, as their steps and wildcards."""
    jobs, launch = Jobs.read(load_study()), Launch(None, None, [], "")
    plan, before = Plan(jobs.maker), {record["key"] for record in keyed_records()}
    tidy(plan)
    for job in [job for job in closure(jobs.maker, paths) if not plan.status(job).current]:
        for path in job.outputs.values():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
        execute(json.loads(launch.order(job)))
    return {(new["step"], *new["wildcards"].values()) for new in keyed_records() if new["key"] not in before}


def summary(name, series="run"):
    return read_frame(Path(f"results/summary/{name}.tsv")).query("series == @series")


def moved(series="run"):
    return sorted(summary("drift", series).query("moved == 1")[["step", "language"]].itertuples(index=False))


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    study = StudyFolder(tmp_path_factory.mktemp("series"))
    with chdir(study.path):
        save_planted_model(BASE)
        save_checkpoint(RUN, 500, BASE, turned, {500: 3.0})
        save_checkpoint(RUN, 1000, BASE, trained_on("de", BASE, 8), {500: 3.0, 1000: 2.0})
        study.configure(
            series={"run": {"source": str(RUN), "base": str(BASE)}},
            languages=LANGUAGES,
            relations=[],
            contrasts=["de_en"],
            resamples=99,
        )
        run()
    return study


@pytest.fixture
def study(first_run, tmp_path, monkeypatch):
    copy = first_run.copy(tmp_path / "study")
    monkeypatch.chdir(copy.path)
    return copy


def test_the_trained_language_moved_and_a_turned_space_did_not(study):
    assert moved() == [(1000, "de")]
    assert summary("drift").query("step == 500").drift.max() < 1e-8
    aucs = summary("series").query("measure == 'median_linearity_auc'")
    assert list(aucs.model) == ["run-0", "run-500", "run-1000"]
    assert aucs.value.iloc[1] == pytest.approx(aucs.value.iloc[0], abs=1e-4)


def test_a_step_has_no_forward_pass_and_no_figure_unless_its_series_asks(study):
    jobs = Jobs.read(load_study())
    own = [job for job in jobs.every if "model" in job.wildcards]
    assert not [job for job in own if job.loads_weights or job.step.endswith("_figure")]
    assert set(jobs.targets["geometry"]) == set(jobs.targets["series"]) - set(jobs.targets["fetch"])
    with pytest.raises(UserError, match="list its checkpoint under `models`"):
        jobs.one("states", model="run-500", language="de")
    study.configure(series={"run": study.config["series"]["run"] | {"analyses": ["probes"]}})
    assert len(Jobs.read(load_study()).of("states")) == 3 * 2


def test_check_lets_the_last_step_that_is_left_stand_for_the_series(study, capsys):
    shutil.rmtree(RUN / "checkpoint-1000")
    check_study()
    said = capsys.readouterr().out
    assert "run has 3 steps: 0, 500, 1000." in said
    assert "run-500: 1 of 1 concept" in said


def test_a_notebook_shows_the_drift_and_has_a_deleted_steps_results(study):
    shutil.rmtree(RUN / "checkpoint-500")
    results = Results(study.path)
    assert "1 moved: &lt;b&gt;" in results._repr_html_()
    assert results.figures == ["series/run/drift", "series/run/headlines"]
    assert list(results.table("linearity", "run-500").concept) == ["de_en"]
    assert results.direction("en_de", "run-500").push.any()
    with pytest.raises(UserError, match="checkpoint-500 has been deleted"):
        results.load("run-500")
    with pytest.raises(UserError, match="list its checkpoint under `models`"):
        results.layer_vectors("en_de", "run-1000")


def test_a_new_step_costs_its_own_jobs_and_a_repeated_one_is_named_and_costs_none(study):
    shutil.copytree(RUN / "checkpoint-1000", RUN / "checkpoint-1500")
    assert run() == {("fetch_model", "run-1500"), ("drift_tables",), ("series_table",)}
    assert summary("series_steps").set_index("step").same_weights_as.dropna().to_dict() == {1500: 1000}
    save_checkpoint(RUN, 1500, BASE, trained_on("fr", BASE, 8))
    assert {job[1] for job in run() if job[1:]} == {"run-1500"}
    assert moved() == [(1000, "de"), (1500, "fr")]


def test_deleted_checkpoints_keep_their_results_through_clean_audit_and_export(study, tmp_path):
    before = study.public_files("*.tsv")
    shutil.rmtree(RUN)
    assert run() == set()
    Cleaning.of(Jobs.read(load_study())).carry_out()
    found = audit()
    assert found.passed
    assert not found.having(OUTDATED)
    assert {file.path.parent.name for file in found.having(UNCHECKED)} == {
        "checkpoint-500",
        "checkpoint-1000",
    }

    for folder in (layout.CACHE, *layout.PUBLIC):
        shutil.rmtree(folder, ignore_errors=True)
    assert run() == set()
    assert study.public_files("*.tsv") == before

    export_study(tmp_path / "paper.zip", partial=True)
    with zipfile.ZipFile(tmp_path / "paper.zip") as archive:
        assert not [name for name in archive.namelist() if b"anna42" in archive.read(name)]
        archive.extractall(tmp_path / "export")
    with chdir(tmp_path / "export"):
        assert (found := audit()).passed
        assert not found.having(OUTDATED)


def test_a_language_added_after_a_deletion_is_measured_where_it_can_be(study):
    save_checkpoint(RUN, 2000, BASE, trained_on("es", BASE, 8), {500: 3.5, 1000: 2.0})
    shutil.rmtree(RUN / "checkpoint-500")
    study.configure(series={"run": {"source": str(RUN), "tokenizer": str(BASE)}})
    study.configure(languages=LANGUAGES | {"es": "Romance"})
    run()
    Cleaning.of(Jobs.read(load_study())).carry_out()
    assert (found := audit()).passed
    assert {file.note for file in found.having(OUTDATED)} == {"it was set aside"}
    assert run() == set()
    drift = summary("drift").set_index(["language", "step"])
    assert list(drift.status["es"]) == ["checkpoint_deleted", "first_step", "ok"]
    assert (drift.since["es", 2000], drift.since["de", 2000], drift.moved["de", 1000]) == (1000, 500, 1)
    assert summary("series").groupby("step").value.count()[500] == 0
    assert set(summary("series").dropna(subset="value").step) == {1000, 2000}
    assert "step 2000 is not of the same training run as 1000." in next(series_warnings(load_study()))
    shutil.rmtree(RUN / "checkpoint-1000")
    assert "step 2000 is not of the same training run as 500." in next(series_warnings(load_study()))


def test_the_next_checkpoint_may_have_the_weights_of_a_deleted_one(study):
    """Its unembedding comes from the store, as a stand-in that must lead to the new folder."""
    (RUN / "checkpoint-1000").rename(RUN / "checkpoint-1500")
    assert run() == {("fetch_model", "run-1500"), ("drift_tables",), ("series_table",)}
    assert moved() == [(1000, "de"), (1500, "de")]
    study.configure(languages=LANGUAGES | {"es": "Romance"})
    run(TABLES[:1])
    spanish = summary("drift").query("language == 'es'")
    assert list(spanish.status) == ["first_step", "ok", "checkpoint_deleted", "ok"]


@pytest.mark.slow
def test_of_hub_revisions_only_a_few_unembeddings_are_on_the_disk_at_once(first_run, here):
    base, steps = first_run.path / BASE, range(MOST_HELD + 2)
    commits = {}
    for step in steps:
        folder = save_checkpoint(here / "hub", step, base, trained_on("de", base, 8 if step > 3 else 1, step))
        commits[f"{step:040x}"] = shutil.copytree(base, folder, ignore=BASES_WEIGHTS, dirs_exist_ok=True)
    matrix_bytes = load_file(base / "model.safetensors")[HEAD].nbytes
    held = []

    def matrices():
        return sum(path.stat().st_size == matrix_bytes for path in here.glob("hf/*/pieces/*/*/*-*"))

    def count(_name, *answer):
        with suppress(FileNotFoundError):  # one was dropped meanwhile
            held.append(matrices())
        return answer

    with serve_hub(commits) as hub:
        hub.branches, hub.tamper = {f"step{n}": commit for n, commit in enumerate(commits)}, count
        revisions = dict(enumerate([*hub.branches, "main"]))  # the last two name one commit
        study = StudyFolder(here / "study", {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(here / "hf")})
        study.env["HF_HUB_OFFLINE"] = "0"
        series = {"run": {"source": "org/model", "revisions": revisions, "analyses": []}}
        study.configure(series=series, languages={"en": "Germanic", "de": "Germanic"}, relations=[])
        # With cores to spare and one job at a time for the covariance, downloads would run far ahead.
        study.run("results/summary/drift.tsv", "--cores=16", "--", "--set-threads", "covariance=16")
        assert hub.weight_bytes() == pytest.approx(len(commits) * matrix_bytes, rel=0.05)
        assert max(held) < MOST_HELD
        assert matrices() == 0
        assert "German from step 4" in study.output
        assert "the same weights: steps 5, 6." in study.output
        hub.requests.clear()
        assert study.run("results/summary/drift.tsv") == set()
        assert hub.requests == []


def test_adapters_resized_and_other_vocabularies(study):
    save_adapter(Path("lora/checkpoint-1"), BASE)
    save_adapter(Path("head/checkpoint-1"), BASE, target_modules=["lm_head"])
    model, tokenizer = AutoModelForCausalLM.from_pretrained(BASE), AutoTokenizer.from_pretrained(BASE)
    tokenizer.add_tokens(["und", "Donaudampfer", "die Frau"])
    model.resize_token_embeddings(len(tokenizer))
    for part in (model, tokenizer):
        part.save_pretrained("resized/checkpoint-1")
    other = shutil.copytree(BASE, Path("other/checkpoint-1")) / "tokenizer.json"
    described = json.loads(other.read_bytes())
    ids = described["model"]["vocab"]
    ids["und"], ids["the"] = ids["the"], ids["und"]
    other.write_text(json.dumps(described))
    names = ("lora", "head", "resized", "other")
    study.configure(series={name: {"source": name, "base": str(BASE), "analyses": []} for name in names})
    run()
    lora, head, resized, other = (summary("drift", name).query("step == 1") for name in names)
    assert set(lora.status) == {"same_unembedding"}
    assert lora.moved.isna().all()
    assert list(summary("series_steps", "lora").same_unembedding_as.dropna()) == [0]
    assert head.drift.min() > 1e-4 > resized.drift.max()
    assert set(resized.status) == {"same_unembedding"}  # the added tokens' rows are not compared
    assert other.set_index("language").status["de"] == "other_vocabulary"


def test_the_report_names_the_language_that_moved(study, browser):  # noqa: F811
    run([str(layout.REPORT)])
    browser.get(layout.REPORT.absolute().as_uri())
    (answer,) = find(settled(browser), "#series .answer")
    assert "1 moved: <b>$x$ at step 1000" in answer.text
    assert len(find(browser, "figure")) == 2
    click(browser, find(browser, "#series .answer small a")[0])
    assert len(find(browser, "#tables tr")) == 1 + len(summary("drift"))
    assert browser.get_log("browser") == []


def test_many_steps_and_languages_of_noise_name_no_language():
    rng, ids = np.random.default_rng(0), np.arange(8 * 32 * 4)

    def scores(language, size):
        own = ids[language::32][:12]
        marks = np.zeros(1), rng.random(1)
        return Scores(own, np.ones(12, int), ids, np.sin(ids) + size * rng.normal(size=len(ids)), *marks)

    series = {str(n): {step: scores(n, 0.1 * bool(step)) for step in range(100)} for n in range(16)}
    rows = [row for row in drift_rows(series, list(range(100)), 10) if row["step"]]
    assert sum(row["p"] < 0.05 and row["drift"] > 2 * row["control"] for row in rows) > 10
    assert not any(row["moved"] for row in rows)
