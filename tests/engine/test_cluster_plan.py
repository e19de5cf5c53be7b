"""What would be submitted, from dry runs: no cluster is needed."""

import re
from collections import Counter
from types import SimpleNamespace

import pytest

from isogloss.engine.needs import DEVICE_FLAG, Needs
from isogloss.engine.slurm.placement import placement
from isogloss.study import costs
from isogloss.study.config import Study
from isogloss.study.slurm import Slurm
from support.slurm import cluster_plan, submissions
from support.studies import BIN, StudyFolder, execute


@pytest.mark.slow
def test_the_papers_study_is_a_few_dozen_submissions_and_cpu_work_holds_no_gpu(tmp_path):
    execute(BIN / "isogloss", "init", tmp_path, "--from", "paper")
    groups = submissions(cluster_plan(tmp_path))
    assert Counter(name for name, _ in groups) == {
        "states": 3,
        "tokens": 3,
        "directions": 3,
        "cells": 6,
        "sweeps": 12,
        "results": 3,
    }
    for name, members in groups:
        assert members.count("gpu=1") == (members.count("resources:") if name in ("states", "sweeps") else 0)


def test_only_the_groups_that_load_weights_ask_for_a_models_cards(tmp_path):
    StudyFolder(tmp_path).configure(
        models={"m": {"source": "org/m", "gpus": 2}},
        languages={"en": "G", "fr": "R"},
        slurm={"gres": "gpu:1"},
    )
    groups = submissions(cluster_plan(tmp_path))
    asked = {(name, count) for name, members in groups for count in re.findall(r"gres=gpu:(\d)", members)}
    assert asked == {("states", "1"), ("passes", "2"), ("sweeps", "1"), ("texts", "2")}


def test_variants_join_the_studys_groups(tmp_path):
    variants = {"seed-1": {"seed": 1}, "no-cognates": {"cognates": "drop"}}
    StudyFolder(tmp_path).configure(
        models={"m": "org/m"}, languages={"en": "G", "de": "G"}, variants=variants
    )
    assert Counter(name for name, _ in submissions(cluster_plan(tmp_path))) == dict.fromkeys(
        ("states", "tokens", "directions", "cells", "sweeps", "results"), 1
    )


@pytest.mark.parametrize(
    ("site", "asked"),
    [
        (
            {"gpu_type": 3090, "qos": "low", "gpu_qos": "high"},
            {"gpu": 1, "gpu_model": "3090", "qos": "high", "slurm_partition": "g"},
        ),
        ({"gres": "gpu:a100:1"}, {"gres": "gpu:a100:1", "slurm_partition": "g"}),
        ({"gpu_type": "a100", "use_gpus": False}, {"slurm_partition": "c"}),
    ],
)
def test_a_gpu_is_asked_for_in_one_way_only(site, asked):
    slurm = Slurm.model_validate({"cpu_partition": "c", "gpu_partition": "g", **site})
    assert placement(slurm, gpu=True) == asked
    assert set(placement(slurm, gpu=False)) <= {"slurm_partition", "qos"}


@pytest.mark.parametrize(
    ("site", "asked"),
    [
        ({"gpu_type": "a100"}, {"gpu": 4, "gpu_model": "a100", "nodes": 1}),
        ({"gres": "gpu:a100:1"}, {"gres": "gpu:a100:4"}),
        ({"gres": "gpu:1"}, {"gres": "gpu:4"}),
    ],
)
def test_several_cards_are_asked_for_on_one_node(site, asked):
    assert placement(Slurm.model_validate(site), gpu=True, cards=4) == asked


@pytest.mark.parametrize(
    ("config", "flag", "cards"),
    [
        ({}, "", (2, 1)),
        ({"device": "cpu"}, "", (None, None)),
        ({"device": "cuda"}, "cpu", (None, None)),
        ({"slurm": {"use_gpus": False}}, "", (None, None)),
        ({"device": "cpu", "slurm": {"use_gpus": False}}, "cuda", (2, 1)),
    ],
)
def test_the_flag_wins_and_only_weights_get_several_cards(monkeypatch, config, flag, cards):
    monkeypatch.setenv(DEVICE_FLAG, flag)
    given = {"models": {"m": {"source": "org/m", "gpus": 2}}, "languages": {"en": "G", "de": "G"}}
    needs = Needs(Study.model_validate(given | config), None, True, lambda *_: True, False)
    wildcards = SimpleNamespace(model="m")
    assert tuple(needs.gpu(each)["gpu"](wildcards, "") for each in (costs.states, costs.sweep)) == cards
    assert needs.device(wildcards)["given_gpu"] == bool(cards[0])


def test_memory_follows_the_weights_only_where_they_are_loaded():
    def llama(layers, bytes_per_parameter=2):
        parameters = 2 * 128_256 * 4096 + layers * 218_112_000
        return costs.Workload(
            bytes_per_parameter, 8, 1000, 256, 11, parameters, 2 * parameters, 128_256, 4096
        )

    assert costs.covariance(llama(32)).megabytes == costs.covariance(llama(1)).megabytes
    assert 16_100 < costs.states(llama(32)).megabytes < 24_000
    assert costs.states(llama(32, 4)).megabytes > 48_200
