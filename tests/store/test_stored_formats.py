"""What was stored in a released format opens whole. The fixtures are never made again."""

import io
import json
import shutil
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest

from isogloss import __version__, layout
from isogloss.api import Results
from isogloss.engine.cleaning import all_files
from isogloss.engine.execution.runner import execute
from isogloss.engine.launch import Launch
from isogloss.engine.staleness import Plan
from isogloss.errors import UserError
from isogloss.store import migrate, results
from isogloss.store.hashes import sha256
from isogloss.store.records import FORMAT_VERSION, read_record, write_record
from isogloss.study.analysis_names import PAIRWISE
from support.inprocess import jobs_of
from support.studies import ROOT, StudyFolder, released_study, steps

TABLE = "results/summary/references.tsv"
NEW_VERSIONS = ("vocabulary", "lexicon", "contexts", "relation", "generation")
LAST_DIGIT = {"rtol": 1e-6, "atol": 1e-8}  # the fixture was computed on another processor


def changed_columns(before, after):
    """Among those that the table had, on the rows that it had."""
    old, new = (pd.read_csv(io.BytesIO(each), sep="\t") for each in (before, after))
    if "measure" in old:
        old = old[~old.measure.str.startswith("generation")].reset_index(drop=True)
    for kind in old.columns.intersection(["measure", "role", "method"]):
        new = new[new[kind].isin(old[kind])].reset_index(drop=True)
    for column in old:
        try:
            pd.testing.assert_series_equal(old[column], new[column], check_dtype=False, **LAST_DIGIT)
        except AssertionError:
            yield column


@pytest.mark.filterwarnings("ignore:.*is out of date")
def test_an_export_in_format_1(tmp_path):
    shutil.copytree(ROOT / "tests/fixtures/format-1", tmp_path / "export")
    said = StudyFolder(tmp_path / "export").isogloss("audit", TABLE)
    assert "lexicon × 2" in said
    assert "left out of the export on purpose" in said
    table = Results(tmp_path / "export").table("references").set_index("reference")
    assert table.similarity["mine"] == 0.5


@pytest.mark.slow
def test_a_study_finished_in_format_1_only_generates_again_and_audits_and_exports(tmp_path):
    study = released_study(tmp_path / "study")
    made = study.public_files("*.tsv")
    records = {
        path: path.read_bytes()
        for path in study.path.glob(f"results/cache/**/*{layout.RECORD_SUFFIX}")
        if json.loads(path.read_bytes())["step"] not in NEW_VERSIONS
    }
    linearity = study.table("linearity", "tiny")

    def sound(archive):
        found = json.loads(study.isogloss("audit", "--json"))
        assert found["edited"] == []
        assert all("never made" in limit for limit in found["not_compared"])
        study.isogloss("export", tmp_path / archive)
        study.isogloss("audit", tmp_path / archive)
        return {file["path"] for file in found["files"] if file["state"] != "ok"}

    assert " 1 of them on a GPU" in study.isogloss("run", "--dry-run")
    sound("before.zip")
    with pytest.warns(UserWarning, match="out of date"):
        assert Results(study.path).table("linearity").equals(linearity)

    assert steps(study.run()).isdisjoint({"unembedding", "covariance", "states", "sweep"})
    assert study.output.count("warning") == 1
    assert "The meaning of generated text is not scored" in study.output  # the Hub is out of reach
    assert all(path.startswith(str(layout.OUTDATED)) for path in sound("after.zip"))
    assert {path: path.read_bytes() for path in records} == records
    now = study.public_files("*.tsv")
    changed = {
        (Path(path).stem, column) for path in made for column in changed_columns(made[path], now[path])
    }
    judged = {(table, column) for table, column in changed if table in ("generation", "generated_texts")}
    assert changed - judged == {("inner_products", column) for column in ("cosine", "p", "q")}
    # Format 1 summed the shuffled rows in float32. No other cosine may change.
    products = "results/models/tiny/tables/inner_products.tsv"
    before, after = (pd.read_csv(io.BytesIO(each[products]), sep="\t") for each in (made, now))
    is_shuffled = before.metric.str.startswith("shuffled")
    pd.testing.assert_series_equal(before.cosine[~is_shuffled], after.cosine[~is_shuffled], **LAST_DIGIT)
    assert (before.cosine - after.cosine).abs().max() < 1e-6
    assert judged.isdisjoint(("generated_texts", column) for column in ("prompt", "text", "log_likelihood"))

    # What format 1 computed is now held by key, and the way back to it is kept.
    old = "results/outdated/models/tiny/figures/separability/causal.png"
    said = study.configure(seed=1).isogloss("audit", old)
    assert "the setting `seed` of separability_tables has changed" in said
    assert "by separability_figure, seed 0\n" in said
    # Where this processor made one of its inputs again with the same bytes, both releases are named.
    overlap = "results/models/tiny/tables/overlap.tsv"
    also = f", {__version__}" if now[overlap] == made[overlap] else "\n"
    assert f"isogloss: 0.1.0 at de7b3977cc22a99e6{also}" in said
    assert "`seed` was 0, and is 1" in study.isogloss("audit", old.replace("outdated/", ""))
    study.configure(seed=0)
    study.configure(covariance_rows="all").run("whitening")
    assert study.configure(covariance_rows="ordinary").run() == set()


