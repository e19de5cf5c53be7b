"""The inputs that isogloss and the baseline share."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import transformers

import gpu_inputs
from isogloss import bundle
from isogloss.data.contexts import sample_contexts
from isogloss.data.sentences import read_sentences
from isogloss.geometry.arrays import Floats, Ints
from measure import Trial

XLMR, SMOL = "FacebookAI/xlm-roberta-base", "HuggingFaceTB/SmolLM2-135M-Instruct"
SHAPES = {name: gpu_inputs.SHAPES[name] for name in ("Qwen3-4B", "Llama-3-8B")}
ALPHAS = [step / 10 for step in range(11)]
CONTEXTS, RANKED, TOP_K = 256, 32, 5
LANGUAGES = ("de", "en", "nl", "sv", "es", "fr", "it", "pt")
FAMILIES = {"Germanic": list(LANGUAGES[:4]), "Romance": list(LANGUAGES[4:])}
PUSHES = 2 * 28 + 3  # in a study of these languages and three relations
PROBED_ROWS = np.arange(0, 100_000, 500)  # whose causal products the two sides must agree on


def save_checkpoint(_: Trial, name: str, folder: Path, layers: int | None) -> None:
    """Random bfloat16 weights, with these many layers or else the model's own."""
    shape = SHAPES[name] | ({"num_hidden_layers": layers} if layers else {})
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(**shape)  # type: ignore[arg-type]
    transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(
        folder, max_shard_size="2GB"
    )


def contexts(codes: Sequence[str] = LANGUAGES[2:6]) -> list[str]:
    """One language's share of a study is too short to time, so by default these are of four."""
    return [
        context.text
        for code in codes
        for context in sample_contexts(read_sentences(bundle.contexts(code), None), code, CONTEXTS // 4, 0)
    ]


@dataclass(frozen=True)
class Push:
    states: Floats  # (contexts, width)
    vector: Floats  # λ̄
    pairs: Ints  # (2, held-out pairs)


def push(rows: int, width: int) -> Push:
    rng = np.random.default_rng(0)
    states = (3 * rng.normal(size=(CONTEXTS, width))).astype(np.float32)
    return Push(states, rng.normal(size=width), rng.choice(rows, (2, 200), replace=False))


def whitened_words(width: int = 4096, meanings: int = 700) -> dict[str, Floats]:
    """As many single tokens as XLM-R has of the bundled lexicon: a meaning, a language, and noise."""
    rng = np.random.default_rng(0)
    shared = rng.normal(size=(meanings, 50)) @ rng.normal(size=(50, width)) / 10
    return {
        code: shared + 0.1 * rng.normal(size=width) + 0.7 * rng.normal(size=shared.shape)
        for code in LANGUAGES
    }
