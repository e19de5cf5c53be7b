"""Tiny tokenizers and random models, and a model with planted language directions."""

import json
import re
import shutil
import string
from collections import Counter

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from isogloss import bundle
from isogloss.data.meanings import bundled_rows

SENTENCES = bundle.contexts("en").read_text().splitlines()[1:]
SMALL = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4}
DECODER = SMALL | {"num_key_value_heads": 2, "head_dim": 8}
ARCHITECTURES = {
    "qwen3": DECODER,
    "mistral": DECODER,
    "llama": DECODER,
    "gemma2": DECODER | {"final_logit_softcapping": 2.0, "attn_logit_softcapping": 1.0},
    "granite": DECODER | {"logits_scaling": 4.0},
    "cohere": SMALL | {"logit_scale": 0.25},
    "gpt_neox": SMALL,
    "gpt2": {"n_embd": 32, "n_layer": 2, "n_head": 4},
    "mamba": {"hidden_size": 32, "num_hidden_layers": 2, "state_size": 4},
    "bert": SMALL,
    "xlm-roberta": SMALL | {"max_position_embeddings": 66},
}
MASKED = ("bert", "xlm-roberta")
SPECIAL = {
    "bos_token": "<s>",
    "pad_token": "<pad>",
    "eos_token": "</s>",
    "unk_token": "<unk>",
    "mask_token": "<mask>",
}


def wrap(tokenizer, **special):
    """Adds a start and an end token to each text, as the most awkward real tokenizers do."""
    ends = [(token, tokenizer.token_to_id(token)) for token in ("<s>", "</s>")]
    tokenizer.post_processor = processors.TemplateProcessing(single="<s> $A </s>", special_tokens=ends)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **(special or SPECIAL))


def trained_tokenizer(style, texts=SENTENCES, size=400):
    """`bytes` marks a word's start with Ġ and adds no space; `pieces` uses ▁ and adds one."""
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
    alphabet = (
        pre_tokenizers.ByteLevel.alphabet() if style == "bytes" else list(string.ascii_letters + "1.。")
    )
    if style == "bytes":
        tokenizer.pre_tokenizer, tokenizer.decoder = (
            pre_tokenizers.ByteLevel(add_prefix_space=False),
            decoders.ByteLevel(),
        )
    else:
        tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    trainer = trainers.BpeTrainer(
        vocab_size=size, special_tokens=list(SPECIAL.values()), initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    return wrap(tokenizer)


def random_model(kind, rows, tied, **overrides):
    ids = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=rows, tie_word_embeddings=tied, **ids, **ARCHITECTURES[kind] | overrides
    )
    torch.manual_seed(0)
    auto = transformers.AutoModelForMaskedLM if kind in MASKED else transformers.AutoModelForCausalLM
    model = auto.from_config(config)
    with torch.no_grad():  # zero biases and unit norms would hide a step that is left out
        for parameter in model.parameters():
            parameter.add_(0.2 * torch.randn_like(parameter))
    return model.eval()


def save_random_model(folder, kind, tied=True, dtype=torch.float32, sharded=False, padding=0, layers=None):
    tokenizer = trained_tokenizer("pieces" if kind in ("mistral", "gemma2", *MASKED) else "bytes")
    model = random_model(
        kind, len(tokenizer) + padding, tied, **{"num_hidden_layers": layers} if layers else {}
    )
    if padding:
        model.get_output_embeddings().weight.data[-padding:] = 1e4
    model.to(dtype).save_pretrained(folder, max_shard_size="20KB" if sharded else "1GB")
    tokenizer.save_pretrained(folder)
    return folder


PLANTED_LANGUAGES = ("da", "de", "en", "es", "fr", "ru")


def bundled_words(language):
    rows = bundled_rows(bundle.lexicon(language))
    return [(row[0], row[0] if language == "en" else row[1]) for row in rows]


def word_tokenizer(words):
    ids = {word: index for index, word in enumerate(words)}
    backend = Tokenizer(models.WordPiece(ids, unk_token="<unk>"))
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return wrap(backend)


