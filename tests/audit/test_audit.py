import json
import shutil
import zipfile

import pytest
from rocrate.rocrate import ROCrate

from isogloss import __version__, layout
from isogloss.audit.reproduction import table_difference
from support.studies import StudyFolder

FIGURE = "results/models/planted/figures/linearity.png"
TABLE = "results/models/planted/tables/linearity.tsv"
LEVELS = {
    "word list": "data/de {own}.tsv",
    "weights": "my model/model.safetensors",
    "intermediate": "results/cache/models/planted/whitening.safetensors",
    "table": TABLE,
    "figure": FIGURE,
    "record": f"{TABLE}.provenance.json",
    "a far record": "results/cache/languages/de/lexicon.tsv.provenance.json",
}


@pytest.fixture
def study(finished, tmp_path):
    return finished.copy(tmp_path / "a copy")


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def states(study, *arguments, ok=True):
    graph = json.loads(study.isogloss("audit", "--json", *arguments, ok=ok))
    assert graph["passed"] == ok
    return {file["path"]: file["state"] for file in graph["files"] if file["state"] != "ok"}


def test_a_copy_passes_and_the_tree_is_short_and_reaches_word_lists_and_weights(study):
    assert states(study) == {}
    said = study.isogloss("audit", FIGURE)
    for part in (
        "linearity.tsv",
        "direction × 4",
        "de {own}.tsv",
        "model.safetensors",
        "Nothing was altered",
    ):
        assert part in said
    assert len(said.splitlines()) < 60


@pytest.mark.parametrize("level", LEVELS)
def test_one_altered_byte_is_named_and_so_is_a_missing_file(study, level):
    flip_a_byte(study.path / LEVELS[level])
    assert f"ALTERED: {LEVELS[level]}" in study.isogloss("audit", FIGURE, ok=False)
    assert [path for path, state in states(study, ok=False).items() if state == "altered"] == [LEVELS[level]]
    (study.path / LEVELS[level]).unlink()
    assert f"MISSING: {LEVELS[level]}" in study.isogloss("audit", FIGURE, ok=False)


def test_results_that_were_deleted_with_their_records_are_named(study):
    for path in (study.path / "results").glob("report.html*"):
        path.unlink()
    assert "Could not check results/report.html, which the config asks for" in study.isogloss("audit")


def test_out_of_date_is_no_fault_and_reaches_only_what_follows(study):
    found = states(study.configure(steering={"top_k": 2}))
    assert set(found.values()) == {"out_of_date"}
    assert "results/models/planted/figures/steering.pdf" in found
    assert FIGURE not in found
    assert "the setting `top_k` of sweep has changed" in study.isogloss("audit")


@pytest.mark.parametrize("suffix", ["png", "pdf"])
def test_a_renamed_copy_is_traced_and_an_edited_one_is_told_apart(study, tmp_path, suffix):
    original = FIGURE.replace("png", suffix)
    shutil.copy(study.path / original, copy := tmp_path / "figure 1.final")
    assert study.isogloss("audit", copy).startswith(f"{original}  [ok]")
    copy.write_bytes(copy.read_bytes() + b"\n")
    assert f"an edited copy of {original}" in study.isogloss("audit", copy, ok=False)
    copy.write_text("something else")
    assert "not a copy of a result" in study.isogloss("audit", copy, ok=False)


def test_a_record_holds_its_run_and_a_later_run_leaves_it_alone(study):
    before = layout.record(study.path / FIGURE).read_bytes()
    record = json.loads(before)
    assert (record["step"], record["wildcards"], record["seed"]) == (
        "linearity_figure",
        {"model": "planted"},
        0,
    )
    assert record["inputs"]["linearity"]["path"] == TABLE
    assert record["isogloss"]["version"] == __version__
    assert "model.safetensors" in record["models"]["planted"]["files"]
    assert {name: each["licence"] for name, each in record["sources"].items()} == {
        "bundled": "MIT",
        "user": "not stated",
        "wordfreq": "CC BY-SA 4.0",
    }
    assert {"seaborn", "numpy"} <= record["libraries"].keys()
    assert record["peak_memory_mb"] > 20
    study.forget("results/summary/headlines.tsv")
    assert study.computed(study.run("tables")) == {"summary"}
    assert layout.record(study.path / FIGURE).read_bytes() == before


@pytest.mark.slow
def test_reproduce_recomputes_the_chain_and_tells_when_it_differs(study):
    """test_history.py reproduces a figure."""
    before = study.public_files("*")
    said = study.isogloss("audit", "results/summary/references.tsv", "--reproduce")
    assert "Reproduced: 1 identical" in said
    whitening = "results/models/planted/tables/whitening.tsv"
    shutil.rmtree(study.path / layout.STORE / "snapshots")  # so it takes today's settings, as for format 1
    said = study.configure(covariance_rows="all").isogloss("audit", whitening, "--reproduce", ok=False)
    assert f"different: {whitening}: line 2, n_rows" in said
    assert study.public_files("*") == before


@pytest.mark.parametrize(
    ("row", "differs"),
    [("a\t5000\t0.50004", False), ("a\t5000\t0.501", True), ("a\t5001\t0.5", True), ("b\t5000\t0.5", True)],
)
def test_tables_are_compared_within_the_tolerance(tmp_path, row, differs):
    for name, text in (("old", "a\t5000\t0.5"), ("new", row)):
        (tmp_path / name).write_text(f"word\tn_pairs\tauc\n{text}\n")
    assert bool(table_difference(tmp_path / "old", tmp_path / "new")) == differs


def test_an_export_is_a_crate_that_the_audit_checks(study, tmp_path):
    study.isogloss("export", archive := tmp_path / "supplement.zip")
    assert "exists" in study.isogloss("export", archive, ok=False)
    with zipfile.ZipFile(archive) as packed:
        packed.extractall(tmp_path / "unpacked")
        names = set(packed.namelist())
    assert {"config/config.yaml", "data/lexicon-de.extract", TABLE, FIGURE, LEVELS["record"]} <= names
    assert not [name for name in names if name.endswith(".safetensors")]
    assert ROCrate(tmp_path / "unpacked").get(FIGURE)["sha256"]
    found = states(study, archive)
    assert set(found.values()) == {"left_out"}
    assert {LEVELS["intermediate"], "models/planted/model.safetensors"} <= found.keys()

    unpacked = StudyFolder(tmp_path / "unpacked")
    assert "left out of the export on purpose" in unpacked.isogloss("audit", FIGURE)
    flip_a_byte(unpacked.path / TABLE)
    assert f"ALTERED: {TABLE}" in unpacked.isogloss("audit", ok=False)


def test_what_is_altered_or_stale_is_not_exported(study, tmp_path):
    assert "out of date" in study.configure(seed=1).isogloss("export", tmp_path / "a.zip", ok=False)
    flip_a_byte(study.configure(seed=0).path / TABLE)
    assert f"{TABLE} is altered" in study.isogloss("export", tmp_path / "a.zip", ok=False)
    flip_a_byte(study.path / TABLE)
    flip_a_byte(study.path / "results/cache/models/planted/languages/en/english.tsv.provenance.json")
    assert "provenance.json is altered" in study.isogloss("export", tmp_path / "a.zip", ok=False)
    assert not (tmp_path / "a.zip").exists()
