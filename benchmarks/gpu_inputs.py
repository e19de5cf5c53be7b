"""A random checkpoint, and the jobs of each GPU rule on it. It needs neither Snakemake nor a network."""

import shutil
import string
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from isogloss.analyses.generation.continuations import CONTINUATION, QUESTION
from isogloss.data.contexts import Context, write_contexts
from isogloss.data.pairs import Pair, write_pairs
from isogloss.model.checkpoint import local_files
from isogloss.model.estimates import Estimate, write_estimate
from isogloss.model.prompts import Frame, write_chat
from isogloss.seeds import HELD_OUT, TRAINING
from isogloss.step import Step
from isogloss.storage.arrays import read_array, write_arrays
from isogloss.storage.stand_ins import CHECKPOINT
from isogloss.storage.tables import write_table
from isogloss.store.checkpoint import Checkpoint

_HEADS = {"num_attention_heads": 32, "num_key_value_heads": 8, "head_dim": 128}
_WIDE = {"hidden_size": 4096, "intermediate_size": 14336, "num_hidden_layers": 32, **_HEADS}
SHAPES: dict[str, dict[str, Any]] = {
    "Qwen3-4B": {"model_type": "qwen3", "vocab_size": 151_936, "hidden_size": 2560, "intermediate_size": 9728}
    | {"tie_word_embeddings": True, "num_hidden_layers": 36, **_HEADS},
    "Mistral-7B-v0.3": {"model_type": "mistral", "vocab_size": 32_768, "tie_word_embeddings": False, **_WIDE},
    "Llama-3-8B": {"model_type": "llama", "vocab_size": 128_256, "tie_word_embeddings": False, **_WIDE},
}
SMALL: dict[str, Any] = {"vocab_size": 4000, "hidden_size": 64, "intermediate_size": 128}
SMALL |= {"num_hidden_layers": 3, "initializer_range": 0.1}
SMALL |= {"num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 16}

LANGUAGES, _CONTEXTS, _PAIRS = ("de", "en"), 32, 60
_FOLDS = (TRAINING, HELD_OUT)


@dataclass(frozen=True)
class Rule:
    code: str
    outputs: tuple[str, ...]
    settings: dict[str, Any]


RULES = {
    "vocabulary": Rule("isogloss.model.steps.vocabulary", ("tokenizer", "vocabulary"), {}),
    "unembedding": Rule("isogloss.model.steps.unembedding", ("unembedding",), {}),
    "covariance": Rule("isogloss.model.steps.covariance", ("whitening", "spectrum"), {"rows": "ordinary"}),
    "states": Rule(
        "isogloss.model.steps.states",
        ("states", "layers"),
        {"precision": "float32", "layer_contexts": _CONTEXTS},
    ),
    "sweep": Rule(
        "isogloss.analyses.steering.sweep",
        ("steering", "top_tokens", "normalisers"),
        {"concept": "de_en", "written_in": None, "alphas": [0, 0.5, 1], "ranked_contexts": 8, "top_k": 5}
        | {"steered_contexts": _CONTEXTS},
    ),
    "generation": Rule(
        "isogloss.analyses.generation.generation_texts",
        ("texts",),
        {"contrast": "de_en", "sources": list(LANGUAGES), "new_tokens": 6, "seed": 0}
        | {"names": {"de": "German", "en": "English"}, "variations": ["answer", "norm"]}
        | {"final_alphas": [2.0], "residual_alphas": [1.0], "depths": [0.5], "precision": "float32"},
    ),
    "english_states": Rule(
        "isogloss.analyses.alignment.english_states", ("english_states",), {"precision": "float32"}
    ),
    "matches": Rule("isogloss.analyses.alignment.matches", ("matches",), {"precision": "float32"}),
}


def _words(count: int) -> list[str]:
    return ["".join(each) for each in islice(product(string.ascii_lowercase, repeat=4), count)]


def _save_tokenizer(size: int, folder: Path) -> None:
    """Bytes, and a made-up word for every other row."""
    tokens = ["<end>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokens += [f"Ġ{word}" for word in _words(size - len(tokens))]
    backend = Tokenizer(models.BPE({token: n for n, token in enumerate(tokens)}, [], ignore_merges=True))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, eos_token="<end>").save_pretrained(folder)


class Inputs:
    """The files that steps read, by role. Those that a step makes are added as the reference makes them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: dict[str, Path] = {}

    def _new(self, role: str) -> Path:
        return self.files.setdefault(role, self.folder / role.replace("/", "-"))

    def save_model(self, shape: dict[str, Any], device: str) -> None:
        """In bfloat16, as the paper's models are stored. A GPU draws the weights far sooner."""
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(**shape, bos_token_id=None, eos_token_id=0)
        with torch.device(device):
            random = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
        random.save_pretrained(model := self.folder / "model", max_shard_size="4GB")
        _save_tokenizer(config.vocab_size, model)
        Checkpoint(str(model), None, dict.fromkeys(local_files(model), "")).write(self._new("checkpoint"))
        rng, words = np.random.default_rng(0), _words(3000)
        for code, own in zip(LANGUAGES, (words[:20], words[20:]), strict=True):
            texts = (" ".join(rng.choice(own, rng.integers(4, 16))) for _ in range(_CONTEXTS))
            contexts = [Context(n + 1, _FOLDS[n % 2], text) for n, text in enumerate(texts)]
            write_contexts(self._new(f"contexts/{code}"), contexts)
            prompting = {"prompting": QUESTION if code == "en" else CONTINUATION}  # a frame is read once
            prompts = (each._asdict() | prompting for each in contexts[:8])
            write_table(self._new(f"prompts/{code}"), [*Context._fields, *prompting], prompts)
        self._new("budget").write_text(str(RULES["generation"].settings["new_tokens"]))
        write_chat(self._new("chat"), Frame(" ".join(["", *words[:10], ""]), f" {words[10]}"))
        # A translation keeps from none to all of its English words, so that some are found and some not.
        english = [rng.choice(words, rng.integers(8, 16)) for _ in range(_CONTEXTS)]
        translated = [
            np.where(rng.random(len(each)) < n / _CONTEXTS, each, rng.choice(words, len(each)))
            for n, each in enumerate(english)
        ]
        for role, sentences in (("english", english), ("sentences", translated)):
            rows = ({"number": n + 1, "text": " ".join(each)} for n, each in enumerate(sentences))
            write_table(self._new(role), ["number", "text"], rows)

    def save_concept(self, whitening: Path) -> None:
        rng, rank = np.random.default_rng(0), read_array(whitening, "transform").shape[1]
        ids = rng.choice(np.arange(300, 3000), (_PAIRS, 2), replace=False).tolist()
        pairs = (
            Pair(str(n), _FOLDS[n % 2], "a", "b", first, second, "") for n, (first, second) in enumerate(ids)
        )
        write_pairs(self._new("pairs"), pairs)
        differences = rng.normal(size=(_PAIRS, rank))
        write_arrays(self._new("differences"), whitened=differences.astype(np.float32))
        mean = differences.mean(axis=0)
        write_estimate(self._new("direction"), Estimate(mean, mean, np.zeros(_PAIRS), np.zeros(_PAIRS)))

    def step(self, rule: str, label: str, options: dict[str, Any], precision: str, language: str) -> Step:
        (folder := self.folder / label).mkdir(exist_ok=True)
        shutil.copyfile(self.files["checkpoint"], folder / CHECKPOINT)  # which a stand-in is read through
        settings = dict(RULES[rule].settings)
        settings |= {"precision": precision} if "precision" in settings else {}
        outputs = {name: folder / f"{rule}-{language}-{name}" for name in RULES[rule].outputs}
        return Step(settings, self.files | {"contexts": self.files[f"contexts/{language}"]}, outputs, options)

    def adopt(self, rule: str, step: Step, language: str) -> None:
        suffix = f"/{language}" if rule == "states" else ""
        self.files |= {name + suffix: path for name, path in step.outputs.items()}
        if rule == "covariance":
            self.save_concept(step.outputs["whitening"])
