import fcntl
import os
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from importlib import metadata
from types import SimpleNamespace

import pytest
import torch

from isogloss.errors import UserError
from isogloss.model.cards import claim_cards, release_cards, visible_gpus
from isogloss.model.device import choose_device, choose_devices, unlocked_devices, why_no_cuda
from isogloss.model.gpu_messages import unusable_gpu
from isogloss.store.records import write_record
from support.studies import ROOT


@pytest.fixture
def nvidia_smi(tmp_path, monkeypatch):
    """Puts a stand-in on the PATH, which prints the given lines. Until then, there is no nvidia-smi."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def answer(*lines, status=0):
        (draft := tmp_path / "draft").write_text(
            f"#!/bin/sh\nprintf '%s\\n' {shlex.join(lines)}\nexit {status}\n"
        )
        draft.chmod(0o700)
        draft.replace(tmp_path / "nvidia-smi")

    return answer


@pytest.fixture
def lock_of(tmp_path, monkeypatch, nvidia_smi):
    """Takes a card as another job would, or raises if it is held."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    opened = []

    def take(card):
        opened.append((tmp_path / f"isogloss-{os.getuid()}-{card}.lock").open("w"))
        fcntl.flock(opened[-1], fcntl.LOCK_EX | fcntl.LOCK_NB)
        return opened[-1]

    release_cards()
    yield take
    release_cards()
    for file in opened:
        file.close()


