"""Makes sure that a trial on two cards really has weights on both."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from isogloss.model import loading, placement
from isogloss.model.placement import spread


def on_both(model: Any, free_bytes: Mapping[int, int]) -> dict[str, Any]:
    """Return the usual placement if it uses both cards, and otherwise give each card half of the layers.

    A model that is cut to two layers is mostly its embedding, and accelerate then keeps it on one card.
    """
    places = spread(model, free_bytes)
    if len(set(places.values())) > 1:
        return places
    (first, last), depth = sorted(free_bytes), len(model.model.layers)
    return {
        "model.embed_tokens": first,
        **{f"model.layers.{n}": first if n < depth // 2 else last for n in range(depth)},
        "model.norm": last,
        "model.rotary_emb": last,
        "lm_head": first if model.config.tie_word_embeddings else last,
    }


@contextmanager
def two_cards() -> Iterator[None]:
    """Inside the block, a model is spread over two cards, and loading it fails if it is not."""
    load = loading.load_model

    def load_on_both(*arguments: Any) -> Any:
        model = load(*arguments)
        if len({weight.device for weight in model.parameters()}) < 2:
            raise RuntimeError("The weights are all on one device, so this trial says nothing of two.")
        return model

    with patch.object(placement, "spread", on_both), patch.object(loading, "load_model", load_on_both):
        yield
