import os
import pickle
import random
import re
import sys
import tempfile
from contextlib import chdir
from copy import deepcopy

import matplotlib as mpl
import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest
import torch
from matplotlib.text import Text
from transformers import AutoModelForCausalLM, AutoTokenizer, Trainer, TrainingArguments

from isogloss.api import Results, measure
from isogloss.errors import UserError
from support.studies import ROOT

_, _, CALLBACK, STEERING, DRAWING = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.S
)


@pytest.fixture(scope="module")
def loaded(planted):
    folder = planted[0].path / "my model"
    return AutoModelForCausalLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)


def surroundings(model, tokenizer, folder):
    """All that a training loop could notice."""
    return {
        "weights": [
            (each.tolist(), each.grad.tolist(), each.requires_grad, each.dtype, each._version)
            for each in model.parameters()
        ],
        "modules": [(each.training, len(each._forward_hooks)) for each in model.modules()],
        "tokenizer": (
            tokenizer.backend_tokenizer.to_str(),
            tokenizer.backend_tokenizer.encode_special_tokens,
        ),
        "random": (torch.get_rng_state().tolist(), pickle.dumps(np.random.get_state()), random.getstate()),  # noqa: NPY002
        "torch": (torch.get_num_threads(), torch.is_grad_enabled(), torch.is_autocast_enabled("cpu")),
        "process": (os.getcwd(), dict(os.environ)),
        "files": sorted(folder.rglob("*")),
    }


@pytest.fixture(scope="module")
def in_training(planted, loaded):
    """The planted study's measurement from the middle of a training step, and the state before and after."""
    study, (model, tokenizer) = planted[0], deepcopy(loaded)
    settings = {name: study.config[name] for name in ("languages", "relations", "contexts_per_language")}
    ids = tokenizer(["a", "a a"], padding=True, truncation=True, max_length=3, return_tensors="pt").input_ids
    model.train()(ids, labels=ids).loss.backward()
    model.lm_head.register_forward_hook(lambda *_: pytest.fail("The model was run."))
    with chdir(study.path), torch.autocast("cpu", torch.bfloat16):
        before = surroundings(model, tokenizer, study.path)
        found = measure(torch.nn.DataParallel(model), tokenizer, **settings, cores=2)
        return found, before, surroundings(model, tokenizer, study.path)


@pytest.fixture(scope="module")
def found(in_training):
    return in_training[0]


def test_the_numbers_are_a_studys(found, finished):
    results = Results(finished.path)
    compared = {*found.tables} - {"headlines", "robustness"}
    assert {"linearity", "spelling", "overlap", "similarity", "vertices", "families", "tree"} <= compared
    for name in compared:
        is_own = (finished.path / f"results/models/planted/tables/{name}.tsv").exists()
        theirs = finished.table(name) if is_own else results.table(name)
        pd.testing.assert_frame_equal(found.table(name), theirs, rtol=1e-6, obj=name)
    theirs = results.table("headlines").set_index("measure").value
    assert len(found.headlines) > 10
    assert found.headlines == pytest.approx(dict(theirs[list(found.headlines)]), rel=1e-6)
    for concept in ("en_de", "de_en", "male-female"):
        for part, vector in vars(results.direction(concept)).items():
            np.testing.assert_allclose(getattr(found.direction(concept), part), vector, rtol=1e-6)


def test_the_model_and_the_process_are_left_as_they_were(in_training):
    _, before, after = in_training
    assert [name for name in before if before[name] != after[name]] == []


def test_a_measurement_shows_itself_and_is_not_changed_through_what_it_gives(found):
    del found.table("linearity")["auc"]
    found.direction("de_en").push[:] = 0
    assert "auc" in found.table("linearity")
    assert found.direction("de_en").push.any()
    assert "3 of 3" in repr(found)
    assert "3 of 3" in (page := found._repr_html_())
    assert "<script>" not in page
    assert "&lt;script&gt;" in page


