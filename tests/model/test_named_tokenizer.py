"""A model's key `tokenizer` names the tokenizer that its folder lacks, and is treated as its `source` is."""

import json
import shutil
import zipfile

import pytest
import transformers

from isogloss import layout
from isogloss.errors import UserError
from isogloss.model.hub import locate_model
from isogloss.model.inspection import inspect_vocabulary
from isogloss.model.notebook import load_with_tokenizer
from isogloss.model.prompts import read_frame
from isogloss.model.tokenizer_loading import load_tokenizer, load_vocabulary
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.hashes import bytes_hash
from isogloss.store.keys import canonical, job_key, key_hashes, model_contents
from isogloss.store.records import read_record
from isogloss.study.loading import load_study
from support.adapters import save_adapter
from support.hub import serve_hub
from support.inprocess import run_recorded, run_steps
from support.studies import StudyFolder
from support.tiny import CHAT_TEMPLATE, SENTENCES, save_planted_model, save_random_model

OLD, NEW = "a" * 40, "b" * 40
MARK = "qzmark"  # in the names of folders, which must not leave the study
CHECKPOINT = "results/cache/models/m/checkpoint.json"
TABLE = "results/models/m/tables/linearity.tsv"
SMALL = {"languages": {"en": "G", "de": "G"}, "relations": [], "analyses": ["linearity"]}


def without_tokenizer(whole, folder):
    return shutil.copytree(whole, folder, ignore=shutil.ignore_patterns("tokenizer*", "special_tokens*"))


def located(source, tokenizer):
    named = {"source": str(tokenizer), "revision": None, "local": True}
    return locate_model({"source": str(source), "revision": None, "local": True, "tokenizer": named})


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    save_planted_model(folder := tmp_path_factory.mktemp("whole") / "model")
    return folder


@pytest.fixture
def study(whole, tmp_path):
    study = StudyFolder(tmp_path / "study", {"HF_HUB_OFFLINE": "1"})
    without_tokenizer(whole, study.path / f"{MARK}-run/checkpoint-100")
    shutil.copytree(whole, study.path / f"{MARK}-words", ignore=shutil.ignore_patterns("*.safetensors"))
    entry = {"source": f"{MARK}-run/checkpoint-100", "tokenizer": f"{MARK}-words"}
    return study.configure(models={"m": entry}, **SMALL)


@pytest.mark.parametrize("kind", ["bert", "gpt2", "llama", "mistral"])
def test_a_folder_without_a_tokenizer_is_told_of_the_key_which_mends_it(tmp_path, kind):
    whole = save_random_model(tmp_path / "whole", kind)
    bare = without_tokenizer(whole, tmp_path / "checkpoint-100")
    with pytest.raises(UserError, match=r"checkpoint-100 has no tokenizer\. A Trainer .*`tokenizer:`"):
        load_vocabulary(bare)
    ours, expected = inspect_vocabulary(located(bare, whole)), load_vocabulary(whole)
    assert (ours.tokenizer.to_str(), ours.ids) == (expected.tokenizer.to_str(), expected.ids)
    with pytest.raises(UserError, match=r"`tokenizer` cannot be used.*no tokenizer\.json"):
        located(whole, bare)


