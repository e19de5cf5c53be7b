"""Divides texts into batches, which are sized from a GPU's free memory and shrink if they do not fit."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")

_CPU_TOKENS = 1024  # larger batches leave a CPU's cache, and are no faster
_LARGEST_FACTOR = 32
_SHARE_OF_FREE = 0.25  # the estimate below is rough, and the allocator wastes some


def _free_bytes(model: Any) -> int | None:
    """Return the free memory of the fullest card that holds a part of the model, or None on the CPU."""
    cards = {each.device for each in model.parameters() if each.device.type == "cuda"}
    cuda = torch.cuda
    free = (cuda.mem_get_info(c)[0] + cuda.memory_reserved(c) - cuda.memory_allocated(c) for c in cards)
    return min(free, default=None)


def _bytes_per_token(model: Any) -> int:
    """Estimate a token's memory: each layer's state or KV cache, plus one layer's float32 workspace."""
    width = int(model.get_output_embeddings().weight.shape[1])
    layers = getattr(model.config.get_text_config(), "num_hidden_layers", None) or 100
    return width * int(2 * (layers + 1) * model.dtype.itemsize + 32 * 4)


def batch_factor(model: Any, tokens: int) -> int:
    """Return how many times larger than a CPU batch of `tokens` a batch on the model's device can be.

    The factor is a power of two, so that small changes in free memory seldom change a result's last digits.
    """
    if (free := _free_bytes(model)) is None:
        return 1
    fitting = int(_SHARE_OF_FREE * free / (tokens * _bytes_per_token(model)))
    return min(1 << max(fitting.bit_length() - 1, 0), _LARGEST_FACTOR)


def tokens_at_once(model: Any) -> int:
    return _CPU_TOKENS * batch_factor(model, _CPU_TOKENS)


def length_batches(lengths: Sequence[int], batch_tokens: int) -> Iterator[list[int]]:
    """Yield batches of indices, longest texts first, with at most `batch_tokens` and 10% padding each."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        if batch:
            computed = lengths[batch[0]] * (len(batch) + 1)
            if computed > batch_tokens or sum(lengths[i] for i in [*batch, index]) < 0.9 * computed:
                yield batch
                batch = []
        batch.append(index)
    if batch:
        yield batch


def right_padded(texts: Sequence[Sequence[int]], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Return a batch's token ids and attention mask, both (texts, longest)."""
    longest = max(map(len, texts))
    # Padding on the right leaves positions unchanged. It is masked, so its id does not matter.
    ids = [[*text, *[text[-1]] * (longest - len(text))] for text in texts]
    mask = [[int(place < len(text)) for place in range(longest)] for text in texts]
    return torch.tensor(ids, device=device), torch.tensor(mask, device=device)


def by_length(
    lengths: Sequence[int], batch_tokens: int, work: Callable[[list[int]], Result]
) -> Iterator[tuple[list[int], Result]]:
    """Yield each batch's indices and the result of `work` on them. Batches halve if memory runs out."""
    waiting = set(range(len(lengths)))
    while waiting:
        order = sorted(waiting)
        for places in length_batches([lengths[index] for index in order], batch_tokens):
            batch = [order[place] for place in places]
            try:
                result = work(batch)
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                batch_tokens = sum(lengths[index] for index in batch) // 2
                break
            waiting -= set(batch)
            yield batch, result


def in_batches(
    items: Sequence[Item], size: int, work: Callable[[Sequence[Item]], list[Result]]
) -> list[Result]:
    """Apply `work` to evenly sized batches of at most `size` items, halving them if memory runs out."""
    results: list[Result] = []
    while left := len(items) - len(results):
        count = -(-left // -(-left // size))
        try:
            results += work(items[len(results) : len(results) + count])
        except torch.OutOfMemoryError:
            if count == 1:
                raise
            size = count // 2
    return results
