"""A run says what it takes away, keeps what a person wrote, and leaves a report of what is current."""

import json
import zipfile

import pytest

from isogloss import layout
from support.browser import browser, find, settled  # noqa: F401
from support.studies import BIN, ROOT, execute

METHODS = "results/paper/methods.md"


@pytest.fixture
def study(finished, tmp_path):
    return finished.copy(tmp_path / "study")


def append(path, text):
    path.write_text(path.read_text() + text)


def kept(study):
    folder = study.path / layout.EDITED
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_each_draft_of_the_methods_survives_and_its_place_is_told(study):
    study.run(METHODS)
    written = (study.path / METHODS).read_text()
    append(study.path / METHODS, "First thoughts.")
    assert "would be kept as results/edited/paper/methods.md" in study.isogloss("run", "--dry-run")
    assert kept(study) == {}
    assert study.run() == set()
    assert "is kept as results/edited/paper/methods.md" in study.output
    assert (study.path / METHODS).read_text() == written
    append(study.path / METHODS, "Second thoughts.")
    study.configure(min_pairs=11).run("whitening")
    assert "results/edited/paper/methods.2.md" in study.output
    study.isogloss("clean")
    assert kept(study) == {
        "paper/methods.md": f"{written}First thoughts.",
        "paper/methods.2.md": f"{written}Second thoughts.",
    }


def test_edits_are_kept_wherever_a_run_would_write(study):
    table, contexts = "models/planted/tables/linearity.tsv", "cache/languages/de/contexts.tsv"
    study.configure(homographs="drop").run("whitening")
    (study.path / "results/paper").mkdir()
    places = {table: f"outdated/{table}", contexts: contexts, "paper/numbers.tex": "paper/numbers.tex"}
    for place in (*places.values(), "paper/my notes.md"):
        (study.path / "results" / place).write_text(f"Mine, at {place}")
    said = execute(
        BIN / "snakemake", "-c", "1", "-s", ROOT / "Snakefile", f"results/{contexts}", cwd=study.path
    )
    assert kept(study) == {name: f"Mine, at {place}" for name, place in places.items()}
    assert all(f"results/edited/{name}" in said for name in places)
    assert (study.path / "results/paper/my notes.md").exists()


@pytest.mark.slow
def test_a_run_for_one_model_says_what_it_takes_and_reports_what_is_left(study, browser, tmp_path):  # noqa: F811
    study.configure(models={"a": "my model", "b": "my model"}, analyses=["linearity", "probes"]).run()
    study.configure(languages=study.config["languages"] | {"es": "Romance"})
    foretold = study.isogloss("run", "geometry", "--model", "a", "--dry-run")
    before = set(study.public_files("*.tsv")) | set(study.public_files("*.p??"))
    study.run("geometry", "--model", "a")
    gone = [path for path in before if "/b/" in path and not (study.path / path).exists()]
    for said in (foretold, study.output):
        assert f"{len(gone)} files of the model b" in said.partition("This run ")[2]
        assert "shorter report" in said
    assert "6 of 6" in study.output
    assert "probe AUC" not in study.output
    assert "The study still lacks" in study.output

    browser.get((study.path / layout.REPORT).as_uri())
    verdicts = [each.text for each in find(settled(browser), ".overview .verdict")]
    assert verdicts == ["Yes", "Not run"]
    notices = [each.get_attribute("textContent") for each in find(browser, "#answers details")]
    assert "a is not finished" in notices[0]
    assert "probes" in notices[0]
    assert "linearity" in notices[1]
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []
    assert f"{layout.REPORT}  [ok]" in study.isogloss("audit", layout.REPORT)
    assert study.run("geometry", "--model", "a") == set()
    assert "moved" not in study.output

    said = study.isogloss("export", tmp_path / "a.zip", ok=False)
    assert "it lacks the report" in said
    assert "of the model b" in said
    assert "This export lacks" in study.isogloss("export", tmp_path / "a.zip", "--partial")
    study.isogloss("audit", tmp_path / "a.zip")
    with zipfile.ZipFile(tmp_path / "a.zip") as packed:
        assert "results/models/b/tables/linearity.tsv" in json.loads(packed.read("export.json"))["missing"]
    study.run()
    assert "is not finished" not in (study.path / layout.REPORT).read_text()


def test_a_partial_export_leaves_out_what_is_out_of_date(study, tmp_path):
    study.configure(steering={"top_k": 4}).isogloss("export", tmp_path / "a.zip", "--partial")
    with zipfile.ZipFile(tmp_path / "a.zip") as packed:
        tables = {name.rpartition("/")[2] for name in packed.namelist()}
    assert "linearity.tsv" in tables
    assert tables.isdisjoint({"steering.tsv", "report.html"})


def test_a_stale_result_goes_even_without_its_record_and_a_persons_copy_stays(study):
    table = study.path / "results/models/planted/tables/linearity.tsv"
    (copy := table.with_name("for the paper.tsv")).write_bytes(table.read_bytes())
    layout.record(table).unlink()
    study.configure(models={"renamed": study.config["models"]["planted"]}).run("whitening")
    assert not table.exists()
    assert (study.path / layout.set_aside(table.relative_to(study.path))).read_bytes() == copy.read_bytes()
