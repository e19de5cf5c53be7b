"""Embeds texts as unit vectors with the sentence encoder."""

from collections.abc import Sequence

import torch
from transformers import AutoModel, AutoTokenizer

from isogloss.errors import UserError
from isogloss.geometry.arrays import Floats
from isogloss.model.architecture import OFFLINE
from isogloss.model.encoder import FIRST, MEAN, FetchedEncoder
from isogloss.model.products import with_fast_products

_AT_ONCE = 32


@torch.inference_mode()
def embed(encoder: FetchedEncoder, texts: Sequence[str]) -> Floats:
    """Return one unit vector for each text, as (texts, width)."""
    folder = encoder.checkpoint.folder()
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, padding_side="right", **OFFLINE)
        model, report = AutoModel.from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True, output_loading_info=True, **OFFLINE
        )
    except (ValueError, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise UserError(f"The encoder in {folder} cannot be loaded ({cause}). Give another.") from error
    if missing := sorted(name for name in report["missing_keys"] if not name.startswith("pooler.")):
        raise UserError(f"The encoder in {folder} has no weights for {missing[0]}. Copy it again.")
    with_fast_products(model)
    order, pooled = sorted(range(len(texts)), key=lambda place: len(texts[place])), []
    for start in range(0, len(order), _AT_ONCE):
        batch = tokenizer(
            [texts[place] for place in order[start : start + _AT_ONCE]],
            padding=True,
            truncation=True,
            max_length=encoder.most_tokens,
            split_special_tokens=True,
            return_tensors="pt",
        )
        states, mask = model(**batch).last_hidden_state, batch["attention_mask"]
        if encoder.pooling == MEAN:
            pooled.append((states * mask[:, :, None]).sum(dim=1))
        else:
            pooled.append(states[range(len(states)), 0 if encoder.pooling == FIRST else mask.sum(dim=1) - 1])
    vectors = torch.nn.functional.normalize(torch.cat(pooled).double(), dim=1)
    return vectors[torch.tensor(order).argsort()].numpy()
