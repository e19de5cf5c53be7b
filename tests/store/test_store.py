"""Keys, remembered hashes and the store, on a study's light jobs."""

import os

import pytest

from isogloss import bundle, layout
from isogloss.store.hashes import content_hash
from isogloss.store.keys import job_key
from isogloss.store.records import read_record
from support.studies import BIN, ROOT, StudyFolder, execute

CONTEXTS = "results/cache/languages/de/contexts.tsv"
REFERENCES = "results/summary/references.tsv"


@pytest.fixture
def study(tmp_path):
    (tmp_path / "de.tsv").write_bytes(bundle.lexicon("de").read_bytes())
    languages = {"en": "G", "de": {"family": "G", "lexicon": "de.tsv"}}
    return StudyFolder(tmp_path).configure(
        models={"m": "org/m"}, languages=languages, contexts_per_language=9
    )


def test_each_part_of_a_key_counts_but_for_order_and_settings_of_none():
    parts = ("step", 1, {"a": 1, "b": 2}, {"x": "0", "y": "1"}, ["out"])
    others = ("other", 2, {"a": 1, "b": 3}, {"x": "1", "y": "0"}, ["out", "more"])
    keys = {job_key(*parts[:place], other, *parts[place + 1 :]) for place, other in enumerate(others)}
    assert len(keys | {job_key(*parts)}) == 6
    assert job_key("step", 1, {"b": 2, "a": 1, "c": None}, {"y": "1", "x": "0"}, ["out"]) == job_key(*parts)


def test_a_remembered_hash_does_not_outlive_a_change_that_keeps_size_and_time(here):
    (large := here / "large").write_bytes(b"a" * (2 << 20))
    before, status = content_hash(large), large.stat()
    (memory,) = layout.REMEMBERED_HASHES.iterdir()
    memory.write_text("0" + memory.read_text()[1:].replace("a", "b"))
    assert content_hash(large) == before
    large.write_bytes(b"b" * (2 << 20))
    os.utime(large, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert content_hash(large) != before


@pytest.mark.slow
def test_going_back_restores_the_result_with_its_record_unless_the_copy_is_damaged(study):
    study.run(CONTEXTS)
    first, record = (study.path / CONTEXTS).read_bytes(), read_record(study.path / CONTEXTS)
    assert study.configure(seed=1).run(CONTEXTS) == {"contexts/de"}
    assert (study.path / CONTEXTS).read_bytes() != first
    assert study.configure(seed=0).run(CONTEXTS) == set()
    assert ((study.path / CONTEXTS).read_bytes(), read_record(study.path / CONTEXTS)) == (first, record)

    study.configure(seed=1).run(CONTEXTS)
    (study.path / layout.STORE / "files" / record["outputs"]["contexts"]["sha256"]).write_text("damaged")
    assert study.configure(seed=0).run(CONTEXTS) == {"contexts/de"}
    assert (study.path / CONTEXTS).read_bytes() == first


@pytest.mark.slow
def test_plain_snakemake_follows_content_too(study):
    def plain(*words):
        before = study.logs()
        execute(BIN / "snakemake", CONTEXTS, *words, "-c", "1", "-s", ROOT / "Snakefile", cwd=study.path)
        return study.computed(job for job, written in study.logs().items() if before.get(job) != written)

    assert plain() == {"contexts/de"}
    first = (study.path / CONTEXTS).read_bytes()
    study.configure(seed=1)
    assert plain() == {"contexts/de"}
    study.configure(seed=0)
    assert plain() == set()
    assert (study.path / CONTEXTS).read_bytes() == first
    assert plain("--forcerun", "contexts") == {"contexts/de"}


def test_a_job_that_gives_the_same_bytes_stops_the_change(study):
    study.run(REFERENCES)
    with (study.path / "de.tsv").open("a") as file:
        file.write("# checked again\n")
    assert study.computed(study.run(REFERENCES)) == {"lexicon/de"}
    assert "out of date" not in study.isogloss("audit", REFERENCES).lower()
