"""How a study treats refused models and adapters."""

import json
import shutil
import zipfile
from contextlib import chdir
from pathlib import Path

import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import load_file, save_file

from isogloss.audit.export import export_study
from isogloss.audit.graph import ALTERED, OUTDATED
from isogloss.audit.outline import facts
from isogloss.audit.verdict import audit
from isogloss.engine.dag import Jobs
from isogloss.engine.execution.runner import execute
from isogloss.engine.launch import Launch
from isogloss.engine.staleness import Plan
from isogloss.errors import UserError
from isogloss.review.model import review_model
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.job import closure
from isogloss.study.loading import load_study
from support.adapters import save_adapter
from support.hub import serve_hub
from support.studies import StudyFolder, steps
from support.tiny import save_random_model

BASE, TUNED, LATER = "a" * 40, "b" * 40, "c" * 40
CACHE = "results/cache/models/m"
STATES, WHITENING = f"{CACHE}/languages/en/states.safetensors", f"{CACHE}/whitening.safetensors"


def study_of(folder, source):
    return StudyFolder(folder).configure(
        models={"m": source}, languages={"en": "G", "de": "G"}, contexts_per_language=20
    )


def make(jobs, *paths):
    for job in closure(jobs.maker, paths):
        for path in job.outputs.values():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
        execute(json.loads(Launch(None, None, [], "").order(job)) | {"scipy": True})


def is_current(jobs, path):
    return Plan(jobs.maker).status(jobs.maker(path)).current


@pytest.fixture
def scaled(tmp_path):
    """A study of a model with a scale that transformers would leave out."""
    path = save_random_model(tmp_path / "model", "llama") / "model.safetensors"
    tensors = {name: each.clone() for name, each in load_file(path).items()}
    save_file(tensors | {"model.layers.0.mlp.up_proj.weight_scale": torch.ones(1)}, path, {"format": "pt"})
    return study_of(tmp_path, "model")


def test_a_refusal_comes_before_any_gpu_job(scaled):
    ran = steps(scaled.run(STATES, ok=False))
    assert "clearance" in ran
    assert ran.isdisjoint({"unembedding", "covariance", "states"})
    assert "is quantised" in scaled.output


def test_states_stored_before_a_model_was_refused_are_not_current_but_its_geometry_is(scaled):
    with chdir(scaled.path):
        jobs = Jobs.read(load_study())
        with pytest.raises(UserError, match="is quantised"):
            review_model(jobs, Plan(jobs.maker), "m")
        states = jobs.maker(STATES)
        make(jobs, WHITENING, *states.inputs.values())
        Path(STATES).parent.mkdir(parents=True)
        execute(json.loads(Launch(None, None, [], "").order(states)) | {"scipy": True})
        assert Plan(jobs.maker).status(states).record is None
        assert is_current(jobs, WHITENING)
        assert audit([Path(STATES).absolute()], jobs=jobs).roots[0].state == OUTDATED
        assert not [job for job in closure(jobs.maker, jobs.targets["geometry"]) if job.step == "clearance"]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_edit_to_an_adapters_local_base_is_noticed(here):
    save_adapter(here / "tuned", save_random_model(Path("base"), "llama"))
    study_of(here, "tuned")
    make(jobs := Jobs.read(load_study()), STATES)
    assert is_current(jobs, STATES)
    save_random_model(Path("base"), "llama", tied=False)
    assert not is_current(jobs, STATES)
    assert "base/model.safetensors" in {
        file.name for file in audit([here / STATES], jobs=jobs).having(ALTERED)
    }
    make(jobs, f"{CACHE}/vocabulary.json")
    assert Plan(jobs.maker).computes(jobs.one("unembedding", model="m"))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_adapter_on_the_hub_keeps_both_commits(here, monkeypatch):
    base, tuned = save_random_model(here / "served/base", "llama"), here / "served/tuned"
    save_adapter(tuned, base)
    config = json.loads((tuned / "adapter_config.json").read_bytes())
    (tuned / "adapter_config.json").write_text(json.dumps(config | {"base_model_name_or_path": "org/model"}))
    study_of(here, "org/tuned")
    with serve_hub({BASE: base}) as hub:
        hub.others["tuned"] = {TUNED: tuned}
        template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        served = {"ENDPOINT": hub.url, "HUGGINGFACE_CO_URL_TEMPLATE": template, "HF_HUB_OFFLINE": False}
        for name, value in (served | {"HF_HUB_CACHE": str(here / "hf")}).items():
            monkeypatch.setattr(constants, name, value)
        jobs = Jobs.read(load_study())
        assert review_model(jobs, Plan(jobs.maker), "m")[0]().ids.size == 400
        assert not [path for _, path in hub.requests if path.endswith(".safetensors")]

        hub.commits[LATER] = save_random_model(here / "served/later", "gpt2")
        make(jobs, f"{CACHE}/checkpoint.json")
        checkpoint = Checkpoint.read(Path(CACHE, "checkpoint.json"))
        assert (checkpoint.commit, checkpoint.base.commit) == (TUNED, BASE)
        shutil.rmtree(here / "hf/models--org--model")
        (refetched,) = Plan(jobs.maker).refetches([STATES])
        make(jobs, refetched)
        assert Plan(jobs.maker).refetches([STATES]) == []
    make(jobs, table := "results/models/m/tables/languages.tsv")
    found = audit([here / table], jobs=jobs)
    assert {f"model:    org/tuned at {TUNED}", f"base:     org/model at {BASE}"} <= set(facts(found.roots[0]))
    assert {"org/tuned/adapter_model.safetensors", "org/model/model.safetensors"} <= {
        name for name, _ in found.graph.files
    }
    export_study(here / "export.zip", partial=True)
    crate = json.loads(zipfile.ZipFile(here / "export.zip").read("ro-crate-metadata.json"))
    versions = {(each.get("name"), each.get("version")) for each in crate["@graph"]}
    assert {("org/tuned", TUNED), ("org/model", BASE)} <= versions
