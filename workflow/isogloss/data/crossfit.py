"""Indexes word pairs for statistics across concepts, where no held-out token may be in any training pair."""

from collections.abc import Sequence

import numpy as np

from isogloss.data.pairs import Pair
from isogloss.geometry.arrays import Ints
from isogloss.geometry.overlap import IndexedPairs
from isogloss.seeds import TRAINING


def training_tokens(pairs: Sequence[Pair]) -> set[int]:
    return {token for pair in pairs if pair.fold == TRAINING for token in (pair.source_id, pair.target_id)}


def index_pairs(concepts: Sequence[Sequence[Pair]]) -> tuple[list[IndexedPairs], Ints, int]:
    """Return each concept's pairs as indices, the token ids that they index, and the number of meanings."""
    everything = [pair for pairs in concepts for pair in pairs]
    tokens = np.unique([(pair.source_id, pair.target_id) for pair in everything])
    meanings = {meaning: place for place, meaning in enumerate(sorted({pair.meaning for pair in everything}))}
    seen = training_tokens(everything)
    indexed = [
        IndexedPairs(
            source=np.searchsorted(tokens, [pair.source_id for pair in pairs]),
            target=np.searchsorted(tokens, [pair.target_id for pair in pairs]),
            meanings=np.array([meanings[pair.meaning] for pair in pairs]),
            training=np.array([pair.fold == TRAINING for pair in pairs]),
            unseen=np.array([seen.isdisjoint((pair.source_id, pair.target_id)) for pair in pairs]),
        )
        for pairs in concepts
    ]
    return indexed, tokens, len(meanings)