@pytest.mark.slow
def test_a_study_finished_in_format_2_keeps_its_heavy_results_whatever_lies_beside_its_model(tmp_path):
    """Its keys counted the model's notes.txt and run_args.json."""
    study, states = (
        released_study(tmp_path / "study", 2),
        "results/cache/models/tiny/languages/de/states.safetensors",
    )
    (study.path / "tiny/notes.txt").write_text("Trained on Tuesday.")
    (study.path / "tiny/run_args.json").unlink()
    old = json.loads(study.isogloss("audit", "--json"))
    assert old["edited"] == []
    found = {file["path"]: file["state"] for file in old["files"]}
    assert found["results/cache/models/tiny/unembedding.safetensors"] == "ok"
    StudyFolder(study.path / "export").isogloss("audit")
    assert "report.html is left out" in study.isogloss("export", tmp_path / "before.zip")
    study.isogloss("audit", tmp_path / "before.zip")
    assert "`isogloss run leakage` corrects it" in study.isogloss("predict", "en", "de", ok=False)

    assert " 1 of them on a GPU" in study.isogloss("run", "--dry-run")
    assert steps(study.run()).isdisjoint({"fetch_model", "unembedding", "covariance", "states", "sweep"})
    assert (study.path / states).stat().st_mode == layout.record(study.path / states).stat().st_mode
    assert "de.safetensors  [ok]" in study.isogloss("audit", study.path / "de.safetensors")
    assert study.computed(study.configure(seed=1).run(states)) == {"contexts/de"}  # by its new version


@pytest.mark.filterwarnings("ignore:.*is out of date")
def test_an_export_in_format_2_opens_and_reproduces(tmp_path):
    study = released_study(tmp_path, 2)
    shutil.copytree(study.path / "tiny", study.path / "export/tiny")
    assert len(Results(study.path / "export").table("linearity")) == 4
    said = StudyFolder(study.path / "export").isogloss("audit", TABLE, "--reproduce")
    assert "Reproduced: 1 identical." in said


@pytest.mark.parametrize("version", [1, 2])
def test_no_gpu_job_is_due_but_for_generated_text_whose_numbers_were_wrong(version, tmp_path):
    study = released_study(tmp_path, version)
    others = [name for name in PAIRWISE if name != "generation"]
    assert " 0 of them on a GPU" in study.isogloss("run", *others, "--dry-run")


def test_a_variant_shares_what_format_1_computed(tmp_path):
    study = released_study(tmp_path).configure(variants={"v": {"homographs": "drop"}})
    states = "results/cache/variants/v/models/tiny/languages/de/states.safetensors"
    assert " 0 of them on a GPU" in study.isogloss("run", states, "--dry-run")
    computed = {job.removeprefix("variants/v/") for job in study.computed(study.run(states))}
    assert steps(computed) <= {*NEW_VERSIONS, "clearance"}
    study.isogloss("audit", states)


def test_a_newer_record_is_refused_with_the_remedy(tmp_path):
    write_record(tmp_path / "table.tsv", {"format_version": FORMAT_VERSION + 1})
    assert layout.record(tmp_path / "table.tsv").exists()
    with pytest.raises(UserError, match="Upgrade isogloss"):
        read_record(tmp_path / "table.tsv")


@pytest.mark.parametrize(("misread", "due"), [("rwkv", set()), ("rwkv llama", {"states"})])
def test_an_upgrade_recomputes_only_the_architectures_that_were_misread(
    finished, tmp_path, monkeypatch, misread, due
):
    study = finished.copy(tmp_path / "study")
    monkeypatch.setitem(migrate._MISREAD, "states", misread)
    jobs = jobs_of(study)
    states = jobs.one("states", model="planted", language="de")

    def computing():
        with chdir(study.path):
            return {job.step for job in (states, *jobs.of("covariance")) if Plan(jobs.maker).computes(job)}

    assert computing() == set()
    with chdir(study.path):
        old = read_record(states.first_output)
        del old["self_checked"]
        for path in states.outputs.values():
            write_record(path, old)
        results.keep(old["key"], read_record(states.first_output))
    assert computing() == due
    with chdir(study.path):  # in this process, which has the changed list
        execute(json.loads(Launch(None, None, [], "").order(states)))
    assert computing() == set()


@pytest.mark.parametrize(
    ("config", "wrong"),
    [
        ({"model_type": "xlm-roberta"}, set()),
        ({"model_type": "xlm-roberta", "is_decoder": True}, {"generation"}),
        ({"model_type": "fnet"}, {"states"}),
        ({"model_type": "mllama"}, {"generation"}),
        ({"model_type": "llava", "num_hidden_layers": 4, "vision_config": {"num_hidden_layers": 3}}, set()),
        (
            {"model_type": "x", "num_hidden_layers": 4, "vision_config": {"num_hidden_layers": 4}},
            {"generation"},
        ),
    ],
)
def test_which_old_results_were_wrong(tmp_path, config, wrong):
    (tmp_path / "config.json").write_text(json.dumps(config))
    models = {"m": {"source": str(tmp_path), "commit": None, "files": {}}}
    records = ({"step": step, "models": models} for step in ("covariance", "states", "generation"))
    assert {record["step"] for record in records if migrate.was_misread(record)} == wrong


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.slow
def test_clean_frees_an_old_studys_base_logits_and_its_heavy_results_still_stand(version, tmp_path):
    study = released_study(tmp_path, version)
    logits = list(study.path.glob("results/cache/models/*/languages/*/logits.safetensors"))
    hashes = {sha256(path) for path in logits}
    assert hashes
    study.isogloss("clean")
    assert hashes.isdisjoint(map(sha256, all_files(study.path / layout.RESULTS)))
    states = {file["state"] for file in json.loads(study.isogloss("audit", "--json"))["files"]}
    assert states.isdisjoint({"altered", "missing"})
    assert steps(study.run("steering")).isdisjoint({"unembedding", "covariance", "states", "sweep"})
    fewer = study.configure(steering=study.config.get("steering", {}) | {"contexts": 5}).run("steering")
    assert steps(fewer) & {"states", "sweep"} == {"sweep"}
    assert set(study.table("steering", "tiny").n_contexts) == {5}
