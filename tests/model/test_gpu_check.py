"""`make test-gpu`, as far as a CPU can take it."""

import sys

import pytest
import torch
import transformers
from accelerate.utils import check_device_map

import gpu_check
from gpu_inputs import RULES, SHAPES, SMALL
from gpu_spread import on_both, two_cards
from isogloss.model import loading
from support.inprocess import jobs_of
from support.studies import ROOT, execute
from support.tiny import save_random_model

pytestmark = pytest.mark.slow
ABSENT = ("snakemake", "pydantic", "pulp", "ruamel", "langcodes", "wordfreq", "rapidfuzz", "pooch", "pytest")


def test_it_passes_on_the_cpu_with_only_the_libraries_of_a_gpu_machine(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.modules.update(dict.fromkeys({ABSENT}))")
    bare = f"PYTHON=env PYTHONPATH=workflow:{tmp_path} {sys.executable}"
    output = execute("make", "test-gpu", "DEVICE=cpu", "READY=absent", bare, cwd=ROOT)
    for shape in SHAPES:
        assert f"{shape} generation, bfloat16 |" in output
    assert output.count("ran out of memory") == 6


def test_without_a_gpu_it_fails(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(SystemExit, match="no GPU to test"):
        gpu_check.main([])


def test_a_wrong_result_fails_its_own_rows_and_the_rest_go_on(monkeypatch, capsys):
    load = loading.load_model

    def load_wrongly(folder, precision, *rest):
        model = load(folder, precision, *rest)
        if precision == "bfloat16":
            model.model.layers[0].mlp.down_proj.weight.neg_()
        return model

    monkeypatch.setattr(loading, "load_model", load_wrongly)
    (check := gpu_check.Check("cpu")).against_cpu("m", SHAPES["Llama-3-8B"] | SMALL, exhaust=False)
    assert check.failures == [
        f"m {rule}, bfloat16" for rule in ("states", "generation", "english_states", "matches")
    ]
    assert "Traceback" not in capsys.readouterr().err


@pytest.mark.parametrize("shape", SHAPES)
def test_a_model_that_is_cut_to_two_layers_has_one_on_each_card(shape):
    config = transformers.AutoConfig.for_model(**SHAPES[shape] | {"num_hidden_layers": 2})
    with torch.device("meta"):
        model = transformers.AutoModelForCausalLM.from_config(config)
    places = on_both(model, {2: 80 << 30, 5: 80 << 30})
    check_device_map(model, places)
    assert [places[f"model.layers.{n}"] for n in (0, 1)] == [2, 5]
    assert (places["lm_head"] == places["model.embed_tokens"]) == config.tie_word_embeddings


def test_a_trial_of_two_cards_fails_if_the_weights_are_on_one_device(tmp_path):
    folder = save_random_model(tmp_path / "model", "llama")
    with two_cards(), pytest.raises(RuntimeError, match="all on one device"):
        loading.load_model(folder, "float32", torch.device("cpu"))


def test_it_covers_every_rule_that_asks_for_a_gpu(planted):
    heavy = {job.step: job for job in jobs_of(planted[0]).every if job.gpu}
    assert set(heavy) == set(gpu_check.COMPARED)
    for step, job in heavy.items():
        assert (job.code, set(job.outputs)) == (RULES[step].code, set(RULES[step].outputs))
