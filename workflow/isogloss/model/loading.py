"""Loads a model's weights onto its devices, with the fastest attention that gives the same logits."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from isogloss.errors import UserError
from isogloss.model.architecture import OFFLINE, model_class, read_config, require_runnable
from isogloss.model.batches import tokens_at_once
from isogloss.model.checkpoint import ADAPTER_CONFIG, local_files
from isogloss.model.device import choose_devices
from isogloss.model.forward import forward, probe_contexts
from isogloss.model.hooks import block_names
from isogloss.model.inspection import require_none_missing
from isogloss.model.placement import device_map
from isogloss.model.products import with_fast_products
from isogloss.model.self_checks import agree, holds, possible_tokens
from isogloss.step import Step
from isogloss.store.checkpoint import Checkpoint


@contextmanager
def _without_adapter(folder: Path) -> Iterator[Path]:
    """Yield a view of the folder without a leftover adapter config, which would make transformers fail."""
    if not (folder / ADAPTER_CONFIG).exists():
        yield folder
        return
    with TemporaryDirectory() as view:
        for name in set(local_files(folder)) - {ADAPTER_CONFIG}:
            Path(view, name).symlink_to((folder / name).resolve())
        yield Path(view)


def load_model(
    folder: Path, precision: str, devices: torch.device | Sequence[torch.device], adapter: Path | None = None
) -> Any:
    """Load the model directly onto the devices, and merge in the adapter if there is one."""
    config, dtype = read_config(folder), getattr(torch, precision)
    require_runnable(folder, config)
    with _without_adapter(folder) as files:
        model, report = model_class(config).from_pretrained(
            files,
            dtype=dtype,
            device_map=device_map(folder, dtype, [devices] if isinstance(devices, torch.device) else devices),
            use_safetensors=True,
            output_loading_info=True,
            attn_implementation="eager",  # until `fuse_attention` has checked the faster kind
            **OFFLINE,
        )
    require_none_missing(folder, report["missing_keys"])
    if adapter:
        from isogloss.model.adapter import merge_adapter

        model = merge_adapter(model, adapter)
    model.config.get_text_config().use_cache = False
    return model.eval().requires_grad_(False)


def _caps_attention(model: Any) -> bool:
    """Return whether attention logits are capped.

    Fused attention ignores that, and a short check may not tell.
    """
    settings = model.config.get_text_config().to_dict().items()
    return any(
        value and re.search("att(n|ention).*(softcap|soft_cap|clip)", name) for name, value in settings
    )


def fuse_attention(model: Any) -> Any:
    """Switch the model to torch's fused attention, if it has that and then gives the same logits."""
    long, short = probe_contexts(model)

    # A single text needs no mask, so it takes a different code path from a batch.
    def logits() -> torch.Tensor:
        found = torch.cat([forward(model, batch).logits for batch in ([long], [long, short])]).float()
        return found[:, possible_tokens(found, model.dtype)]

    def compare() -> bool:
        plain = logits()
        model.set_attn_implementation("sdpa")
        return agree(logits(), plain, model.dtype)

    is_offered = model._supports_sdpa and not _caps_attention(model)
    if is_offered and not holds(compare, "fused attention {}, so it is not used.", "gives other logits"):
        model.set_attn_implementation("eager")
    return model


def speed_up(model: Any) -> Any:
    """Return the model as jobs run it: with the fastest products and attention that give the same results."""
    return fuse_attention(with_fast_products(model))


def load_for_step(step: Step) -> Any:
    """Return the step's `checkpoint` in its `precision`, on the devices that its options choose.

    Later jobs may get the same object, so a step must leave it as it is.
    """
    checkpoint, devices = Checkpoint.read(step.inputs["checkpoint"]), choose_devices(step.options, step.facts)
    precision = step.settings["precision"]

    def load() -> Any:
        model = load_model(checkpoint.weights.folder(), precision, devices, checkpoint.adapter)
        # Transformers adds its own hooks in the first pass, and they must not count as a job's changes.
        with suppress(UserError):
            block_names(model)
        return speed_up(model)

    model = step.loaded(step, repr((checkpoint, precision, devices)), load)
    step.facts["attention"] = model.config.get_text_config()._attn_implementation
    step.facts["batch_tokens"] = tokens_at_once(model)
    return model
