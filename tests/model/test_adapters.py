"""An adapter is measured as peft runs it."""

import json
import shutil

import peft
import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM

from isogloss.errors import UserError
from isogloss.model import forward, loading
from isogloss.model.extraction import extract_unembedding
from isogloss.model.hub import locate
from isogloss.model.inspection import inspect_vocabulary
from support.adapters import save_adapter
from support.tiny import SENTENCES, save_random_model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CPU = torch.device("cpu")
ENDS = ["embed_tokens", "lm_head"]
SETTINGS = {
    "layers": {},
    "dora": {"use_dora": True, "use_rslora": True},
    "pissa": {"init_lora_weights": "pissa"},
    "olora": {"init_lora_weights": "olora", "modules_to_save": ["lm_head"]},
    "head": {"target_modules": ["lm_head"]},
    "embeddings": {"target_modules": ["embed_tokens", "q_proj"]},
    "saved": {"modules_to_save": ["lm_head", "norm"]},
    "some-tokens": {"trainable_token_indices": [7, 300]},
    "grown": {"modules_to_save": ENDS, "added": [" король"]},
    "grown-lora": {"target_modules": ENDS, "added": [" король"]},
}


@pytest.fixture(scope="module")
def bases(tmp_path_factory):
    return {tied: save_random_model(tmp_path_factory.mktemp("base"), "llama", tied) for tied in (False, True)}


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("kind", SETTINGS)
def test_unembedding_and_states_give_the_logits_of_the_unmerged_adapter(bases, tmp_path, kind, tied):
    trained = save_adapter(tmp_path, bases[tied], **SETTINGS[kind])
    checkpoint = locate(str(tmp_path), None, True)
    vocabulary = inspect_vocabulary(checkpoint)
    assert (vocabulary.word_ids("король") == [400]) == ("grown" in kind)
    ids, position = context = vocabulary.context_ids(f"{SENTENCES[0]} король", 99)
    matrix = extract_unembedding(bases[tied], checkpoint.weights.files, tmp_path)
    state = forward.context_states(loading.load_model(bases[tied], "float32", CPU, tmp_path), [context])[0]
    expected = trained(torch.tensor([ids])).logits[0, position]
    torch.testing.assert_close(matrix @ state, expected, atol=1e-4, rtol=0)


def edit(folder, **changes):
    path = folder / "adapter_config.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"target_modules": ["q_proj", "v_proj", "k_proj"]}, "also needs.*k_proj"),
        ({"target_modules": ["v_proj"]}, "no place for.*q_proj"),
        ({"layer_replication": [[0, 2], [1, 2]]}, "repeats layers"),
        ({"init_lora_weights": "pissa_niter_4"}, "cannot be repeated"),
        ({"r": 3}, "size mismatch"),
        ({"use_later_method": True}, "does not know `use_later_method`"),
        ({"base_model_name_or_path": "/elsewhere/base"}, "not a folder on this machine"),
        ({"base_model_name_or_path": None}, "names no base"),
    ],
)
def test_an_adapter_that_does_not_fit_is_refused(bases, tmp_path, changes, cause):
    save_adapter(tmp_path, bases[False])
    edit(tmp_path, **changes)
    with pytest.raises(UserError, match=cause):
        inspect_vocabulary(locate(str(tmp_path), None, True))


def test_new_tokens_without_trained_rows_are_refused(bases, tmp_path):
    save_adapter(tmp_path, bases[False], modules_to_save=ENDS, added=[" король"])
    path = tmp_path / "adapter_model.safetensors"
    save_file({name: each.clone() for name, each in load_file(path).items() if "lm_head" not in name}, path)
    with pytest.raises(UserError, match="new rows would be random"):
        inspect_vocabulary(locate(str(tmp_path), None, True))
    save_adapter(tmp_path, bases[False])
    with pytest.raises(UserError, match="rows for only 400"):
        inspect_vocabulary(locate(str(tmp_path), None, True))


def test_prompts_and_pickles_are_refused(bases, tmp_path):
    config = peft.PromptTuningConfig(num_virtual_tokens=2, task_type="CAUSAL_LM")
    peft.get_peft_model(AutoModelForCausalLM.from_pretrained(bases[True]), config).save_pretrained(tmp_path)
    with pytest.raises(UserError, match="adds tokens to the prompt"):
        inspect_vocabulary(locate(str(tmp_path), None, True))
    (tmp_path / "adapter_model.safetensors").rename(tmp_path / "adapter_model.bin")
    with pytest.raises(UserError, match="never loads pickled"):
        locate(str(tmp_path), None, True)


def test_an_adapter_beside_full_weights_is_refused_but_its_config_alone_is_ignored(bases, tmp_path):
    save_adapter(shutil.copytree(bases[True], tmp_path, dirs_exist_ok=True), bases[True])
    with pytest.raises(UserError, match="both full weights and an adapter"):
        locate(str(tmp_path), None, True)
    (tmp_path / "adapter_model.safetensors").unlink()
    context = inspect_vocabulary(locate(str(tmp_path), None, True)).context_ids(SENTENCES[0], 99)
    ours, base = (loading.load_model(each, "float32", CPU) for each in (tmp_path, bases[True]))
    assert torch.equal(forward.context_states(ours, [context]), forward.context_states(base, [context]))