def save_lexicon_model(folder, vectors, seed, every=4):
    """Each word's row is noise plus its languages' `vectors`. A word that they share is one token."""
    rng, width = np.random.default_rng(seed), len(next(iter(vectors.values())))
    wanted, planted = {word for word, _ in bundled_words("en")[::every]}, {}
    for language, vector in vectors.items():
        for english, word in bundled_words(language):
            if english in wanted:
                planted.setdefault(word, []).append(vector)
    words = [*SPECIAL.values(), *sorted({*planted, "a", "1", "."}), *(f"##{n}" for n in range(3000))]
    rows = np.stack([np.mean(planted.get(word, [np.zeros(width)]), axis=0) for word in words])
    model = random_model("llama", len(words), tied=False, hidden_size=width)
    model.get_output_embeddings().weight.data = torch.tensor(
        0.1 * (rows + rng.normal(size=rows.shape))
    ).float()
    model.save_pretrained(folder)
    word_tokenizer(words).save_pretrained(folder)


def save_planted_model(folder, kind="llama", seed=0):
    """Each word's row is its meaning's vector plus its language's, under a mixing that only whitening undoes.

    Returns each language's vector, in the unembedding's coordinates.
    """
    rng, width = np.random.default_rng(seed), 64
    mixing = np.diag(np.geomspace(0.3, 3, width)) @ np.linalg.qr(rng.normal(size=(width, width)))[0]
    planted = dict(zip(PLANTED_LANGUAGES, 6 * np.linalg.qr(rng.normal(size=(width, 6)))[0].T, strict=True))
    wanted = {word for word, _ in bundled_words("en")[::8]} | set(
        bundle.relation("male-female").read_text().split()
    )
    meanings = {word: 0.6 * rng.normal(size=width) for word, _ in bundled_words("en")}
    rows, spoken = {}, {}
    for language in PLANTED_LANGUAGES:
        for word in re.findall(r"\w+|[^\w\s]", bundle.contexts(language).read_text()):
            spoken.setdefault(word, []).append(planted[language])
    spelt = Counter(
        word for language in PLANTED_LANGUAGES for word in {word for _, word in bundled_words(language)}
    )
    for language in PLANTED_LANGUAGES:
        for english, word in bundled_words(language):
            if spelt[word] == 1 and (english in wanted or word in spoken):
                rows.setdefault(word, meanings[english] + planted[language] + 0.4 * rng.normal(size=width))
    spoken = {word: vectors for word, vectors in spoken.items() if spelt[word] < 2}
    words = [*SPECIAL.values(), *sorted({*rows, *spoken, "a", "1", "."}), "##x"]
    model = random_model(kind, len(words), tied=False, hidden_size=width)
    unembedding = np.stack([rows.get(word, rng.normal(size=width)) for word in words]) @ mixing
    # A context's state is mostly its last word's embedding, which points to that word's language.
    embedding = np.stack([np.mean(spoken.get(word, [np.zeros(width)]), axis=0) for word in words])
    model.get_output_embeddings().weight.data = torch.tensor(0.2 * unembedding).float()
    model.get_input_embeddings().weight.data += torch.tensor(100 * embedding @ mixing).float()
    model.save_pretrained(folder)
    word_tokenizer(words).save_pretrained(folder)
    return {language: vector @ mixing for language, vector in planted.items()}


CHAT_TEMPLATE = (
    "<s>the king is in the house with a man and a woman . "
    "{% for message in messages %}{{ message['content'] }}</s>{% endfor %}"
    "{% if add_generation_prompt %}<s>a{% endif %}"
)


def save_as_encoder(model, folder, pooling="mean_tokens", more=()):
    """A copy of a model's folder, with what sentence-transformers adds to one."""
    shutil.copytree(model, folder)
    modules = {"Transformer": "", "Pooling": "1_Pooling", **dict.fromkeys(more, "2")}
    listed = [
        {"type": f"sentence_transformers.models.{kind}", "path": path} for kind, path in modules.items()
    ]
    (folder / "modules.json").write_text(json.dumps(listed))
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps({f"pooling_mode_{pooling}": True}))
    return folder
