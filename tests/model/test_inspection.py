"""A checkpoint is measured as it was meant, or refused with the cause."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers
from accelerate import dispatch_model
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, normalizers

from isogloss.data.words import Word
from isogloss.errors import UserError
from isogloss.model import forward, loading
from isogloss.model.architecture import empty_model
from isogloss.model.checkpoint import local_files
from isogloss.model.extraction import extract_unembedding
from isogloss.model.generation import continue_prompts
from isogloss.model.hub import locate
from isogloss.model.inspection import inspect_layers, inspect_vocabulary
from isogloss.model.placement import spread
from isogloss.model.prompts import Prompt
from isogloss.model.tensors import StoredTensor, looks_plain, measure_size
from isogloss.model.tokenizer_loading import load_tokenizer, load_vocabulary
from support.tiny import ARCHITECTURES, DECODER, SENTENCES, SMALL, save_random_model, trained_tokenizer

CPU = torch.device("cpu")
UP = "model.layers.0.mlp.up_proj"
TOWER = SMALL | {"image_size": 16, "patch_size": 8}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return save_random_model(tmp_path_factory.mktemp("llama"), "llama", tied=False)


@pytest.fixture
def llama(original, tmp_path):
    return shutil.copytree(original, tmp_path / "llama")


def found(folder):
    return locate(str(folder), None, True)


def inspected(folder):
    vocabulary = inspect_vocabulary(found(folder))
    inspect_layers(found(folder))
    return vocabulary


def store(folder, changes):
    """None removes a tensor."""
    tensors = load_file(folder / "model.safetensors") | changes
    kept = {name: each.clone() for name, each in tensors.items() if each is not None}
    save_file(kept, folder / "model.safetensors", {"format": "pt"})


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


def save(folder, auto, kind, **settings):
    if "text_config" not in settings:
        settings = {"vocab_size": 400, "bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2} | settings
    getattr(transformers, auto).from_config(
        transformers.AutoConfig.for_model(kind, **settings)
    ).save_pretrained(folder)
    trained_tokenizer("bytes").save_pretrained(folder)
    return folder


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_a_sound_model_passes_with_nothing_to_correct(tmp_path, kind):
    vocabulary = inspected(save_random_model(tmp_path, kind, sharded=True, dtype=torch.bfloat16, padding=7))
    assert (vocabulary.corrections, vocabulary.warnings) == ((), ())


@pytest.mark.parametrize(
    ("auto", "kind", "settings", "extras"),
    [
        ("AutoModelForPreTraining", "bert", SMALL, ["bert.embeddings.position_ids"]),
        ("AutoModelForCausalLM", "gpt2", ARCHITECTURES["gpt2"], ["transformer.h.0.attn.masked_bias"]),
        ("AutoModelForCausalLM", "mixtral", DECODER | {"num_local_experts": 3}, ["v_head.summary.weight"]),
        (
            "AutoModelForCausalLM",
            "llama",
            DECODER | {"num_nextn_predict_layers": 1},
            [
                "model.layers.2.eh_proj.weight",
                "model.layers.0.self_attn.rotary_emb.inv_freq",
                "model.visual.proj",
            ],
        ),
    ],
)
def test_what_no_text_passes_through_is_harmless(tmp_path, auto, kind, settings, extras):
    store(save(tmp_path, auto, kind, **settings), dict.fromkeys(extras, torch.ones(3, dtype=torch.int64)))
    assert inspected(tmp_path).ids.size == 400


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({f"{UP}.weight": torch.ones(48, 32).to(torch.float8_e4m3fn)}, "quantised.*up_proj.*FP8"),
        ({f"{UP}.weight": torch.ones(48, 32, dtype=torch.int8)}, "quantised.*I8"),
        ({f"{UP}.weight_scale_inv": torch.ones(1)}, "quantised.*weight_scale_inv"),
        ({f"base_model.model.{UP}.lora_A.weight": torch.ones(2, 32)}, "an adapter among its weights"),
        ({f"{UP}.bias": torch.ones(48)}, "up_proj.bias.*no place"),
        ({"lm_head.bias": torch.ones(400)}, "lm_head.bias.*no place"),
        ({"model.layers.2.mlp.up_proj.weight": torch.ones(48, 32)}, "layers.2.*no place"),
        ({f"{UP}.weight": torch.ones(40, 32)}, r"shape \[40, 32\].*\[48, 32\]"),
        ({f"{UP}.weight": None}, "up_proj.weight, which would be random"),
    ],
)
def test_faulty_layers_are_refused_but_leave_the_geometry(llama, changes, cause):
    store(llama, changes)
    assert inspect_vocabulary(found(llama)).ids.size == 400
    with pytest.raises(UserError, match=f"{cause}.*run geometry"):
        inspect_layers(found(llama))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"lm_head.weight": torch.ones(400, 32).to(torch.float8_e4m3fn)}, "F8_E4M3"),
        ({"lm_head.weight_scale": torch.ones(1)}, "quantised"),
        ({"lm_head.weight": torch.ones(410, 32)}, r"\[410, 32\]"),
    ],
)
def test_a_faulty_head_is_refused_for_everything(llama, changes, cause):
    store(llama, changes)
    with pytest.raises(UserError, match=cause):
        inspect_vocabulary(found(llama))


def test_a_missing_expert_is_noticed_though_experts_are_fused(tmp_path):
    save(tmp_path, "AutoModelForCausalLM", "mixtral", num_local_experts=3, **DECODER)
    store(tmp_path, {f"model.layers.0.block_sparse_moe.experts.2.w{n}.weight": None for n in (1, 2, 3)})
    with pytest.raises(UserError, match=r"experts.*shape \[2,"):
        inspected(tmp_path)


@pytest.mark.parametrize("with_config", [False, True])
def test_gguf_alone_is_named_even_where_no_weights_are_needed(llama, with_config):
    (llama / "model.safetensors").rename(llama / "tiny-Q8_0.gguf")
    if not with_config:
        (llama / "config.json").unlink()
    with pytest.raises(UserError, match=r"GGUF.*converted from"):
        locate(str(llama), None, True, weights=False)


def test_mistral3_is_read_through_its_text_model(tmp_path):
    text = DECODER | {"model_type": "mistral", "vocab_size": 400}
    tower = TOWER | {"model_type": "pixtral", "head_dim": 8}
    save(tmp_path, "AutoModelForImageTextToText", "mistral3", text_config=text, vision_config=tower)
    contexts = [inspected(tmp_path).context_ids(text, 99) for text in SENTENCES[:2]]
    model = loading.load_model(tmp_path, "float32", [CPU])
    head, matrix = (
        forward.measure_head(model, contexts[0], 400),
        extract_unembedding(tmp_path, local_files(tmp_path)),
    )
    assert forward.verify_head(model, head, matrix, contexts) < 1e-5
    assert forward.states_by_layer(model, contexts, 2)[1].shape == (3, 2, 32)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"model_type": "gemma3n_text"}, "4 residual streams"),
        ({"model_type": "gemma3n"}, "4 residual streams"),
        ({"model_type": "xmod", "languages": ["en_XX", "de_DE"], "default_language": "en_XX"}, "X-MOD"),
    ],
)
def test_models_without_one_stream_for_all_languages_are_refused(llama, config, cause):
    (llama / "config.json").write_text(json.dumps(config))
    with pytest.raises(UserError, match=cause):
        inspect_layers(found(llama))


def test_dropout_is_turned_off(llama, original):
    path = llama / "tokenizer.json"
    edit(path, model=json.loads(path.read_bytes())["model"] | {"dropout": 0.5})
    vocabulary, clean = load_vocabulary(llama), load_vocabulary(original)
    assert vocabulary.tokenizer.to_str() == clean.tokenizer.to_str()
    assert load_tokenizer(llama)[0].encode(" ".join(SENTENCES))[1:-1] == clean.encode(" ".join(SENTENCES))
    assert "dropout" in vocabulary.corrections[0]


@pytest.mark.parametrize("named", ["LlamaTokenizerFast", "GemmaTokenizer"])
def test_a_byte_level_tokenizer_keeps_its_tokens_whatever_class_it_names(llama, original, named):
    edit(llama / "tokenizer_config.json", tokenizer_class=named)
    text = "the king, король"
    assert load_vocabulary(llama).context_ids(text, 99) == load_vocabulary(original).context_ids(text, 99)


def test_a_tokenizer_that_loses_spaces_is_refused(llama):
    backend = Tokenizer.from_file(str(llama / "tokenizer.json"))
    backend.normalizer = normalizers.Replace(" ", "")
    backend.save(str(llama / "tokenizer.json"))
    with pytest.raises(UserError, match="loses the spaces"):
        load_vocabulary(llama)


@pytest.mark.parametrize(
    ("kind", "adds", "starts"), [("gemma4_text", False, 1), ("gemma4_text", True, 1), ("gpt2", False, 0)]
)
def test_gemma_alone_is_given_the_start_token_and_only_once(llama, kind, adds, starts):
    (llama / "config.json").write_text(json.dumps({"model_type": kind, "vocab_size": 400}))
    if not adds:
        edit(llama / "tokenizer.json", post_processor=None)
    vocabulary = load_vocabulary(llama)
    assert vocabulary.context_ids("the king", 99)[0] == [0] * starts + vocabulary.encode("the king")


def test_added_words_are_measured_or_said_to_be_left_out(llama):
    tokenizer = trained_tokenizer("bytes")
    tokenizer.add_tokens([" король", "猫", "рыба", "<tool>"])
    tokenizer.save_pretrained(llama)
    with pytest.raises(UserError, match="ids up to 402, but the model has rows for only 400"):
        load_vocabulary(llama)
    edit(llama / "config.json", vocab_size=404)
    vocabulary = load_vocabulary(llama)
    words = vocabulary.tokenise([Word("m", text, 0) for text in ("король", "猫", "рыба")])
    assert [word.loss or word.token for word in words] == [400, 401, "not_single_token"]
    assert vocabulary.ids.reserved == [0, 1, 2, 3, 4, 402, 403]
    assert "`рыба`" in vocabulary.warnings[0]


def test_a_tokenizer_of_another_size_is_refused_or_warned_of(llama):
    edit(llama / "config.json", vocab_size=900)
    assert "taken for padding" in load_vocabulary(llama).warnings[0]
    edit(llama / "config.json", eos_token_id=[2, 899])
    with pytest.raises(UserError, match="`eos_token_id` is"):
        load_vocabulary(llama)
    edit(llama / "config.json", vocab_size=300, eos_token_id=2)
    with pytest.raises(UserError, match="rows for only 300"):
        load_vocabulary(llama)


def test_jobs_are_sized_by_the_head_and_not_the_largest_table(tmp_path):
    (config := tmp_path / "config.json").write_text('{"text_config": {"vocab_size": 900, "hidden_size": 64}}')
    shapes = {
        "embed_tokens.weight": [900, 64],
        "embed_tokens_per_layer.weight": [900, 256],
        "ngrams.weight": [5000, 8],
    }
    size = measure_size(
        {name: StoredTensor(tmp_path, shape, "F32") for name, shape in shapes.items()}, 0, config
    )
    assert (size["rows"], size["width"]) == (900, 64)


def test_whole_layers_are_spread_over_the_cards_and_never_offloaded(llama):
    edit(llama / "config.json", num_hidden_layers=24)
    model = empty_model(llama)
    size = model.get_memory_footprint()
    places = spread(model, {2: int(0.7 * size), 3: int(0.7 * size)})
    assert set(places.values()) == {2, 3}
    assert not [name for name in places if "mlp" in name or "self_attn" in name]
    with pytest.raises(torch.OutOfMemoryError, match="do not fit 2 cards"):
        spread(model, {0: int(0.4 * size), 1: int(0.4 * size)})


@pytest.mark.parametrize(
    ("name", "dtype", "plain"),
    [("up.weight", "BF16", True), ("up.weight", "F8_E4M3", False), ("up.weight_scale", "F32", False)],
)
def test_headers_alone_show_a_quantiser(tmp_path, name, dtype, plain):
    assert looks_plain({name: StoredTensor(tmp_path, [2, 2], dtype)}) == plain


def test_the_hooks_of_a_spread_model_change_no_state_push_or_text(original):
    whole, hooked = (loading.load_model(original, "float32", CPU) for _ in range(2))
    parts = [
        "lm_head",
        *(f"model.{name}" for name in ("embed_tokens", "rotary_emb", "norm", "layers.0", "layers.1")),
    ]
    dispatch_model(hooked, dict.fromkeys(parts, "cpu"), main_device="cpu", force_hooks=True)
    context = load_vocabulary(original).context_ids(SENTENCES[0], 99)
    prompts = [Prompt(tuple(context[0]), layer, np.linspace(-9, 9, 32)) for layer in (1, None)]
    assert forward.measure_head(hooked, context, 400).scale == 1
    assert torch.equal(*(forward.forward(model, [context]).layers for model in (whole, hooked)))
    assert continue_prompts(hooked, prompts, 4, 400) == continue_prompts(whole, prompts, 4, 400)
