"""The torch side of the Python API."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer, GenerationConfig

from isogloss.errors import UserError
from isogloss.geometry.arrays import Floats, Ints
from isogloss.model.architecture import OFFLINE
from isogloss.model.checkpoint import Checkpoint
from isogloss.model.forward import load_model
from isogloss.model.hooks import pushed
from isogloss.provenance.hashes import sha256

_ROUNDING = 0.01  # bfloat16 keeps eight bits


def load_with_tokenizer(study: Path, checkpoint: Checkpoint, precision: str) -> tuple[Any, Any]:
    folder = study / checkpoint.folder()
    for name, expected in checkpoint.files.items():
        if not (folder / name).is_file() or sha256(folder / name) != expected:
            remedy = (
                f"`hf download {checkpoint.source} --revision {checkpoint.commit}`"
                if checkpoint.commit
                else "`isogloss run`"
            )
            raise UserError(f"{folder / name} is absent, or not the file that the study used. Run {remedy}.")
    model = load_model(folder, precision, torch.device("cuda" if torch.cuda.is_available() else "cpu"))
    if model.can_generate():
        model.config.get_text_config().use_cache = True
        model.generation_config = GenerationConfig.from_model_config(model.config)
    return model, AutoTokenizer.from_pretrained(folder, **OFFLINE)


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
