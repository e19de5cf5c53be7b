"""The concepts' summed differences when the rows are shuffled among the tokens. Apart, as it needs SciPy."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.overlap import IndexedPairs


def shuffled_fold_sums(
    rows: Floats, concepts: Sequence[IndexedPairs], orders: Iterable[Ints]
) -> Iterator[Floats]:
    """For each order, the unweighted `fold_sums` of `rows[order]`: (3, concepts, width). No row is copied."""
    # Each pair is added once, to one of three parts: the other held-out pairs, training, and unseen.
    parts = [(each.training + 2 * each.unseen) * len(concepts) + place for place, each in enumerate(concepts)]
    ends = np.concatenate([np.column_stack([each.source, each.target]) for each in concepts])
    signs = np.tile(np.array([-1, 1], dtype=rows.dtype), len(ends))
    places = np.concatenate(parts).repeat(2), ends.ravel()
    signed = csr_array((signs, places), shape=(3 * len(concepts), len(rows)))
    for order in orders:
        moved = csr_array((signed.data, order[signed.indices], signed.indptr), shape=signed.shape)
        sums = (moved @ rows).astype(np.float64).reshape(3, len(concepts), -1)
        sums[0] = sums.sum(axis=0)
        yield sums
