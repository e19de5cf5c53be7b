"""Which steps a series has, in folders as Trainers leave them, and what its config may say."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from isogloss.errors import UserError
from isogloss.study.loading import read_document, validate
from isogloss.study.series import HELD_STEPS, holding
from isogloss.study.series_review import series_warnings
from support.training import HEAD, save_checkpoint

RUN, BASE = Path("runs/my run [1]"), Path("base")


@pytest.fixture(autouse=True)
def _checkpoints(here):
    BASE.mkdir()
    (BASE / "config.json").write_text("{}")
    save_file({HEAD: np.ones((50, 4), np.float32)}, BASE / "model.safetensors")
    for step in (1000, 500, 20000):
        save_checkpoint(RUN, step, BASE)


def study_of(series, more=""):
    return validate(read_document(f"languages: {{en: G, de: G}}\nseries:\n  run: {series}\n{more}".encode()))


def saved(settings=""):
    return study_of(f"{{source: '{RUN}', {settings}}}")


def test_steps_are_in_the_order_of_their_numbers_and_other_folders_are_none():
    for name in ("tmp-checkpoint-30000", "checkpoint-best", "checkpoint-500 copy", "runs"):
        shutil.copytree(RUN / "checkpoint-500", RUN / name)
    assert list(saved("base: base").step_models) == ["run-0", "run-500", "run-1000", "run-20000"]
    assert list(saved("skip: [1000]").step_models) == ["run-500", "run-20000"]


def cut_short(folder):
    (folder / "model.safetensors").write_bytes((folder / "model.safetensors").read_bytes()[:-8])


def one_shard_of_two(folder):
    (folder / "model.safetensors").rename(folder / "a.safetensors")
    index = {"weight_map": {HEAD: "a.safetensors", "other": "b.safetensors"}}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda folder: (folder / "trainer_state.json").unlink(), "writes last"),
        (lambda folder: (folder / "model.safetensors").unlink(), "never loads pickled"),
        (lambda folder: [path.unlink() for path in folder.iterdir()], "writes last"),
        (cut_short, "is damaged"),
        (one_shard_of_two, "lacks b.safetensors"),
    ],
)
def test_a_checkpoint_that_is_not_whole_is_passed_over_with_the_reason(spoil, why):
    spoil(RUN / "checkpoint-20000")
    study = saved()
    assert list(study.step_models) == ["run-500", "run-1000"]
    (warning,) = series_warnings(study)
    assert "step 20000 is passed over" in warning
    assert why in warning


def test_a_training_loop_of_ones_own_needs_no_trainer_state():
    for path in RUN.glob("*/trainer_state.json"):
        path.unlink()
    assert len(saved().step_models) == 3


def test_a_run_keeps_to_the_steps_that_it_began_with(monkeypatch):
    monkeypatch.setenv(HELD_STEPS, holding([RUN / "checkpoint-500", RUN / "checkpoint-1000"]))
    assert list(saved().step_models) == ["run-500", "run-1000"]


def test_a_checkpoint_without_a_tokenizer_takes_the_bases_and_a_named_one_goes_first():
    (RUN / "checkpoint-1000/tokenizer.json").write_text("{}")

    def tokenizers(settings):
        return [each.tokenizer and each.tokenizer.source for each in saved(settings).step_models.values()]

    assert tokenizers("base: base") == [None, "base", None, "base"]
    assert tokenizers("base: base, tokenizer: org/own") == ["org/own"] * 4


def test_checkpoints_left_from_an_earlier_training_run_are_named():
    for step, losses in {500: {100: 2.0}, 1000: {100: 2.0, 900: float("nan")}}.items():
        save_checkpoint(RUN, step, BASE, losses=losses)
    save_checkpoint(RUN, 20000, BASE, losses={100: 2.0, 900: float("nan"), 19000: 1.0})
    assert not list(series_warnings(saved()))
    save_checkpoint(RUN, 20000, BASE, losses={100: 2.5, 19000: 1.0})
    assert "step 20000 is not of the same training run as 1000." in next(series_warnings(saved()))


@pytest.mark.parametrize(
    ("revisions", "steps"),
    [
        ("[step143000, step0, step512]", {0: "step0", 512: "step512", 143000: "step143000"}),
        ("[stage1-step20-tokens84B, ckpt_007]", {7: "ckpt_007", 20: "stage1-step20-tokens84B"}),
        ("{900: main, 5: v2}", {5: "v2", 900: "main"}),
    ],
)
def test_revisions_are_in_the_order_of_their_steps(revisions, steps):
    models = study_of(f"{{source: org/model, revisions: {revisions}}}").steps["run"].models
    assert [(step, model.revision) for step, model in models.items()] == list(steps.items())


@pytest.mark.parametrize(
    ("series", "more", "message"),
    [
        ("org/model", "", "line 3.*no folder org/model.*list its `revisions`"),
        ("base", "", "base is one model"),
        ("runs", "", "no finished `checkpoint-N`"),
        ("{source: runs, revisions: [step1]}", "", "has no revisions"),
        ("{source: runs, base: ./gone}", "", "no folder ./gone"),
        ("{source: runs, bsae: base}", "", "Did you mean `base`"),
        ("{source: runs, base: {source: base, revison: a}}", "", "Did you mean `revision`"),
        ("{source: o/m, revisions: [main]}", "", "`main` does not say which step"),
        ("{source: o/m, revisions: [stage1-step5, stage2-step5]}", "", "are the same step"),
        ("{source: o/m, revisions: []}", "", "list at least one"),
        ("{source: o/m, revisions: [step0], base: base}", "", "the `base` is step 0"),
        ("{source: o/m, revisions: [step1], analyses: [atlas]}", "", "the study's `analyses` lack"),
        ("{source: o/m, revisions: [step1]}", "models: {Run-7: base}", "named like a step"),
        ("{source: o/m, revisions: [step1]}", "variants: {v: {seed: 1}}", "not to a series"),
    ],
)
def test_a_faulty_series_is_refused_with_a_remedy(series, more, message):
    with pytest.raises(UserError, match=message):
        study_of(series, more)


def test_a_variant_does_not_repeat_the_series():
    study = study_of(f"'{RUN}'", "models: {m: base}\nvariants: {v: {seed: 1}}")
    assert (len(study.all_models), list(study.varied["v"].all_models)) == (4, ["m"])