@pytest.fixture
def no_cuda(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")


@pytest.fixture
def three_cards(monkeypatch, lock_of):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1,2")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    cards = [SimpleNamespace(name="X", uuid=n, major=7, minor=0) for n in range(3)]
    monkeypatch.setattr(torch.cuda, "get_device_properties", cards.__getitem__)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_70", "sm_90a"])
    monkeypatch.setattr(torch.cuda, "set_device", lambda _: None)
    monkeypatch.setattr(torch, "ones", lambda *_, device: torch.zeros(1))


def test_a_job_takes_the_cards_that_no_other_holds(lock_of):
    lock_of("b")
    assert claim_cards(["a", "b", "c", "d"], 2) == [0, 2]
    with pytest.raises(BlockingIOError):
        lock_of("c")
    lock_of("d")


def test_a_job_that_waits_for_several_cards_holds_none_meanwhile(lock_of):
    other, claimed = lock_of("b"), []
    waiting = threading.Thread(target=lambda: claimed.extend(claim_cards(["a", "b"], 2)), daemon=True)
    waiting.start()
    time.sleep(0.1)
    spare = lock_of("a")
    assert not claimed
    spare.close()
    other.close()
    waiting.join(10)
    assert claimed == [0, 1]


@pytest.mark.parametrize(
    ("listing", "status", "taken"),
    [
        (["GPU-a, 900", "GPU-b, 80000", "GPU-c, 40000", "GPU-d, 70000"], 0, [2, 3]),
        (["GPU-hidden, 80000", "GPU-d, 5", "GPU-c, 30", "GPU-b, 1", "GPU-a, 20"], 0, [0, 2]),
        (["GPU-a, [N/A]", "GPU-b, [N/A]", "GPU-c, [Insufficient Permissions]", "GPU-d, 9"], 0, [0, 3]),
        (["GPU-parent, [N/A]"], 0, [0, 2]),
        (["Failed to initialize NVML: Driver/library version mismatch"], 18, [0, 2]),
    ],
)
def test_a_job_takes_the_unlocked_cards_with_most_free_memory(lock_of, nvidia_smi, listing, status, taken):
    nvidia_smi(*listing, status=status)
    lock_of("b")
    assert claim_cards(["a", "b", "c", "d"], 2) == taken
    lock_of("abcd"[({0, 2, 3} - set(taken)).pop()])


def test_a_job_that_has_waited_measures_the_memory_again(lock_of, nvidia_smi):
    nvidia_smi("GPU-a, 9", "GPU-b, 5", "GPU-c, 1")
    others, claimed = [lock_of("a"), lock_of("b")], []
    waiting = threading.Thread(target=lambda: claimed.extend(claim_cards(["a", "b", "c"], 2)), daemon=True)
    waiting.start()
    time.sleep(0.3)
    nvidia_smi("GPU-a, 1", "GPU-b, 5", "GPU-c, 9")
    for other in reversed(others):
        other.close()
    waiting.join(10)
    assert claimed == [1, 2]


def test_only_the_chosen_card_is_computed_on(three_cards, nvidia_smi, monkeypatch):
    nvidia_smi("GPU-0, 10", "GPU-1, 20", "GPU-2, 30")
    used = []
    monkeypatch.setattr(torch, "ones", lambda *_, device: used.append(device.index) or torch.zeros(1))
    assert choose_device({}, {}).index == 2
    assert used == [2]


def test_a_notebook_takes_the_cards_with_most_free_memory_and_locks_none(three_cards, nvidia_smi, lock_of):
    nvidia_smi("GPU-0, 10", "GPU-1, 20", "GPU-2, 30")
    assert [card.index for card in unlocked_devices(2)] == [1, 2]
    lock_of(2)
    assert len(unlocked_devices(4)) == 3
    assert unlocked_devices(0) == [torch.device("cpu")]


def test_a_card_that_is_too_old_for_this_torch_is_found_before_any_work(three_cards, monkeypatch):
    assert why_no_cuda() is None
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_100", "compute_120"])
    assert "not built for a card as old as the X" in why_no_cuda()
    with pytest.raises(UserError, match="backend cu126"):
        choose_device({"device": "cuda"}, {})
    with pytest.warns(UserWarning, match="The CPU is used.*backend cu126"):
        assert unlocked_devices(1) == [torch.device("cpu")]


def test_a_driver_that_fails_only_as_cuda_starts_is_a_fault(three_cards, monkeypatch):
    def fail(_):
        raise RuntimeError("The NVIDIA driver on your system is too old\nadvice")

    monkeypatch.setattr(torch.cuda, "get_device_properties", fail)
    with pytest.raises(UserError, match=r"too old`.*backend cu126"):
        choose_device({"device": "cuda"}, {})


@pytest.mark.parametrize(
    ("installed", "capability", "wanted"),
    [
        ("2.13.0", "7.0", "2.13.0+cu126"),
        ("2.12.1+cpu", "[N/A]", "2.12.1+cu126"),
        ("2.13.0a0+git1234", "8.0", "2.13.0+cu126"),
        ("2.15.1", "7.0", "2.14.0+cu126"),
        ("2.13.0+cu126", "12.0", "2.13.0+cu130"),
    ],
)
@pytest.mark.parametrize("on_cluster", [False, True])
def test_the_message_gives_the_command_for_a_torch_that_suits_the_card(
    nvidia_smi, monkeypatch, installed, capability, wanted, on_cluster
):
    nvidia_smi(f"GPU-a, {capability}")
    monkeypatch.setattr(metadata, "version", lambda _: installed)
    command = unusable_gpu("a cause", on_cluster).split("`")[1]
    install = [
        sys.executable,
        "-m",
        "uv",
        "pip",
        "install",
        f"torch=={wanted}",
        "--torch-backend",
        wanted[-5:],
    ]
    assert shlex.split(command) == [sys.executable, "-m", "pip", "install", "uv", "&&", *install]


def test_the_build_that_is_installed_already_is_not_offered_again(nvidia_smi, monkeypatch):
    monkeypatch.setattr(metadata, "version", lambda _: "2.13.0+cu126")
    assert "pip install" not in (message := unusable_gpu("a cause"))
    assert "driver of version 525 or newer" in message


def _printed(code, **env):
    inherited = {name: value for name, value in os.environ.items() if name != "TORCH_DISABLE_NATIVE_JIT"}
    words, folder = [sys.executable, "-c", code], ROOT / "benchmarks"
    return subprocess.check_output(words, cwd=folder, env=inherited | env, text=True).strip()


AS_TORCH_IS_IMPORTED = """
import os, sys

def report(event, arguments):
    if event == "import" and arguments[0] == "torch":
        print(os.environ.get("TORCH_DISABLE_NATIVE_JIT"), flush=True)
        os._exit(0)

sys.addaudithook(report)
import {}, torch
"""


@pytest.mark.parametrize(
    "entry", ["isogloss.engine.execution.fork_server", "isogloss.cli.steer", "isogloss.api", "gpu_check"]
)
def test_triton_is_turned_off_before_torch_is_imported(entry):
    assert _printed(AS_TORCH_IS_IMPORTED.format(entry)) == "1"


def test_a_users_own_choice_about_triton_stands():
    assert _printed(AS_TORCH_IS_IMPORTED.format("gpu_check"), TORCH_DISABLE_NATIVE_JIT="0") == "0"


@pytest.mark.parametrize(("env", "enabled"), [({}, "False"), ({"TORCH_DISABLE_NATIVE_JIT": "0"}, "True")])
def test_triton_is_turned_off_in_a_notebook_that_has_imported_torch_first(env, enabled):
    code = "import torch, isogloss.model; print(torch.backends.python_native.triton.enabled)"
    assert _printed(code, **env) == enabled


@pytest.mark.parametrize(
    ("visible", "count"),
    [("", 0), ("-1", 0), ("NoDevFiles", 0), ("3", 1), ("0,-1,1", 1), ("GPU-a, GPU-b", 2)],
)
def test_visible_gpus(monkeypatch, visible, count):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert visible_gpus() == count


def test_weights_get_their_models_cards_and_other_work_gets_one(three_cards, lock_of):
    lock_of(0)
    facts = {}
    assert [card.index for card in choose_devices({"gpus": 2}, facts)] == [1, 2]
    assert facts == {"device": "X + X"}
    assert [card.index for card in choose_devices({"gpus": 2, "given_gpu": True}, {})] == [0, 1]
    assert choose_device({"gpus": 4}, {}).index == 1
    assert choose_devices({"gpus": 2, "device": "cpu"}, {}) == [torch.device("cpu")]
    with pytest.raises(UserError, match="big has `gpus: 4`, but only 3"):
        choose_devices({"gpus": 4, "model": "big"}, {})


def test_a_card_that_torch_lists_but_cannot_compute_on_is_a_fault(three_cards, monkeypatch):
    def fail(*_, device):
        raise RuntimeError("CUDA error: no kernel image is available\nadvice")

    monkeypatch.setattr(torch, "ones", fail)
    assert choose_device({}, facts := {}).type == "cpu"
    assert "no kernel image" in facts["gpu_fault"]


@pytest.mark.parametrize("options", [{}, {"gpus": 2}, {"device": "cpu"}])
def test_without_a_gpu_the_cpu_is_taken_quietly(no_cuda, options):
    assert choose_devices(options, facts := {}) == [torch.device("cpu")]
    assert facts == {"device": "cpu"}


def test_cuda_never_falls_back(no_cuda):
    with pytest.raises(UserError, match="shows no GPU"):
        choose_device({"device": "cuda"}, {})


@pytest.mark.parametrize(
    ("place", "words"),
    [({}, "This machine has a GPU"), ({"on_cluster": True, "given_gpu": True}, "given a GPU")],
)
def test_a_job_that_cannot_use_its_gpu_says_so_and_stops_if_the_model_is_large(
    no_cuda, monkeypatch, tmp_path, place, words
):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    options = place | {"checkpoint": str(tmp_path / "checkpoint.json")}
    write_record(options["checkpoint"], {"size": {"parameters": 10**8}})
    choose_device(options, facts := {})
    assert words in facts["gpu_fault"]
    assert "set CONDA_OVERRIDE_CUDA to the driver's version and delete .snakemake/conda" in facts["gpu_fault"]
    write_record(options["checkpoint"], {"size": {"parameters": 10**10}})
    with pytest.raises(UserError, match=words):
        choose_device(options, {})
    assert choose_device(options | {"device": "cpu"}, {}).type == "cpu"
