"""The difference of means, extracted and generated with, by isogloss and by the library steering-vectors."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

import cases
from isogloss.model import forward, loading
from isogloss.model.generation import continue_prompts
from isogloss.model.prompts import Prompt
from isogloss.model.tokenizer_loading import load_vocabulary
from measure import DEVICE, Trial

_LAYER, _STRENGTHS, _PROMPTS, _NEW_TOKENS = 8, (0.5, 1, 1.5, 2), 16, 16
_PEER_BATCH = 16  # its default is 1, which is several times slower


def _load(folder: Path) -> tuple[Any, Any]:
    """With transformers' own choice of attention, as that library's users have it."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    return transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).to(
        DEVICE
    ), tokenizer


def their_extraction(trial: Trial, folder: Path) -> None:
    from steering_vectors import train_steering_vector

    model, tokenizer = _load(folder)
    pairs = list(zip(cases.contexts(["fr"]), cases.contexts(["en"]), strict=True))
    with trial.timed("all"):
        found = train_steering_vector(model, tokenizer, pairs, batch_size=_PEER_BATCH)
    trial.answer["vector"] = found.layer_activations[_LAYER - 1].cpu().numpy()  # it counts layers' outputs


def our_extraction(trial: Trial, folder: Path) -> None:
    model, vocabulary = (
        loading.speed_up(loading.load_model(folder, "float32", DEVICE)),
        load_vocabulary(folder),
    )
    texts, means = [cases.contexts([code]) for code in ("fr", "en")], []
    with trial.timed("all"):
        for own in texts:
            encoded = [vocabulary.context_ids(text, forward.token_limit(model)) for text in own]
            means.append(forward.states_by_layer(model, encoded, len(encoded))[1].mean(dim=1))
    trial.answer["vector"] = (means[0] - means[1])[_LAYER].numpy()


def _padded(texts: list[list[int]], end: int) -> Any:
    return np.array([text + [end] * (_NEW_TOKENS - len(text)) for text in texts])


def their_generation(trial: Trial, folder: Path, vector: Any) -> None:
    from steering_vectors import SteeringVector

    (model, tokenizer), texts = _load(folder), []
    push, prompts = SteeringVector({_LAYER - 1: torch.from_numpy(vector)}), cases.contexts(["en"])[:_PROMPTS]
    with trial.timed("all"):
        batch = tokenizer(prompts, padding=True, padding_side="left", return_tensors="pt").to(DEVICE)
        for strength in _STRENGTHS:
            with push.apply(model, multiplier=strength):
                rows = model.generate(**batch, max_new_tokens=_NEW_TOKENS, do_sample=False)
            texts += rows[:, batch.input_ids.shape[1] :].tolist()
    trial.answer["tokens"] = _padded(texts, tokenizer.eos_token_id)


def our_generation(trial: Trial, folder: Path, vector: Any) -> None:
    model, vocabulary = (
        loading.speed_up(loading.load_model(folder, "float32", DEVICE)),
        load_vocabulary(folder),
    )
    texts = cases.contexts(["en"])[:_PROMPTS]
    with trial.timed("all"):
        encoded = [tuple(vocabulary.encode(text)) for text in texts]
        prompts = [Prompt(ids, _LAYER, strength * vector) for strength in _STRENGTHS for ids in encoded]
        continued = continue_prompts(model, prompts, _NEW_TOKENS, vocabulary.ids.size)
    trial.answer["tokens"] = _padded(list(map(list, continued)), model.config.eos_token_id)
