"""Writes checkpoints of a real model in which no language has drifted, for docs/findings.md.

    python benchmarks/drift_placebos.py runs/german/checkpoint-48 runs/placebos

Step 1 is the base model with its hidden space turned, step 2 is that in bfloat16, and step 3 is the base
model with noise. Each row's noise is as long as that row's change in the given fine-tune.
"""

import sys
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from fine_tuning import MODEL


def load(source: str | Path) -> Any:
    return AutoModelForCausalLM.from_pretrained(source, dtype="float32")


def turn(model: Any) -> None:
    """Rotate a Llama's hidden space, and leave its logits as they were.

    A rotation commutes with an RMS norm only if that has no gains, so those go into the matrices after it.
    """
    rotation = torch.linalg.qr(torch.randn(width := model.config.hidden_size, width)).Q
    model.config.tie_word_embeddings = False
    model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.clone())
    model.model.embed_tokens.weight.copy_(model.model.embed_tokens.weight @ rotation)
    readers = [(model.model.norm, [model.lm_head])]
    for layer in model.model.layers:
        attention, mlp = layer.self_attn, layer.mlp
        readers.append((layer.input_layernorm, [attention.q_proj, attention.k_proj, attention.v_proj]))
        readers.append((layer.post_attention_layernorm, [mlp.gate_proj, mlp.up_proj]))
        for writer in (attention.o_proj, mlp.down_proj):
            writer.weight.copy_(rotation.T @ writer.weight)
    for norm, after in readers:
        for reader in after:
            reader.weight.copy_((reader.weight * norm.weight) @ rotation)
        norm.weight.fill_(1)


@torch.no_grad()
def main(tuned: Path, output: Path) -> None:
    torch.manual_seed(0)
    model, ids = load(MODEL), torch.arange(1000, 1016)[None]
    rows, logits = model.lm_head.weight.clone(), model(ids).logits
    lengths = (load(tuned).lm_head.weight - rows).norm(dim=1, keepdim=True)
    model.lm_head.weight.add_(lengths * torch.nn.functional.normalize(torch.randn_like(rows), dim=1))
    model.save_pretrained(output / "checkpoint-3")
    model.lm_head.weight.copy_(rows)
    turn(model)
    cosine = torch.cosine_similarity(model.lm_head.weight, rows).mean()
    change = (model(ids).logits - logits).abs().max()
    print(f"Turned: a row's cosine with its old self is {cosine:.2f}. Logits change by {change:.1g} at most.")
    model.save_pretrained(output / "checkpoint-1")
    model.bfloat16().save_pretrained(output / "checkpoint-2")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
