import json
import os
import shutil
import subprocess
import sys

import pytest

from isogloss.model.prompts import read_frame
from support.hub import serve_hub
from support.studies import StudyFolder
from support.tiny import save_random_model

OLD, NEW = "a" * 40, "b" * 40
CHECKPOINT = "results/cache/models/m/checkpoint.json"
TOKEN = "hf_notARealToken"
LOCATE = """
import time
from isogloss.errors import UserError
from isogloss.model.hub import locate

time.sleep = lambda _: None  # the client waits between its retries
try:
    print(*locate("org/model", None, is_local=False).files)
except UserError as error:
    print(error)
"""


@pytest.fixture
def hub(tmp_path):
    folder = save_random_model(tmp_path / "old", "mistral", tied=False, sharded=True)
    (folder / "original").mkdir()
    for unwanted in ("consolidated.safetensors", "pytorch_model.bin", "original/params.json"):
        (folder / unwanted).write_text("{}")
    with serve_hub({OLD: folder}) as served:
        yield served


@pytest.fixture
def study(hub, tmp_path):
    env = {
        "HF_ENDPOINT": hub.url,
        "HF_HOME": str(tmp_path / "hf"),
        "HF_HUB_CACHE": str(tmp_path / "hf/hub"),
        "HF_TOKEN": TOKEN,
        "HF_HUB_DISABLE_TELEMETRY": "1",
    }
    return StudyFolder(tmp_path / "study", env).configure(
        models={"m": "org/model"}, languages={"en": "G", "de": "G"}
    )


@pytest.mark.slow
def test_a_study_keeps_its_commit_and_fetches_only_what_it_needs(hub, study, tmp_path):
    study.isogloss("check")
    assert not [path for _, path in hub.requests if path.endswith(".safetensors")]
    study.run("fetch")
    assert not [
        path for _, path in hub.requests if any(part in path for part in ("consolidated", ".bin", "original"))
    ]

    # The Hub moves on, and the study moves to a machine with an empty cache.
    hub.commits[NEW] = save_random_model(tmp_path / "new", "llama")
    shutil.rmtree(tmp_path / "hf")
    for target, download in {"fetch": "refetch_model 1", "whitening": "fetch_unembedding 1"}.items():
        preview = study.isogloss("run", target, "--dry-run")
        assert download in preview
        assert preview == study.isogloss("run", target, "--dry-run", "--", "--keep-going")  # asks Snakemake
    assert study.run("fetch") == {"refetch_model/m"}
    hub.requests.clear()
    assert study.run("whitening") == {"vocabulary/m", "unembedding/m", "covariance/m"}
    assert hub.requests == []
    assert json.loads((study.path / CHECKPOINT).read_text())["commit"] == OLD

    study.configure(models={"m": {"source": "org/model", "revision": NEW}}).run("fetch")
    assert json.loads((study.path / CHECKPOINT).read_text())["commit"] == NEW
    assert "covariance 1" in study.isogloss("run", "whitening", "--dry-run")


@pytest.mark.slow
def test_gated_and_missing_models_say_what_to_do_and_the_rest_finish(study):
    models = {
        "m": "org/model",
        "g": "org/gated",
        "x": "org/absent",
        "r": {"source": "org/model", "revision": "v9"},
    }
    study.configure(models=models).run("fetch", ok=False)
    for remedy in ("gated (403)", "accepted the terms", "neither a folder nor a model", "no such revision"):
        assert remedy in study.output
    assert (study.path / CHECKPOINT).exists()
    assert TOKEN not in study.output
    assert not [
        path for path in study.path.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()
    ]
    study.env["HF_TOKEN"] = ""
    study.run("fetch", ok=False)
    assert "gated (401). Set HF_TOKEN" in study.output


@pytest.mark.slow
def test_a_chat_template_is_fetched_and_a_default_encoder_out_of_reach_is_only_a_warning(hub, study):
    (hub.commits[OLD] / "chat_template.jinja").write_text("Q: {{ messages[0].content }} A:")
    study.configure(generation={"contrasts": "en_de"}).run("fetch")
    assert read_frame(study.path / "results/cache/models/m/generation/chat.json") == ("Q: ", " A:")
    assert "chat_template.jinja" not in json.loads((study.path / CHECKPOINT).read_text())["files"]
    assert "The meaning of generated text is not scored" in study.output
    study.configure(generation={"contrasts": "en_de", "encoder": "org/absent"}).run("fetch", ok=False)
    assert "org/absent is neither a folder nor a model" in study.output


def _fetch(study, **env):
    """Return the files that were fetched, or the message. The client reads its address as it is imported."""
    words, env = [sys.executable, "-c", LOCATE], os.environ | study.env | env
    return subprocess.run(
        words, cwd=study.path, env=env, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


@pytest.mark.parametrize(
    ("status", "said", "remedy"),
    [
        (403, "Please enable access to public gated repositories", "If your token is fine-grained"),
        (403, "Access to this resource is disabled", "Give another model"),
        (401, "Invalid credentials in Authorization header", "Set HF_TOKEN to a new one"),
        (401, 'User Access Token "mine" is expired', "Set HF_TOKEN to a new one"),
        (404, "No such route", "HF_ENDPOINT"),
        (429, "Too many requests", "limits requests"),
        (503, "Down for maintenance", "Try again later"),
    ],
)
def test_a_refused_file_is_explained_by_the_hubs_answer_and_not_as_a_network_fault(
    hub, study, status, said, remedy
):
    hub.refusal = status, {"X-Error-Message": said + "." * ("disabled" in said)}
    message = _fetch(study)
    assert message.startswith(f"The Hub answered {status} for org/model ({said}).")
    assert remedy in message
    assert "XET" not in message


def test_a_failure_without_an_answer_names_its_own_cause(hub, study):
    hub.refusal = 200, {}  # as a proxy's login page answers
    message = _fetch(study)
    assert "Could not download org/model (FileMetadataError" in message
    assert "XET" not in message


def test_a_download_that_fails_in_xet_names_the_variable_and_that_mends_it(hub, study):
    hub.through_xet = True
    assert "HF_HUB_DISABLE_XET=1" in _fetch(study, HF_HUB_DISABLE_XET="0")
    assert any(path.startswith("/xet/") for _, path in hub.requests)
    assert "model.safetensors.index.json" in _fetch(study, HF_HUB_DISABLE_XET="1").split()
