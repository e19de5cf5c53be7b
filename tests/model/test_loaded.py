from copy import deepcopy

import peft
import pytest
import torch
from accelerate.hooks import ModelHook, add_hook_to_module
from torch import distributed
from torch.distributed.fsdp import fully_shard
from transformers import AutoModelForCausalLM, AutoTokenizer, ByT5Tokenizer

from isogloss.errors import UserError
from isogloss.model.extraction import extract_unembedding
from isogloss.model.loaded import loaded_unembedding, loaded_vocabulary, unwrapped
from isogloss.model.tokenizer_loading import load_vocabulary
from support.adapters import save_adapter
from support.tiny import random_model, save_random_model, trained_tokenizer


@pytest.fixture
def one_rank():
    distributed.init_process_group("gloo", store=distributed.HashStore(), rank=0, world_size=1)
    yield
    distributed.destroy_process_group()


@pytest.mark.parametrize(("tied", "dtype"), [(True, torch.bfloat16), (False, torch.float16)])
def test_a_loaded_model_is_read_as_its_files_are(tmp_path, tied, dtype):
    save_random_model(tmp_path, "llama", tied, dtype, padding=8)
    model, tokenizer = AutoModelForCausalLM.from_pretrained(tmp_path), AutoTokenizer.from_pretrained(tmp_path)
    tokenizer(["a", "a king"], padding=True)  # which stays switched on in its backend
    matrix = loaded_unembedding(model)
    torch.testing.assert_close(matrix, extract_unembedding(tmp_path, ["model.safetensors"]), rtol=0, atol=0)
    ours, theirs = loaded_vocabulary(model, tokenizer, len(matrix)), load_vocabulary(tmp_path)
    assert (ours.ids, ours.tokenizer.to_str()) == (theirs.ids, theirs.tokenizer.to_str())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("tied", [True, False])
@pytest.mark.parametrize(
    "settings",
    [
        {"target_modules": ["lm_head"], "lora_dropout": 0.5},
        {"target_modules": ["lm_head"], "use_dora": True},
        {"target_modules": ["embed_tokens"]},
        {"modules_to_save": ["lm_head"]},
        {"trainable_token_indices": [7, 9]},
    ],
    ids=str,
)
def test_an_adapted_head_is_read_as_it_runs_and_is_not_touched(tmp_path, settings, tied):
    model = save_adapter(
        tmp_path / "adapter", save_random_model(tmp_path / "base", "llama", tied), **settings
    )
    head, states, calls = model.get_output_embeddings(), torch.randn(5, 32), []
    expected = head(states)
    head.register_forward_hook(lambda *_: calls.append(1))
    add_hook_to_module(head, ModelHook())
    weights, random_state = deepcopy(model.train().state_dict()), torch.get_rng_state()
    with torch.autocast("cpu", torch.bfloat16):
        matrix = loaded_unembedding(unwrapped(model))
    torch.testing.assert_close(states @ matrix.T, expected, atol=1e-4, rtol=0)
    torch.testing.assert_close(model.state_dict(), weights, rtol=0, atol=0)
    assert torch.get_rng_state().equal(random_state)
    assert all(each.training for each in model.modules())
    assert not calls


@pytest.mark.filterwarnings("ignore")
def test_an_adapter_counts_once_if_merged_and_not_at_all_if_disabled():
    base = random_model("llama", 50, tied=False)
    plain = base.lm_head.weight.detach().clone()
    model = peft.get_peft_model(base, peft.LoraConfig(target_modules=["lm_head"], init_lora_weights=False))
    adapted = loaded_unembedding(model)
    assert not torch.allclose(adapted, plain, atol=0.01)
    with model.disable_adapter():
        torch.testing.assert_close(loaded_unembedding(model), plain)
    model.merge_adapter()
    torch.testing.assert_close(loaded_unembedding(model), adapted)


def test_wrappers_are_seen_through_and_a_sharded_head_is_refused(one_rank):
    model = random_model("llama", 50, tied=False)
    assert unwrapped(torch.compile(torch.nn.parallel.DistributedDataParallel(model))) is model
    with pytest.raises(UserError, match="sharded"):
        loaded_unembedding(fully_shard(random_model("llama", 50, tied=False)))


class _Capped(torch.nn.Linear):
    def forward(self, states):
        return super().forward(states).tanh()


def _with_weight(tensor):
    head = torch.nn.Linear(32, 50)
    head.weight = torch.nn.Parameter(tensor, requires_grad=False)
    return head


@pytest.mark.parametrize(
    ("head", "said"),
    [
        (None, "no language-model head"),
        (torch.nn.Linear(32, 50, device="meta"), "meta device"),
        (_with_weight(torch.ones(50, 32, dtype=torch.int8)), "quantised"),
        (_with_weight(torch.ones(50, 32).to(torch.float8_e4m3fn)), "quantised"),
        (_with_weight(torch.ones(0)), "sharded"),  # as DeepSpeed leaves it
        (_with_weight(torch.ones(25, 32)), "shard"),
        (_Capped(32, 50), "not linear"),
    ],
)
def test_a_head_that_cannot_be_read_is_refused(head, said):
    model = random_model("llama", 50, tied=False)
    model.lm_head = head
    with pytest.raises(UserError, match=said):
        loaded_unembedding(model)


def test_the_tokenizer_must_be_fast_and_fit_the_head():
    tokenizer = trained_tokenizer("bytes")
    model = random_model("llama", rows := len(tokenizer), tied=True)
    with pytest.raises(UserError, match="fast transformers tokenizer"):
        loaded_vocabulary(model, ByT5Tokenizer(), rows)
    tokenizer.add_tokens([" Königreich"])
    with pytest.raises(UserError, match="resize_token_embeddings"):
        loaded_vocabulary(model, tokenizer, rows)
    model.resize_token_embeddings(len(tokenizer), pad_to_multiple_of=8, mean_resizing=False)
    vocabulary = loaded_vocabulary(model, tokenizer, len(loaded_unembedding(model)))
    assert vocabulary.ids.ordinary()[-1] == vocabulary.word_ids("Königreich")[0] == rows
