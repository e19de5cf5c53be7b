import json
import re
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from isogloss.api import Results
from isogloss.errors import UserError
from isogloss.model import notebook
from support.reference import Reference
from support.studies import ROOT
from support.tiny import random_model


@pytest.fixture(scope="module")
def results(finished):
    return Results(finished.path)


def test_tables_and_directions(results, finished):
    pd.testing.assert_frame_equal(results.table("linearity"), finished.table("linearity"))
    assert set(results.table("headlines").model) == {"planted"}
    assert set(results.table("pairs").homograph) <= {"true", "false", "unknown"}
    reference = Reference(finished.path / "my model")
    plain = -reference.direction(reference.differences(finished.table("pairs").query("concept == 'de_en'")))
    found = results.direction("en_de")
    np.testing.assert_allclose(found.unembedding, plain, atol=1e-5)
    np.testing.assert_allclose(found.push, reference.inverse @ plain, atol=1e-3)
    for wrong in (lambda: results.table("linarity"), lambda: results.direction("en_es")):
        with pytest.raises(UserError, match="Give one"):
            wrong()


def test_new_text_is_scored_as_the_studys_contexts_were(results):
    contexts = results.table("contexts").query("language == 'fr'")
    probed = results.table("probe_projections").query("language == 'fr' and concept == 'en_fr'")
    np.testing.assert_allclose(results.score(list(contexts.text), "en_fr"), probed.projection, atol=1e-3)


def test_steering_lasts_for_the_block_even_if_that_fails(results):
    model, tokenizer = results.load()
    inputs = tokenizer("The king is", return_tensors="pt").input_ids
    before = model(inputs).logits
    with results.steer(model, "en_fr", alpha=0.5):
        shift = model(inputs).logits - before
    expected = 0.5 * model.get_output_embeddings().weight.double().numpy() @ results.direction("en_fr").push
    np.testing.assert_allclose(shift[0, -1], expected, atol=1e-3)
    with results.steer(model, "en_fr", layer=np.float64(1)):
        assert not torch.allclose(model(inputs).logits, before, atol=0.1)
    with pytest.raises(ZeroDivisionError), results.steer(model, "en_fr"):
        _ = 1 / 0
    torch.testing.assert_close(model(inputs).logits, before)


def test_the_best_setting_is_the_tables_and_that_of_the_command(results, finished):
    best = results.best_setting("en_fr")
    (row,) = (
        results.table("generation").query("best and method == 'residual' and target == 'fr'").itertuples()
    )
    (said,) = json.loads(finished.isogloss("steer", "en", "fr", "the king", "--json", "--tokens", "1"))
    assert (best.layer, best.alpha) == (row.layer, row.alpha) == (said["layer"], said["alpha"])
    assert results.best_setting("en_fr", method="final").layer is None
    with pytest.warns(UserWarning, match="best over other pairs"):
        assert results.best_setting("de_fr").layer is not None
    with pytest.raises(UserError, match="a pair of the study's languages"):
        results.best_setting("male-female")


def test_any_vector_steers_as_a_direction_does_even_once_the_model_is_compiled(results):
    model, ids = results.load()[0], torch.tensor([[7, 8, 9]])
    compiled = torch.compile(model, backend="eager")
    before = compiled(ids).logits
    for layer, vector in ((None, results.direction("en_fr")), (1, results.layer_vectors("en_fr")[1])):
        with results.steer(model, "en_fr", 2, layer):
            expected = model(ids).logits
        assert not torch.allclose(expected, before, atol=0.1)
        doubled = torch.tensor(2 * getattr(vector, "push", vector), requires_grad=True)
        for given, alpha in ((vector, 2), (doubled[None], 1), (doubled.tolist(), 1)):
            with results.steer(compiled, given, alpha, layer):
                torch.testing.assert_close(compiled(ids).logits, expected)


