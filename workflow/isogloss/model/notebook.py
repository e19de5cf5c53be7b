"""The torch side of the Python API."""

from contextlib import AbstractContextManager, chdir
from pathlib import Path
from typing import Any

import torch
from transformers import GenerationConfig

from isogloss.errors import UserError
from isogloss.geometry.arrays import Floats, Ints
from isogloss.model.device import unlocked_devices
from isogloss.model.gpu_messages import explaining_memory
from isogloss.model.hooks import pushed
from isogloss.model.hub import complete_files
from isogloss.model.loading import load_model
from isogloss.model.tokenizer_loading import load_tokenizer
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.hashes import content_hash

_ROUNDING = 0.01  # bfloat16 keeps eight bits


def load_checked(study: Path, checkpoint: Checkpoint, precision: str, gpus: int = 1) -> Any:
    """The model from the very files that the study used: on `gpus` cards, if there are any."""
    for part in checkpoint.parts():
        if part.commit and part.is_described() and not part.is_present():  # as after `run geometry`
            with chdir(study):
                complete_files(part, part.files)
        for name, expected in part.files.items():
            with chdir(study):  # which remembers the hashes of large files
                found = content_hash(path := study / part.folder() / name)
            if found != expected:
                only = f" {' '.join(part.files)}" if part is checkpoint.tokenizer else ""  # not its weights
                download = f"hf download {part.source}{only} --revision {part.commit}"
                remedy = download if part.commit else "isogloss run"
                raise UserError(f"{path} is absent, or not the file that the study used. Run `{remedy}`.")
    adapter = checkpoint.adapter and study / checkpoint.adapter
    with explaining_memory(precision, gpus):
        return load_model(study / checkpoint.weights.folder(), precision, unlocked_devices(gpus), adapter)


def load_with_tokenizer(
    study: Path, checkpoint: Checkpoint, precision: str, gpus: int = 1
) -> tuple[Any, Any]:
    model = load_checked(study, checkpoint, precision, gpus)
    if model.can_generate():
        model.config.get_text_config().use_cache = True
        model.generation_config = GenerationConfig.from_model_config(model.config)
    adapter = checkpoint.adapter and study / checkpoint.adapter
    named = checkpoint.named_tokenizer and study / checkpoint.named_tokenizer
    return model, load_tokenizer(study / checkpoint.weights.folder(), adapter, named)[0]


def steered(
    model: Any, layer: int | None, push: Floats, ids: Ints, rows: Floats
) -> AbstractContextManager[None]:
    """`rows` are those of the tokens `ids` in the study's model. A direction means nothing in another."""
    head, expected = model.get_output_embeddings(), torch.from_numpy(rows)
    fits = head is not None and head.weight.shape[1] == rows.shape[1] and len(head.weight) > ids.max()
    if not (fits and (head.weight[ids].float().cpu() - expected).norm() <= _ROUNDING * expected.norm()):
        raise UserError(
            "This model's unembedding is not the study's. Give the model that was studied, with its head."
        )
    return pushed(model, {layer: torch.from_numpy(push).float()})
