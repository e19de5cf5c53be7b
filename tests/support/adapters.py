"""Tiny random PEFT adapters."""

import peft
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer


def save_adapter(folder, base, added=(), **settings):
    """Returns the model with the adapter, unmerged, as at the end of its training."""
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_pretrained(base)
    if added:
        tokenizer = AutoTokenizer.from_pretrained(base)
        tokenizer.add_tokens(added)
        tokenizer.save_pretrained(folder)
        model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    config = peft.LoraConfig(**{"r": 2, "target_modules": ["q_proj", "v_proj"]} | settings)
    adapted = peft.get_peft_model(model, config)
    with torch.no_grad():
        for parameter in filter(lambda each: each.requires_grad, adapted.parameters()):
            parameter.add_(0.1 * torch.randn_like(parameter))
    adapted.save_pretrained(folder, save_embedding_layers=bool(added))
    return adapted.eval()
