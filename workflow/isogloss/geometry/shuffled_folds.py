"""Sums the concepts' differences after the unembedding rows are shuffled among the tokens.

This is separate from `overlap` because SciPy is slow to import.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.overlap import IndexedPairs


def shuffled_fold_sums(
    rows: Floats, concepts: Sequence[IndexedPairs], orders: Iterable[Ints]
) -> Iterator[Floats]:
    """Yield the unweighted `fold_sums` of `rows[order]` for each order, as (3, concepts, width).

    A sparse product does the shuffling, so no row is copied.
    """
    rows = rows.astype(np.float64)  # a running sum in float32 would lose the seventh digit
    # Each pair is added once, to one of three parts: the other held-out pairs, training, and unseen.
    parts = [(each.training + 2 * each.unseen) * len(concepts) + place for place, each in enumerate(concepts)]
    ends = np.concatenate([np.column_stack([each.source, each.target]) for each in concepts])
    signs = np.tile([-1.0, 1.0], len(ends))
    places = np.concatenate(parts).repeat(2), ends.ravel()
    signed = csr_array((signs, places), shape=(3 * len(concepts), len(rows)))
    for order in orders:
        moved = csr_array((signed.data, order[signed.indices], signed.indptr), shape=signed.shape)
        sums = (moved @ rows).reshape(3, len(concepts), -1)
        sums[0] = sums.sum(axis=0)
        yield sums
