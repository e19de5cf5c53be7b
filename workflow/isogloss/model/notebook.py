"""The torch side of the Python API."""

import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import GenerationConfig

from isogloss.errors import UserError
from isogloss.geometry.arrays import Floats, Ints
from isogloss.model.device import unlocked_devices
from isogloss.model.gpu_messages import explaining_memory
from isogloss.model.hooks import block_names, pushed, require_pushable
from isogloss.model.hub import complete_files
from isogloss.model.loaded import head_of
from isogloss.model.loading import load_model
from isogloss.model.tokenizer_loading import load_tokenizer
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.hashes import content_hash

_ROUNDING = 0.01  # bfloat16 keeps eight bits
_LEAST_KINSHIP = 0.5  # the least cosine between a fine-tune's unembedding and its base's


def load_checked(study: Path, checkpoint: Checkpoint, precision: str, gpus: int = 1) -> Any:
    """Load the model from exactly the files that the study used, on up to `gpus` cards."""
    for part in checkpoint.parts():
        if part.commit and part.is_described() and not part.is_present():  # as after `run geometry`
            with chdir(study):
                complete_files(part, part.files)
        for name, expected in part.files.items():
            with chdir(study):  # the study caches the hashes of large files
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


def require_same_space(model: Any, ids: Ints, rows: Floats, fine_tuned: bool) -> None:
    """Refuse a model to which the study's directions do not apply. `rows` are the study's rows for `ids`."""
    weight, expected = head_of(model).weight.detach(), torch.from_numpy(rows)
    fits = weight.shape[1:] == expected.shape[1:] and len(weight) > ids.max() and not weight.is_meta
    own = weight[ids].float().cpu() if fits else torch.zeros_like(expected)
    if (own - expected).norm() <= _ROUNDING * expected.norm():
        return
    # The mean row is large and similar in unrelated models, so subtract it first.
    centred = [(each - each.mean(dim=0)).flatten() for each in (own, expected)]
    if not torch.cosine_similarity(centred[0], centred[1], dim=0) >= _LEAST_KINSHIP:
        raise UserError(
            "This model's unembedding is not the study's, nor close to it as a fine-tune's is, so the "
            "study's directions mean nothing in it. Give the model that was studied, or measure this one."
        )
    if not fine_tuned:
        raise UserError(
            "This model's unembedding is not the study's. If it was fine-tuned from the studied model, pass "
            "`fine_tuned=True` to steer it with that model's direction."
        )


def _width(model: Any, layer: int | None) -> int:
    """Check that the layer can be steered, and return the width of its states."""
    head = head_of(model)
    if layer is None:
        return int(head.weight.shape[1])
    require_pushable(model, [layer])
    if layer not in range(count := len(block_names(model))):
        raise UserError(f"Give a layer from 0 to {count - 1}.")
    return int(model.config.get_text_config().hidden_size)


def _as_vector(given: Any, width: int) -> torch.Tensor:
    try:
        plain = given.detach().cpu() if isinstance(given, torch.Tensor) else np.array(given, np.float32)
        vector = torch.as_tensor(plain, device="cpu").float().squeeze()
    except (TypeError, ValueError):
        raise UserError(
            f"Give a concept by its name, such as en_de, or a vector, and not a {type(given).__name__}."
        ) from None
    if vector.shape != (width,):
        raise UserError(f"Give one vector of {width} numbers. This has the shape {list(vector.shape)}.")
    if not vector.isfinite().all():
        raise UserError("The vector holds NaN or infinite values. Give a finite one.")
    return vector


@contextmanager
def steered(model: Any, layer: int | None, vector: Any, alpha: float) -> Iterator[None]:
    """Add α times the vector to the states after `layer` layers or, with None, to the last states."""
    # Code that torch.compile has already compiled would skip a new hook, and so would not be steered.
    uncompiled = torch.compiler.set_stance("force_eager") if "torch._dynamo" in sys.modules else nullcontext()
    with uncompiled, pushed(model, {layer: float(alpha) * _as_vector(vector, _width(model, layer))}):
        yield
