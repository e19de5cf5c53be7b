"""What a study makes of a model's folder that changes, moves, or becomes a Hub id."""

import json
import re
import shutil
import warnings
import zipfile
from pathlib import Path

import pytest
import transformers

from isogloss import layout
from isogloss.api import Results
from isogloss.store.checkpoint import is_read
from support.adapters import save_adapter
from support.hub import serve_hub
from support.studies import StudyFolder, steps
from support.tiny import save_planted_model, save_random_model

OLD, NEW = "a" * 40, "b" * 40
TABLE = "results/models/m/tables/linearity.tsv"


@pytest.fixture
def hub(tmp_path):
    save_planted_model(tmp_path / "old")
    with serve_hub({OLD: tmp_path / "old"}) as served:
        yield served


@pytest.fixture
def study(hub, tmp_path):
    env = {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "hf"), "HF_HUB_CACHE": str(tmp_path / "hf/hub")}
    return StudyFolder(tmp_path / "study", env).configure(
        models={"m": "org/model"}, languages={"en": "G", "de": "G"}, relations=[], analyses=["linearity"]
    )


@pytest.mark.slow
def test_a_folder_that_is_gone_is_not_sought_on_the_hub(study, hub, tmp_path):
    shutil.copytree(tmp_path / "old", study.path / "org/model")
    study.run("fetch")
    shutil.rmtree(study.path / "org")
    for command in ("run", "check"):
        assert "line 2: there is no folder org/model: the folder is gone" in study.isogloss(command, ok=False)
    shutil.rmtree(study.path / layout.CACHE)
    assert "the folder is gone" in study.isogloss("run", ok=False)
    assert hub.requests == []
    study.configure(models={"m": {"source": "org/model", "revision": "main"}}).run("fetch")
    assert hub.requests


@pytest.mark.slow
def test_nor_is_a_misspelt_folder_or_an_adapters_base(study, hub):
    base = save_random_model(study.path / "org/model", "llama")
    assert "there is no folder org/modle" in study.configure(models={"m": "org/modle"}).isogloss(
        "run", ok=False
    )
    save_adapter(study.path / "adapter", base)
    config = study.path / "adapter/adapter_config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"base_model_name_or_path": "org/model"}))
    study.configure(models={"m": "adapter"}).run("fetch")
    shutil.rmtree(study.path / "org")
    assert "no folder org/model: the folder is gone" in study.isogloss("run", "fetch", ok=False)
    assert hub.requests == []


@pytest.mark.slow
def test_a_folder_that_becomes_a_hub_id_is_named_nowhere_and_its_commit_is_reproduced(study, hub, tmp_path):
    shutil.copytree(tmp_path / "old", study.path / "my-own-folder")
    study.configure(models={"m": "my-own-folder"}).run()
    ran = study.computed(study.configure(models={"m": "org/model"}).run())
    assert steps(ran) == {"fetch_model", "fetch_unembedding", "report"}
    assert "my-own-folder" not in study.isogloss("audit", "--json")
    assert f"model:    org/model at {OLD}" in study.isogloss("audit", TABLE)
    assert f"org/model at revision {OLD}" in (study.path / layout.REPORT).read_text()
    study.isogloss("export", tmp_path / "a.zip")
    with zipfile.ZipFile(tmp_path / "a.zip") as packed:
        crate = json.loads(packed.read("ro-crate-metadata.json"))["@graph"]
    assert [(each["name"], each["version"]) for each in crate if each["@id"].startswith("#model")] == [
        ("org/model", OLD)
    ]

    save_planted_model(tmp_path / "new", seed=1)
    hub.commits[NEW] = tmp_path / "new"
    shutil.rmtree(study.path / layout.CACHE)
    study.run("--", "--forcerun", "fetch_model")
    shutil.rmtree(study.path / layout.COMMITS)
    for arguments in ([TABLE], [tmp_path / "a.zip", TABLE]):
        assert "Reproduced: 1 identical." in study.isogloss("audit", *arguments, "--reproduce")
    assert not [path for _, path in hub.requests if NEW in path]


def test_files_that_loading_never_reads_make_nothing_due(finished, tmp_path):
    study = finished.copy(tmp_path / "study")
    for name in ("notes.txt", "eval_results.json", "training_args.json", "wandb-config.json"):
        (study.path / "my model" / name).write_text("{}")
    assert "Nothing would run" in study.isogloss("run", "--dry-run")
    (study.path / "my model/added_tokens.json").write_text("{}")
    assert "would run," in study.isogloss("run", "--dry-run")


def test_every_small_file_that_a_tokenizer_may_read_counts():
    sources = (path.read_text() for path in Path(transformers.__file__).parent.rglob("tokenization*.py"))
    declared = (
        names for text in sources for names in re.findall(r"VOCAB_FILES_NAMES = \{(.*?)\}", text, re.S)
    )
    names = {
        name for each in declared for name in re.findall(r'"([\w.-]+\.(?:json|txt|model|spm|codes))"', each)
    }
    assert "merges.txt" in names
    assert [name for name in names if not is_read(name)] == []


@pytest.mark.parametrize("change", ["overwritten", "another folder", "gone"])
def test_every_way_to_a_result_sees_that_the_weights_have_changed(finished, tmp_path, change):
    study = finished.copy(tmp_path / "study")
    results = Results(study.path)
    with warnings.catch_warnings(action="error"):
        results.table("linearity")
    shutil.rmtree(study.path / "my model")
    if change != "gone":
        save_planted_model(
            study.path / (folder := "my model" if change == "overwritten" else "other"), seed=1
        )
        study.configure(models={"planted": folder})
    for way in (lambda: results.table("linearity"), lambda: results.direction("de_en")):
        with pytest.warns(UserWarning, match="out of date"):
            way()
    assert "out of date" in study.isogloss("predict", "en", "de")
    study.isogloss("export", tmp_path / "a.zip", ok=False)
    study.isogloss("audit", ok=False)