def test_figures_keep_their_style_and_leave_the_users_alone(found, here):
    with mpl.rc_context({"text.usetex": True}):
        assert not any(text.get_usetex() for text in found.figure("stability").findobj(Text))
    with mpl.rc_context({"font.size": 30, "figure.titlesize": "large", "pdf.fonttype": 3}):
        before = dict(mpl.rcParams), dict(mpl.colors.get_named_colors_mapping())
        exec(DRAWING, names := {"found": found})
        assert names["figure"]._repr_png_().startswith(b"\x89PNG")
        assert (dict(mpl.rcParams), dict(mpl.colors.get_named_colors_mapping())) == before
    sizes = {each.get_text(): each.get_fontsize() for each in names["figure"].findobj(Text)}
    sizes.pop("", None)
    assert sizes.pop("Before fine-tuning") > 30
    assert max(sizes.values()) < 12
    assert b"/Type3" not in (here / "cosines.pdf").read_bytes()
    assert not sys.modules["matplotlib.pyplot"].get_fignums()


def test_a_measurement_steers(found, loaded):
    model, tokenizer = loaded
    prompt = tokenizer("The king is", return_tensors="pt", return_token_type_ids=False)
    with found.steer(model, "en_fr"):
        steered = model(**prompt).logits
    expected = model.lm_head.weight.detach().double().numpy() @ found.direction("en_fr").push
    np.testing.assert_allclose((steered - model(**prompt).logits)[0, -1].detach(), expected, atol=1e-3)
    exec(STEERING, {"found": found, "model": model, "prompt": prompt, "vector": np.ones(64)})
    with pytest.raises(UserError, match="run a study"):
        found.steer(model, "en_fr", layer=1)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"word": "pieces"}, "^unknown key `word`. Did you mean `words`"),
        ({"variants": {}}, "takes no `variants`"),
        ({"languages": ["en", "Germn"]}, "Did you mean German"),
        ({"languages": "en,am"}, "has no lexicon.*words: text"),
        ({"cores": 0}, "`cores`"),
        ({"tokenizer": None}, "fast transformers tokenizer"),
        ({"analyses": ["linearity", "probes"]}, "`probes` runs the model"),
    ],
)
def test_a_refusal_leaves_no_files(loaded, settings, said, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(UserError, match=said):
        measure(**{"model": loaded[0], "tokenizer": loaded[1], "languages": "en,de"} | settings)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.slow
def test_the_documented_callback_changes_nothing_in_training(loaded, here):
    exec(CALLBACK, names := {})
    callback = names["LanguageGeometry"](loaded[1], ["en", "de"])
    texts = [{"input_ids": ids, "labels": ids} for ids in torch.arange(5, 69).reshape(8, 8)]

    def trained(callbacks):
        model = deepcopy(loaded[0])
        for layer in model.model.layers:
            layer.self_attn.attention_dropout = 0.5  # so that the weights follow torch's random state
        plan = TrainingArguments("run", max_steps=3, save_steps=2, learning_rate=0.05, use_cpu=True)
        Trainer(model, plan, train_dataset=texts, callbacks=callbacks).train()
        return model.state_dict()

    torch.testing.assert_close(trained([callback]), trained([]), rtol=0, atol=0)
    assert list(callback.by_step) == [2, 3]
    assert callback.by_step[2] != callback.by_step[3]


@pytest.mark.slow
def test_the_example_notebook_runs(planted, tmp_path):
    notebook = nbformat.read(ROOT / "examples/loaded_model.ipynb", as_version=4)
    for cell in notebook.cells:
        folder = str(planted[0].path / "my model")
        cell.source = cell.source.replace("HuggingFaceTB/SmolLM2-135M-Instruct", folder)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [each for cell in notebook.cells for each in cell.get("outputs", ())]
    shown = [each.data for each in outputs if each.output_type == "execute_result"]
    assert "15 of 15" in shown[0]["text/html"]
    assert "image/png" in shown[-1]
    assert not list(tmp_path.iterdir())
