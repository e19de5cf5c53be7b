"""Checkpoints as a Trainer leaves them, made from a model's folder by changing its unembedding."""

import json
import shutil

import numpy as np
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from isogloss import bundle

HEAD = "lm_head.weight"


def save_checkpoint(run, step, base, change=lambda rows: rows, losses=None):
    """Without a tokenizer, and with the pickles that nothing may open."""
    (folder := run / f"checkpoint-{step}").mkdir(parents=True, exist_ok=True)
    shutil.copy(base / "config.json", folder)
    tensors = load_file(base / "model.safetensors")
    tensors[HEAD] = np.ascontiguousarray(change(tensors[HEAD].copy()), dtype=np.float32)
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    for name in ("optimizer.pt", "scheduler.pt", "rng_state.pth", "training_args.bin"):
        (folder / name).write_bytes(b"no pickle")
    history = [{"step": at, "loss": loss} for at, loss in (losses or {}).items()]
    (folder / "trainer_state.json").write_text(json.dumps({"global_step": step, "log_history": history}))
    return folder


def turned(rows, seed=0):
    """The same model in other coordinates: turned, stretched and moved."""
    rng, width = np.random.default_rng(seed), rows.shape[1]
    turn = np.linalg.qr(rng.normal(size=(width, width)))[0] * np.geomspace(0.5, 2, width)
    return rows @ turn + rng.normal(size=width) * rows.std()


def trained_on(language, base, strength, seed=0):
    """Every row moves a little, and those of one language's text `strength` times as far."""
    tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
    seen = sorted(set(tokenizer.encode(bundle.contexts(language).read_text("utf-8")).ids))

    def change(rows):
        steps = 0.03 * rows.std() * np.random.default_rng(seed).normal(size=rows.shape)
        steps[seen] *= strength
        return turned(rows + steps, seed)

    return change
