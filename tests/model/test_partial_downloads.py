"""Only what is read of a Hub model is downloaded, and the rest when it is asked for."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from huggingface_hub import constants, scan_cache_dir
from safetensors.torch import load_file

from isogloss.api import Results
from isogloss.audit.graph import FAULTS, OUTDATED
from isogloss.audit.verdict import audit
from isogloss.engine.cost.total import total_cost
from isogloss.engine.dag import Jobs
from isogloss.engine.downloads import dropping
from isogloss.engine.preview import preview
from isogloss.engine.staleness import Plan
from isogloss.errors import UserError
from isogloss.model import hub as downloads
from isogloss.model import remote_file
from isogloss.model.unembedding import read_unembedding
from isogloss.store.checkpoint import HASHED, RANGE, STATED, Checkpoint
from isogloss.store.records import read_record
from isogloss.study.loading import load_study
from support.adapters import save_adapter
from support.hub import serve_hub
from support.inprocess import make
from support.server import serve
from support.studies import StudyFolder
from support.tiny import save_random_model

COMMIT, TOKEN = "a" * 40, "hf_notARealToken"
CACHE = Path("results/cache/models/m")
MATRIX, WHITENING, RANDOM = (str(CACHE / f"{n}.safetensors") for n in ("unembedding", "whitening", "random"))
STATES = str(CACHE / "languages/en/states.safetensors")


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    top = tmp_path_factory.mktemp("served")
    return {
        "sharded": save_random_model(top / "sharded", "mistral", tied=False, sharded=True),
        "tied": save_random_model(top / "tied", "llama", dtype=torch.bfloat16, sharded=True),
        "single": save_random_model(top / "single", "mistral", tied=False),
        "masked": save_random_model(top / "masked", "xlm-roberta", sharded=True),
    }


@pytest.fixture
def hub(models, here, monkeypatch):
    monkeypatch.setattr(remote_file, "_WAITS", (0.01,) * 4)
    with serve_hub({COMMIT: models["sharded"]}) as served:
        template = served.url + "/{repo_id}/resolve/{revision}/{filename}"
        settings = {"ENDPOINT": served.url, "HUGGINGFACE_CO_URL_TEMPLATE": template, "HF_HUB_OFFLINE": False}
        for name, value in (settings | {"HF_HUB_CACHE": str(here / "hf")}).items():
            monkeypatch.setattr(constants, name, value)
        yield served


def study_of(source="org/model"):
    languages = {"en": "G", "de": "G"}
    StudyFolder(Path()).configure(models={"m": source}, languages=languages, contexts_per_language=20)
    return Jobs.read(load_study())


def weights_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.safetensors")}


def header_bytes(folder):
    return sum(8 + int.from_bytes(content[:8], "little") for content in weights_in(folder).values())


def cached():
    return Checkpoint("org/model", COMMIT, {}).folder()


@pytest.mark.parametrize("kind", ["sharded", "tied", "single", "masked"])
def test_one_tensor_is_downloaded_and_gives_the_keys_of_the_whole_model(hub, models, kind):
    folder = hub.commits[COMMIT] = models[kind]
    make(study_of(), WHITENING)
    matrix, record = read_unembedding(Path(MATRIX)), read_record(MATRIX)
    assert hub.weight_bytes() == matrix.nbytes + header_bytes(folder)
    (read,) = record["read_from"]
    assert matrix.equal(load_file(folder / read["file"])[read["tensor"]])
    assert read["verified"] == RANGE
    assert set(read_record(CACHE / "checkpoint.json")["verified"].values()) == {STATED}
    assert not audit([Path(WHITENING).absolute()]).having(*FAULTS, OUTDATED)

    keys = record["key"], read_record(WHITENING)["key"]
    shutil.rmtree("results")
    make(study_of(str(folder)), WHITENING)
    assert (read_record(MATRIX)["key"], read_record(WHITENING)["key"]) == keys
    assert read_record(MATRIX)["read_from"][0]["verified"] == HASHED


def test_a_forward_pass_downloads_only_the_rest_and_leaves_an_ordinary_cache(hub, models):
    folder = hub.commits[COMMIT] = models["single"]
    make(jobs := study_of(), WHITENING)
    plan = Plan(jobs.maker)
    left = sum(map(len, weights_in(folder).values())) - hub.weight_bytes()
    assert sum(total_cost(jobs, plan, preview(plan, [STATES]).due, False).downloads.values()) == left
    hub.sent.clear()
    assert {"unembedding", "covariance"}.isdisjoint(make(jobs, STATES))
    assert hub.weight_bytes() == left
    assert weights_in(cached()) == weights_in(folder)
    assert not [path for path in Path("hf").glob("*/pieces/**/*") if path.is_file()]
    assert not scan_cache_dir("hf").warnings
    assert Plan(jobs.maker).status(jobs.maker(WHITENING)).current


def test_the_estimate_counts_only_the_unembedding(hub):
    plan = Plan((jobs := study_of()).maker)
    expected = sum(total_cost(jobs, plan, preview(plan, [WHITENING]).due, False).downloads.values())
    hub.sent.clear()
    make(jobs, WHITENING)
    assert expected == pytest.approx(hub.sent.total() - header_bytes(hub.commits[COMMIT]), rel=0.01)


@pytest.mark.parametrize("kind", ["sharded", "tied", "single", "masked"])
def test_without_ranges_only_the_shard_is_downloaded(hub, models, kind):
    folder, hub.takes_ranges = models[kind], False
    hub.commits[COMMIT] = folder
    make(jobs := study_of(), WHITENING)
    (read,) = read_record(MATRIX)["read_from"]
    assert hub.weight_bytes() == hub.sent[read["file"]] == (folder / read["file"]).stat().st_size
    assert read["verified"] == HASHED
    assert bool(read_record(CACHE / "vocabulary.json").get("layers_sound")) == (kind == "single")
    make(jobs, STATES)
    assert hub.weight_bytes() == sum(map(len, weights_in(folder).values()))


def test_a_dropped_connection_and_a_busy_server_cost_no_byte_twice(hub):
    answers = iter(range(10**6))

    def flaky(name, status, headers, body):
        if status != 206 or len(body) < 5000:
            return status, headers, body
        if next(answers) == 0:
            return 503, {}, b""
        return status, headers | {"Content-Length": len(body)}, body[:5000]

    hub.tamper = flaky
    make(study_of(), MATRIX)
    assert next(answers) > 5
    assert hub.weight_bytes() == read_unembedding(Path(MATRIX)).nbytes + header_bytes(hub.commits[COMMIT])


def test_another_range_than_was_asked_for_is_refused(hub):
    hub.tamper = lambda name, status, headers, body: (
        status,
        headers | {"Content-Range": "bytes 1-8/9"},
        body,
    )
    with pytest.raises(UserError, match="the server sent `bytes 1-8/9`"):
        make(study_of(), MATRIX)


def test_the_token_does_not_follow_a_redirect_to_another_host(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    seen = []

    def cdn(request):
        seen.append(request.headers["Authorization"])
        return hub.answer(request)

    with serve(cdn) as hub.cdn:
        make(study_of(), STATES)
    assert set(seen) == {None}
    assert weights_in(cached()) == weights_in(hub.commits[COMMIT])


def wrong_tensor(name, status, headers, body):
    is_tensor = status == 206 and len(body) > 10_000
    return status, headers, bytes([body[0] ^ 1]) + body[1:] if is_tensor else body


@pytest.mark.parametrize("how", ["forward pass", "another program", "second download"])
def test_results_from_a_wrong_range_do_not_survive(hub, models, how):
    folder = hub.commits[COMMIT] = models["single"]
    honest, hub.tamper = hub.tamper, wrong_tensor
    make(jobs := study_of(), WHITENING)
    hub.tamper, right = honest, load_file(folder / "model.safetensors")["lm_head.weight"]
    assert not read_unembedding(Path(MATRIX)).equal(right)
    if how == "another program":
        downloads.download_files("org/model", COMMIT, ["model.safetensors"])
        assert audit([Path(WHITENING).absolute()]).roots[0].state == OUTDATED
    else:
        shutil.rmtree("hf") if how == "second download" else None
        with pytest.raises(UserError, match="results are withdrawn"):
            make(jobs, RANDOM if how == "second download" else STATES)
    assert weights_in(cached()) == weights_in(folder)
    assert make(jobs, WHITENING) == ["unembedding", "covariance"]
    assert read_unembedding(Path(MATRIX)).equal(right)


def test_a_whole_file_with_another_hash_is_not_left_in_the_cache(hub):
    make(study_of(), str(CACHE / "checkpoint.json"))
    model, honest = Checkpoint.read(CACHE / "checkpoint.json"), hub.tamper
    hub.tamper = lambda name, status, headers, body: (status, headers, body[:-1] + bytes([body[-1] ^ 1]))
    with pytest.raises(UserError, match="arrived with another SHA-256"):
        downloads.bring_back(model)
    hub.tamper = honest
    downloads.bring_back(model)
    assert weights_in(cached()) == weights_in(hub.commits[COMMIT])


def test_two_studies_at_once_download_each_byte_once(hub):
    make(study_of(), str(CACHE / "checkpoint.json"))
    model = Checkpoint.read(CACHE / "checkpoint.json")
    hub.sent.clear()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: downloads.download_tensors(model, ["lm_head.weight"]), range(4)))
    assert hub.weight_bytes() == 400 * json.loads((cached() / "config.json").read_text())["hidden_size"] * 4


def test_offline_a_new_study_uses_the_pieces_and_says_what_it_lacks(hub, monkeypatch):
    make(jobs := study_of(), WHITENING)
    key = read_record(WHITENING)["key"]
    shutil.rmtree("results")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    hub.requests.clear()
    make(jobs, WHITENING)
    assert read_record(WHITENING)["key"] == key
    with pytest.raises(UserError, match="Run `isogloss run fetch` where the Hub can be reached"):
        make(jobs, STATES)
    assert hub.requests == []


def test_a_dropped_or_lost_unembedding_leaves_nothing_to_do_and_comes_back_when_it_is_read(hub):
    make(jobs := study_of(), WHITENING)
    readers, size = [jobs.maker(MATRIX), jobs.maker(WHITENING)], read_unembedding(Path(MATRIX)).nbytes
    jobs.one("fetch_unembedding", model="m").options["drop"] = True
    finish = dropping(jobs.maker, readers)
    finish(readers[0])
    assert Plan(jobs.maker).refetches([RANDOM]) == []
    finish(readers[1])
    assert make(jobs, WHITENING) == []
    hub.sent.clear()
    assert make(jobs, RANDOM) == ["fetch_unembedding", "random_tokens"]
    assert hub.sent.total() == size
    shutil.rmtree("hf")
    assert make(jobs, RANDOM) == []
    assert not audit().having(*FAULTS, OUTDATED)


def test_the_downloads_of_an_earlier_revision_do_not_trouble_the_audit(hub, models):
    make(study_of(), STATES)
    hub.commits["b" * 40] = models["single"]
    downloads.locate("org/model", "b" * 40, is_local=False)
    make(study_of({"source": "org/model", "revision": "b" * 40}), STATES)
    assert not audit().having(*FAULTS, OUTDATED)


def test_the_api_completes_a_model_that_was_only_measured(hub):
    make(study_of(), MATRIX)
    model, _ = Results().load()
    assert model.get_output_embeddings().weight.cpu().equal(read_unembedding(Path(MATRIX)))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("modules", [["q_proj"], ["q_proj", "lm_head"]])
def test_an_adapter_takes_of_its_base_only_what_its_unembedding_needs(hub, modules):
    adapted = save_adapter(Path("tuned"), base := hub.commits[COMMIT], target_modules=modules)
    config = json.loads((path := Path("tuned/adapter_config.json")).read_bytes())
    path.write_text(json.dumps(config | {"base_model_name_or_path": "org/model"}))
    make(study_of("tuned"), MATRIX)
    matrix = read_unembedding(Path(MATRIX))
    torch.testing.assert_close(matrix, adapted.merge_and_unload().get_output_embeddings().weight)
    assert hub.weight_bytes() == len(modules) * matrix.nbytes + header_bytes(base)
    assert (Path(MATRIX).stat().st_size > matrix.nbytes) == ("lm_head" in modules)
