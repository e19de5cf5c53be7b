import subprocess
import sys

import pytest
import torch

from isogloss.api import Results
from isogloss.engine.execution.runner import call_step
from isogloss.errors import UserError
from isogloss.model import forward, notebook
from isogloss.step import Step
from support.tiny import random_model


def _message(work, settings, options):
    with pytest.raises(UserError, match="ran out of memory") as caught:
        call_step(work, Step(settings, {}, {}, options))
    return str(caught.value)


def _exhaust(*_):
    raise torch.OutOfMemoryError


def load_model(*_):
    _exhaust()


@pytest.mark.parametrize(
    ("work", "settings", "options", "remedies"),
    [
        (_exhaust, {}, {"gpus": 1}, {"nvidia-smi"}),
        (_exhaust, {"precision": "bfloat16"}, {"gpus": 2, "on_cluster": True}, {"gpus: 3", "gpu_type"}),
        (
            _exhaust,
            {"precision": "float32", "steered_contexts": 9},
            {},
            {"bfloat16", "gpus: 2", "fewer contexts", "nvidia-smi"},
        ),
        (load_model, {"precision": "float16", "steered_contexts": 9}, {}, {"gpus: 2", "nvidia-smi"}),
    ],
)
def test_running_out_of_memory_gives_only_the_remedies_that_apply(work, settings, options, remedies):
    message = _message(work, settings, options)
    known = ("bfloat16", "gpus: 2", "gpus: 3", "fewer contexts", "gpu_type", "nvidia-smi", "--device cpu")
    assert {each for each in known if each in message} == remedies | {"--device cpu"}


def test_cudas_own_allocations_count_as_memory_and_other_errors_do_not():
    def raising(text):
        def work(_step):
            raise ValueError("in a library") from RuntimeError(text)

        return work

    _message(raising("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"), {}, {})
    with pytest.raises(ValueError, match="in a library"):
        call_step(raising("CUDA error: device-side assert triggered"), Step({}, {}, {}))


def test_the_api_explains_a_lack_of_memory_with_remedies_that_it_has(finished, monkeypatch):
    results = Results(finished.path)
    monkeypatch.setattr(forward, "context_states", _exhaust)
    with pytest.raises(UserError, match=r"(?s)out of memory\. .*bfloat16.*shorter texts.*DEVICES=-1$"):
        results.score("The king", "en_de")
    monkeypatch.setattr(notebook, "load_model", load_model)
    with pytest.raises(UserError, match="while the weights were loading") as caught:
        Results(finished.path).load()
    assert "shorter texts" not in str(caught.value)
    assert "--device" not in str(caught.value)


def test_steer_explains_a_lack_of_memory(finished, tmp_path):
    study = finished.copy(tmp_path / "study")
    code = (
        "import torch; from unittest.mock import Mock; from isogloss.model import generation;"
        "generation.continue_prompts = Mock(side_effect=torch.OutOfMemoryError);"
        "from isogloss.cli.app import main; main()"
    )
    words = [sys.executable, "-c", code, "steer", "en", "fr", "Why?", "-d", study.path]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 1
    assert "The GPU ran out of memory" in done.stderr
    assert "Traceback" not in done.stderr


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
    _message(lambda _: forward.context_states(model, contexts), {}, {})
