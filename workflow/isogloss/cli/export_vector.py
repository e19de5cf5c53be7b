"""`isogloss export-vector`: writes a steering vector for transformers or llama.cpp."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from isogloss import __version__
from isogloss.cli.destination import require_place
from isogloss.cli.study_push import Asked, ChosenPush, gather_push
from isogloss.cli.terminal import console
from isogloss.errors import UserError
from isogloss.model.checkpoint import CONFIG
from isogloss.storage.layers import read_training_means
from isogloss.storage.vectors import FIRST_GGUF_LAYER, GGUF, SUFFIXES, Vector, read_vector
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.hashes import sha256
from isogloss.store.lineage import model_labels
from isogloss.store.records import read_record


def _architecture(checkpoint: Checkpoint) -> str:
    """Return the model type, or `unknown` if its files are absent. llama.cpp takes it only as a hint."""
    with suppress(OSError):
        return str(json.loads((checkpoint.weights.folder() / CONFIG).read_bytes())["model_type"])
    return "unknown"


def _blocks(chosen: ChosenPush, checkpoint: Checkpoint) -> dict[str, Any]:
    """Return which module is each layer, from the `states` record or, if that lacks it, from the model."""
    file = chosen.files[f"layers/{chosen.pushes.source}"]
    if blocks := (read_record(file) or {}).get("blocks"):
        return dict(blocks)
    if not checkpoint.weights.is_present():
        raise UserError(
            f"The record of {file} does not say which block each layer is, and the model's files are not in "
            f"{checkpoint.weights.folder()}. Export the vector where they are."
        )
    from isogloss.model.blocks import recover_blocks

    means, precision = read_training_means(file), chosen.jobs.study.all_models[chosen.model].precision
    assert means is not None  # the vector was taken from them
    return recover_blocks(checkpoint.weights.folder(), precision, len(means) - 1)


def _block_labels(blocks: dict[str, Any], layer: int, path: Path) -> dict[str, str]:
    """Return the metadata that says where the vector is added, or refuse a file that would misplace it."""
    if blocks["fault"]:
        raise UserError(f"This model fails the layer check: {blocks['fault']}. Give another model.")
    block = blocks["names"][layer]
    if path.suffix.lower() == GGUF and not blocks["as_declared"]:
        raise UserError(
            "Text does not pass through this model's layers as its config counts them, so llama.cpp might "
            f"steer a different block than {block}. Export to .safetensors."
        )
    return {
        "block": block,
        "block_index": block.rpartition(".")[2],
        "model_class": blocks["model_class"],
        "use": f"Add it to the input of the module {block}, at every position. It includes alpha.",
    }


def export_push(asked: Asked, path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise UserError(f"End {path.name} in .safetensors for transformers, or in .gguf for llama.cpp.")
    require_place(path, "vector", read_vector)
    chosen = gather_push(asked, "fetch_model")
    (_, layer, alpha), values = chosen.setting, chosen.pushes.vector(chosen.setting)
    assert layer is not None  # the method is the difference of means
    assert values is not None
    if path.suffix.lower() == GGUF and layer < FIRST_GGUF_LAYER:
        raise UserError(
            f"llama.cpp cannot steer at layer {layer}. Give a --layer of {FIRST_GGUF_LAYER} or more, or "
            "export to .safetensors."
        )
    ends, checkpoint = (
        (chosen.pushes.source, chosen.pushes.target),
        Checkpoint.read(chosen.files["checkpoint"]),
    )
    means = {code: [str(file := chosen.files[f"layers/{code}"]), sha256(file)] for code in ends}
    about = model_labels(chosen.model, json.loads(chosen.files["checkpoint"].read_bytes()))
    about |= {"isogloss": __version__} | _block_labels(_blocks(chosen, checkpoint), layer, path)
    Vector(values, layer, alpha, *ends, means, about).write(path, _architecture(checkpoint))
    console.print(
        f"Wrote {path}: {ends[0]} → {ends[1]} for {chosen.model}, at layer {layer} with α = {alpha:g}. "
        f"Add it to the input of {about['block']}."
    )