def test_another_architectures_tokenizer_is_read_as_its_own_config_says(tmp_path):
    bert, llama = (save_random_model(tmp_path / kind, kind) for kind in ("bert", "llama"))
    for path in bert.glob("tokenizer*"):
        path.unlink()
    (bert / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nking\n##s\n")
    expected = transformers.AutoTokenizer.from_pretrained(bert).encode("Kings")
    assert load_tokenizer(llama, named=bert)[0].encode("Kings") == expected == [2, 5, 6, 3]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_adapter_takes_a_named_tokenizer_with_its_added_tokens(tmp_path):
    base, adapter, words = (
        save_random_model(tmp_path / "base", "llama"),
        tmp_path / "lora",
        tmp_path / "words",
    )
    save_adapter(adapter, base, modules_to_save=["embed_tokens", "lm_head"], added=[" король"])
    words.mkdir()
    for path in adapter.glob("tokenizer*"):
        path.rename(words / path.name)
    assert inspect_vocabulary(located(adapter, words)).word_ids("король") == [400]
    assert load_vocabulary(base, adapter, named=words).word_ids("король") == [400]  # as `check` may ask


def test_tables_are_those_of_the_whole_folder_whose_keys_know_nothing_of_it(study, whole, tmp_path):
    plain = StudyFolder(tmp_path / "plain").configure(models={"m": str(whole)}, **SMALL)
    for each in (study, plain):
        run_recorded(each, "linearity", lambda path: path.endswith(".tsv"))
    assert study.public_files("*.tsv") == plain.public_files("*.tsv") != {}

    record = read_record(plain.path / CHECKPOINT)
    settings = {"source": str(whole), "revision": None, "local": True}
    assert record["key"] == job_key("fetch_model", 1, settings, key_hashes(record["inputs"]), ["checkpoint"])
    assert record["models"]["m"].keys() == {"source", "commit", "files"}
    assert model_contents(record) == bytes_hash(canonical(record["models"]["m"]["files"]).encode())

    tokenizer = load_with_tokenizer(study.path, Checkpoint.read(study.path / CHECKPOINT), "float32", 0)[1]
    assert tokenizer.encode(SENTENCES[0]) == load_tokenizer(whole)[0].encode(SENTENCES[0])


def test_an_edit_to_the_tokenizer_changes_the_keys_and_a_move_does_not(study):
    def contents():
        run_recorded(study, "fetch", lambda path: path == CHECKPOINT)
        return model_contents(read_record(study.path / CHECKPOINT))

    first = contents()
    moved = (study.path / f"{MARK}-words").rename(study.path / "moved")
    study.configure(models={"m": study.config["models"]["m"] | {"tokenizer": "moved"}})
    assert contents() == first
    (moved / "tokenizer.json").write_bytes((moved / "tokenizer.json").read_bytes() + b"\n")
    assert contents() != first


def test_a_lost_folder_is_not_taken_for_a_hub_id(study, monkeypatch):
    run_recorded(study, "fetch", lambda path: path == CHECKPOINT)
    shutil.rmtree(study.path / f"{MARK}-words")
    monkeypatch.chdir(study.path)
    with pytest.raises(UserError, match=f"there is no folder {MARK}-words"):
        load_study()


def test_the_chat_template_is_the_named_tokenizers(study):
    for folder, start in ((f"{MARK}-words", "named"), (f"{MARK}-run/checkpoint-100", "own")):
        (study.path / folder / "chat_template.jinja").write_text(start + CHAT_TEMPLATE)
    run_steps(study.configure(analyses=["generation"]), "m", "chat_template")
    assert "named" in repr(read_frame(study.path / "results/cache/models/m/generation/chat.json"))


@pytest.mark.slow
def test_an_export_names_no_folder_and_is_reproduced(study, tmp_path):
    study.run("all", "paper")
    assert f"tokenizer: {MARK}-words" in study.isogloss("audit", study.path / TABLE)
    assert "with the tokenizer of a local" in (study.path / "results/paper/methods.md").read_text()
    study.isogloss("export", archive := tmp_path / "a.zip")
    with zipfile.ZipFile(archive) as packed:
        assert not [name for name in packed.namelist() if MARK.encode() in name.encode() + packed.read(name)]
        assert b"tokenizer: models/m-tokenizer" in packed.read("config/config.yaml")
    found = json.loads(study.isogloss("audit", archive, "--json"))
    assert {file["state"] for file in found["files"]} == {"ok", "left_out"}
    study.isogloss("audit", archive, "--reproduce")


@pytest.mark.slow
def test_from_the_hub_come_no_weights_and_the_commit_is_kept(study, whole, tmp_path):
    with serve_hub({OLD: whole}) as hub:
        cache = tmp_path / "hf"
        study.env = {"HF_ENDPOINT": hub.url, "HF_HOME": str(cache), "HF_HUB_CACHE": str(cache / "hub")}
        study.env["HF_HUB_DISABLE_TELEMETRY"] = "1"
        study.configure(models={"m": study.config["models"]["m"] | {"tokenizer": "org/model"}})
        study.isogloss("check")
        hub.commits[NEW] = save_random_model(tmp_path / "new", "llama")
        study.run("fetch")
        shutil.rmtree(cache)
        assert "refetch_headers/m" in study.run(TABLE)
        assert f"tokenizer: org/model at {OLD}" in study.isogloss("audit", study.path / TABLE, "--reproduce")

        other = study.copy(tmp_path / "other", results=False).configure(reuse=[str(study.path)])
        assert not other.computed(other.run(TABLE))
        assert [path.read_text() for path in (other.path / layout.COMMITS).iterdir()] == [OLD]
        assert not [path for _, path in hub.requests if path.endswith(".safetensors") or NEW in path]
