"""The way back to a figure, after the study has changed and been cleaned."""

import json
import shutil
from contextlib import chdir

import pytest

from isogloss import layout
from isogloss.model.unembedding import read_unembedding, write_unembedding
from isogloss.store import results
from isogloss.store.records import read_record
from support.inprocess import run_recorded
from support.studies import StudyFolder

FIGURE = "results/models/planted/figures/coverage.png"
LIST = "data/de {own}.tsv"


def size(study):
    files = (path.lstat() for path in (study.path / "results").rglob("*") if not path.is_dir())
    return sum({each.st_ino: each.st_size for each in files}.values())


@pytest.mark.slow
def test_an_old_figure_is_traced_and_remade_after_two_changes_and_a_cleaning(finished, tmp_path):
    study = finished.copy(tmp_path / "study").configure(analyses=["linearity"])
    shutil.copy(study.path / FIGURE, old := tmp_path / "old.png")
    shutil.copy(study.path / "results/models/planted/tables/pairs.tsv", table := tmp_path / "old.tsv")
    made = json.loads(layout.record(study.path / FIGURE).read_bytes())["started"]
    study.configure(min_pairs=999).run(FIGURE)
    words = (study.path / LIST).read_text()
    (study.path / LIST).write_text(words.replace("king\tKönig\n", ""))
    languages = {code: study.config["languages"][code] for code in ("de", "en")}
    study.configure(languages=languages, min_pairs=11).run(FIGURE)
    study.configure(min_pairs=12).run(FIGURE)

    before, records = size(study), set(study.path.glob("results/store/records/*"))
    assert "It would free" in study.isogloss("clean", "--dry-run")
    assert size(study) == before
    assert "Freed" in study.isogloss("clean")
    assert size(study) < 0.9 * before
    assert "nothing to free" in study.isogloss("clean")
    assert not (study.path / "results/cache/languages/fr").exists()
    assert records <= set(study.path.glob("results/store/records/*"))
    assert study.run(FIGURE) == set()
    study.isogloss("audit")

    (study.path / "my model").rename(study.path / "moved")
    said = study.configure(models={"planted": "moved"}).isogloss("audit", old, "--reproduce")
    assert said.startswith(FIGURE)
    for part in (
        f"made:     {made}",
        "direction × 4",
        "`min_pairs` was 10, and is 12",
        f"{LIST} has changed",
        "`languages.fr` was",
    ):
        assert part in said
    assert "Reproduced: 5 identical" in said
    assert (study.path / LIST).read_text() != words
    changes = json.loads(study.isogloss("audit", table, "--json"))["changes"]
    assert f"{LIST} has changed" in changes["results/models/planted/tables/pairs.tsv"]

    (study.path / "moved/config.json").write_text("{}")
    assert "config.json is no longer the file" in study.isogloss("audit", old, "--reproduce", ok=False)


def test_cleaning_a_copy_links_it_again_and_keeps_all_that_is_needed(finished, tmp_path):
    study = finished.copy(tmp_path / "study")
    assert size(study) > 1.05 * size(finished)
    study.isogloss("clean")
    assert size(study) == pytest.approx(size(finished), rel=0.01)
    shutil.rmtree(study.path / layout.CACHE)
    assert study.run() == set()


def test_a_model_that_is_renamed_moved_and_evaluated_survives_a_cleaning(finished, tmp_path):
    study = finished.copy(tmp_path / "study").configure(models={"new": "moved"})
    (study.path / "my model").rename(study.path / "moved")
    (study.path / "moved/eval_results.json").write_text("{}")
    assert "All intermediates stay" in study.isogloss("clean")
    assert study.computed(study.run("fetch")) == {"fetch_model/new"}
    assert "Freed" in study.isogloss("clean")
    assert " 0 of them on a GPU" in study.isogloss("run", "--dry-run")


def test_without_hard_links_nothing_large_is_kept_twice(finished, tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr("os.link", refuse)
    study = finished.copy(tmp_path / "study", results=False)
    run_recorded(study, "whitening")
    matrix = study.path / "results/cache/models/planted/unembedding.safetensors"
    with chdir(study.path):  # the matrix itself, as where an adapter changes it
        write_unembedding(matrix, read_unembedding(matrix).clone())
        results.keep((record := read_record(matrix))["key"], record)
    assert size(study) < 1.7 * matrix.stat().st_size
    content = read_unembedding(matrix).clone()
    moved = StudyFolder(study.path.rename(tmp_path / "moved"))
    assert moved.run("whitening", "--", "--keep-going") == set()
    (matrix := moved.path / matrix.relative_to(study.path)).write_bytes(b"damaged")  # and so the store's copy
    assert moved.computed(moved.run("whitening")) == {"unembedding/planted"}
    assert read_unembedding(matrix).equal(content)
