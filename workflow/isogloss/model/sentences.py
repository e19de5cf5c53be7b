"""The mean state of whole sentences, at every layer."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch

from isogloss.model.batches import by_length, right_padded, tokens_at_once
from isogloss.model.forward import pads_safely, require_finite, token_limit
from isogloss.model.hooks import every_layer
from isogloss.model.self_checks import once_per_model, probe_tokens
from isogloss.model.vocabulary import Vocabulary

_LONGEST_PIECE = 1024  # tokens; attention's memory grows with the square of this


class _Piece(NamedTuple):
    """A sentence, or as much of one as the model reads at once."""

    sentence: int
    ids: list[int]
    weights: list[float]  # of each position in the sentence's mean


def room(model: Any, vocabulary: Vocabulary) -> int:
    """Return how many of a sentence's tokens the model can read at once."""
    return token_limit(model, _LONGEST_PIECE) - sum(map(len, vocabulary.framing()))


def _pieces(vocabulary: Vocabulary, sentences: Sequence[Sequence[int]], most: int) -> Iterator[_Piece]:
    """Split the sentences into pieces of at most `most` tokens, and give each position its weight.

    A causal model has seen more of the sentence at later tokens, so each token is weighted by its position.
    That gives no weight to position 0, whose state barely depends on the text.
    """
    (start, end), is_causal = vocabulary.framing(), vocabulary.ids.mask is None
    for index, ids in enumerate(sentences):
        count = -(-len(ids) // most)
        for part in range(count):
            body = ids[len(ids) * part // count : len(ids) * (part + 1) // count]
            weighted = is_causal and len(body) > 1
            weights = [len(start) + place if weighted else 1 for place in range(len(body))]
            share = len(body) / len(ids) / sum(weights)
            framed = [0.0] * len(start) + [share * weight for weight in weights] + [0.0] * len(end)
            yield _Piece(index, [*start, *body, *end], framed)


def _pooled(model: Any, pieces: Sequence[_Piece]) -> torch.Tensor:
    """Return one batch's mean states on the CPU: (layers + 1, pieces, width), float32. No logit is made."""
    ids, mask = right_padded([each.ids for each in pieces], model.device)
    weights = torch.tensor([each.weights + [0.0] * (ids.shape[1] - len(each.ids)) for each in pieces])

    def mean(states: torch.Tensor) -> torch.Tensor:
        # Normalise first: a few tokens, such as the first and a full stop, have norms 1,000 times the rest.
        directions = torch.nn.functional.normalize(states.float(), dim=-1)
        return (directions * weights.to(states.device)[..., None]).sum(dim=1).cpu()

    return torch.stack([mean(each) for each in every_layer(model, ids, mask)])


@once_per_model
def _readable(model: Any) -> tuple[int, int]:
    """Return how many layers' states can be read, and their width. Only a pass shows that."""
    layers, _, width = _pooled(model, [_Piece(0, list(probe_tokens(model, 4)), [1.0] * 4)]).shape
    return layers, width


def mean_states(
    model: Any, vocabulary: Vocabulary, sentences: Sequence[Sequence[int]], batch_tokens: int | None = None
) -> torch.Tensor:
    """Return each sentence's mean of unit-length token states, as (layers + 1, sentences, width) in float32.

    A sentence with no tokens gets zeros. Sentences with the same tokens are read once, so they tie exactly.
    """
    distinct = {ids: index for index, ids in enumerate(dict.fromkeys(map(tuple, sentences)))}
    batch_tokens = (batch_tokens or tokens_at_once(model)) if pads_safely(model) else 1
    pieces = list(_pieces(vocabulary, list(distinct), room(model, vocabulary)))
    layers, width = _readable(model)
    means = torch.zeros(layers, len(distinct), width)
    lengths = [len(each.ids) for each in pieces]
    for batch, pooled in by_length(
        lengths, batch_tokens, lambda own: _pooled(model, [pieces[n] for n in own])
    ):
        require_finite(pooled)
        means.index_add_(1, torch.tensor([pieces[n].sentence for n in batch]), pooled)
    return means[:, [distinct[tuple(ids)] for ids in sentences]]
