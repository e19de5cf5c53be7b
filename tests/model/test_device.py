import tempfile

import pytest
import torch

from isogloss.cli.launch import visible_gpus
from isogloss.errors import UserError
from isogloss.model import forward
from isogloss.model.device import choose_device, claim_card
from support.tiny import random_model


def test_jobs_take_one_card_each(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert [claim_card(["one", "two", "three"]) for _ in range(3)] == [0, 1, 2]


@pytest.mark.parametrize(("visible", "count"), [("", 0), ("-1", 0), ("3", 1), ("GPU-a, GPU-b", 2)])
def test_visible_gpus(monkeypatch, visible, count):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert visible_gpus() == count


def test_a_job_that_cannot_use_its_gpu_says_so_and_stops_if_the_model_is_large(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    facts = {}
    assert choose_device({}, facts).type == "cpu"
    assert facts == {"device": "cpu"}
    choose_device({"given_gpu": True, "slow_on_cpu": False}, facts)
    assert "cannot use it" in facts["gpu_fault"]
    with pytest.raises(UserError, match="cannot use it"):
        choose_device({"given_gpu": True, "slow_on_cpu": True}, {})


def test_running_out_of_gpu_memory_shrinks_the_batch():
    model = random_model("llama", 50, tied=True).requires_grad_(False)
    contexts = [([index, 7, 8, 9], 3) for index in range(40)]
    expected, room = forward.context_states(model, contexts), [12]

    def exhaust(_, arguments):
        if arguments[0].numel() > room[0]:
            raise torch.OutOfMemoryError

    model.get_input_embeddings().register_forward_pre_hook(exhaust)
    torch.testing.assert_close(forward.context_states(model, contexts), expected, atol=1e-5, rtol=0)
    room[0] = 3
    with pytest.raises(UserError, match="does not fit the GPU"):
        forward.context_states(model, contexts)