def test_a_fine_tune_is_steered_only_when_asked_and_another_model_never(results):
    base, ids = results.load()[0], torch.tensor([[7, 8, 9]])
    tuned = deepcopy(base)
    weight = tuned.lm_head.weight.data
    weight += 0.1 * weight.std() * torch.randn(weight.shape, generator=torch.Generator().manual_seed(0))
    with pytest.raises(UserError, match="fine_tuned=True"), results.steer(tuned, "en_fr"):
        pass
    with results.steer(tuned, "en_fr", fine_tuned=True):
        steered = tuned(ids).logits
    expected = weight.double().numpy() @ results.direction("en_fr").push
    np.testing.assert_allclose((steered - tuned(ids).logits)[0, -1], expected, atol=1e-3)
    weight.copy_(weight.roll(1, dims=1))  # the same geometry, in a hidden space that was turned
    for other in (tuned, random_model("llama", len(weight), tied=False, hidden_size=64)):
        with pytest.raises(UserError, match="mean nothing"), results.steer(other, "en_fr", fine_tuned=True):
            pass


def test_a_study_on_the_cpu_loads_its_model_there(results, monkeypatch):
    asked = []
    monkeypatch.setattr(
        notebook, "unlocked_devices", lambda gpus: asked.append(gpus) or [torch.device("cpu")]
    )
    study = results._jobs().study
    for device in ("auto", "cpu"):
        changed = replace(results._jobs(), study=study.model_copy(update={"device": device}))
        monkeypatch.setattr(results, "_jobs", lambda changed=changed: changed)
        results._loaded.clear()
        results.load()
    assert asked == [1, 0]


def test_a_study_shows_its_headlines_and_draws_its_figures(results):
    page = results._repr_html_()
    assert "3 of 3" in page
    assert "&lt;script&gt;" in page
    assert "$x$" not in page
    assert {"comparison", "leakage", "separability/causal"} <= {*results.figures}
    for name in ("comparison", "leakage"):
        assert results.figure(name)._repr_png_().startswith(b"\x89PNG")


def test_an_altered_table_is_refused_and_a_stale_one_comes_with_a_warning(finished, tmp_path):
    study = finished.copy(tmp_path / "copy").configure(min_pairs=11)
    with pytest.warns(UserWarning, match="min_pairs"):
        Results(study.path).table("linearity")
    (study.path / "results/models/planted/tables/probes.tsv").write_text("auc\n1\n")
    with pytest.raises(UserError, match="altered"):
        Results(study.path).table("probes")


def test_what_is_not_a_name_a_number_or_a_model_is_refused_with_the_remedy(results):
    network, vector = results.load()[0], np.ones(64)
    for call, said in (
        (lambda: Results(network), "folder of a study"),
        (lambda: results.steer(network, {"de": "en"}).__enter__(), "by its name"),
        (lambda: results.steer(network, vector[1:]).__enter__(), "one vector of 64 numbers"),
        (lambda: results.steer(network, vector * np.nan).__enter__(), "NaN"),
        (lambda: results.steer(network, vector, layer=-1).__enter__(), "layer from 0 to 1"),
        (lambda: results.steer(network, vector, layer=0.5).__enter__(), "whole number"),
        (lambda: results.figure("linarity"), "Give one of"),
        (lambda: results.steer(vector, "de_en").__enter__(), "a transformers model"),
        (lambda: results.steer(network, "de_en", vector).__enter__(), "one number"),
        (lambda: results.table("linearity", network), "model="),
        (lambda: results.table(["linearity"]), "by its name"),
        (lambda: results.score(vector, "de_en"), "each as a string"),
    ):
        with pytest.raises(UserError, match=said):
            call()


def test_the_documented_example_runs(finished, monkeypatch):
    example, *_ = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.S)
    monkeypatch.chdir(finished.path)
    names = {}
    exec(example.replace("my-study", ".").replace("SmolLM2-135M-Instruct", "planted"), names)
    assert names["output"].shape[1] > names["prompt"].input_ids.shape[1]
