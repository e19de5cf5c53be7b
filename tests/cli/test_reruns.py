"""What the commands do with a study that has already finished."""

import os
import time

import pytest

from isogloss import layout
from support.inprocess import run_recorded
from support.studies import BIN, ROOT, execute, narrow, steps


def test_a_second_run_does_no_job_nor_does_plain_snakemake(finished):
    assert finished.run() == set()
    assert "Nothing to do" in finished.output
    plain = [BIN / "snakemake", "--cores", "2", "--snakefile", ROOT / "Snakefile"]
    assert "Nothing to be done" in execute(*plain, cwd=finished.path)


def test_the_weights_were_loaded_at_most_once_for_each_core(finished):
    passes = {record["key"]: record for record in finished.records() if "attention" in record}
    loaders = {record.get("weights_loaded_by", key) for key, record in passes.items()}
    assert {record["step"] for record in passes.values()} == {"states", "generation"}
    assert len(loaders) <= 2 < len(passes)
    assert not any("weights_loaded_by" in passes[key] for key in loaders)


@pytest.mark.slow
def test_plain_snakemake_makes_what_is_missing(finished, tmp_path):
    study = finished.copy(tmp_path / "copy")
    study.forget("results/summary/headlines.tsv")
    (study.path / "results/models/planted/tables/probes.tsv").unlink()
    execute(BIN / "snakemake", "--cores", "2", "--snakefile", ROOT / "Snakefile", cwd=study.path)
    assert study.public_files("*.tsv") == finished.public_files("*.tsv")


def test_a_copy_that_is_touched_and_reordered_does_no_job(finished, tmp_path):
    study = finished.copy(tmp_path / "copy")
    study.configure(languages=dict(reversed(study.config["languages"].items())), seed=0)
    for path in [*(study.path / "data").iterdir(), *(study.path / "my model").iterdir()]:
        os.utime(path, (time.time() + 60,) * 2)
    assert study.run() == set()


@pytest.mark.slow
def test_a_setting_is_noticed_even_where_outputs_are_dated_in_the_future(finished, tmp_path):
    study = finished.copy(tmp_path / "copy").configure(min_pairs=1000)
    for path in (study.path / "results").rglob("*"):
        os.utime(path, (time.time() + 3600,) * 2)
    preview = study.isogloss("run", "--dry-run")
    assert "changed setting: min_pairs" in preview
    assert len(preview.splitlines()) < 16
    preview = study.isogloss("run", "tables", "--dry-run")
    assert "forced by" in study.isogloss("run", "whitening", "--dry-run", "--", "--forcerun", "covariance")
    jobs = study.run("tables")
    assert f"{len(jobs)} jobs would run" in preview
    assert steps(narrow(jobs)) == {"direction", "cell", "sweep", "generation", "generation_meanings"}
    # Nothing has enough pairs now, and that stops nothing.
    assert set(study.table("linearity").status) == {"too_few_pairs"}
    assert study.table("linearity").auc.isna().all()
    assert study.table("inner_products").empty
    assert study.table("steering").empty
    assert set(study.table("relations").status) == {"ok"}
    run_recorded(study)
    assert study.public_files("*.png").keys() == finished.public_files("*.png").keys()


def test_stale_results_are_set_aside_even_by_a_run_that_needs_no_job(finished, tmp_path):
    study = finished.copy(tmp_path / "copy").configure(homographs="drop")
    assert study.run("whitening") == set()
    assert study.public_files("linearity.*") == {}


def test_an_altered_table_is_restored_and_the_edit_is_kept_aside(finished, tmp_path):
    study = finished.copy(tmp_path / "copy")
    table = "results/models/planted/tables/probes.tsv"
    (study.path / table).write_text("edited")
    assert study.run(table) == set()
    assert (study.path / table).read_bytes() == (finished.path / table).read_bytes()
    assert (study.path / "results/edited/models/planted/tables/probes.tsv").read_text() == "edited"


def test_any_probe_figure_is_drawn_on_request_and_figures_repeat_byte_for_byte(finished, tmp_path):
    study = finished.copy(tmp_path / "copy")
    figures = study.path / "results/models/planted/figures"
    assert sorted(path.name for path in (figures / "probes").glob("*.pdf")) == ["de_fr.pdf", "en_fr.pdf"]
    study.forget(figures / "linearity.pdf")
    jobs = study.run(figures / "probes/de_en.png", "results/models/planted/figures/linearity.pdf")
    assert jobs == {"probe_figure/planted/de_en", "linearity_figure/planted"}
    assert study.public_files("linearity.p??") == finished.public_files("linearity.p??")
    assert "alphabetical order" in study.isogloss("run", figures / "probes/en_de.png", ok=False)


def test_a_failed_model_shows_its_cause_and_log_and_the_other_finishes(finished, tmp_path):
    study = finished.copy(tmp_path / "copy")
    (study.path / "broken").mkdir()
    (study.path / "broken/config.json").write_text("{}")
    study.forget("results/models/planted/tables/headlines.tsv")
    study.configure(models={"broken": {"source": "broken"}, **study.config["models"]})
    assert study.run(ok=False) == {"fetch_model/broken", "headline_table/planted"}
    assert "broken has no model.safetensors" in study.output
    assert str(study.path / "results/logs/fetch_model/broken.log") in study.output
    assert "3 of 3" in study.output
    assert not (study.path / "results/summary/headlines.tsv").exists()
    page = (study.path / layout.REPORT).read_text()
    assert "<b>broken failed</b>" in page
    assert "&lt;broken&gt; has no model.safetensors" in page
    assert 'data-verdict="Yes"' in page


def test_check_counts_the_pairs_of_a_run_without_weights(finished, tmp_path):
    study = finished.copy(tmp_path / "copy", results=False)
    (study.path / "my model/model.safetensors").unlink()
    rows = {cells[0]: cells for line in study.isogloss("check").splitlines() if (cells := line.split())}
    for concept in finished.table("linearity").itertuples():
        assert int(rows[concept.concept][7]) == concept.n_pairs
