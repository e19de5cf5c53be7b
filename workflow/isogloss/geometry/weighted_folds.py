"""Computes the directions of many weightings at once, over all tokens and within each fold.

This is separate from `weighting` because SciPy is slow to import.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.weighting import Weighting


class WeightedFolds:
    def __init__(self, weightings: Sequence[Weighting]) -> None:
        self.tokens: Ints = np.unique(np.concatenate([each.ids for each in weightings]))
        # With `words: text`, a language has the same counts in all its pairs, so it is summed only once.
        places: dict[bytes, int] = {}
        entries, sides = [], []
        for each in weightings:
            for counts in each.counts:
                used = counts > 0
                side = np.stack([each.held_out, np.searchsorted(self.tokens, each.ids), counts])[:, used]
                if side.tobytes() not in places:
                    entries.append(side + np.array([[2 * len(places)], [0], [0]]))
                sides.append(places.setdefault(side.tobytes(), len(places)))
        folds, columns, counted = np.concatenate(entries, axis=1)
        shape = 2 * len(places), len(self.tokens)
        self._roots = sparse.csr_array((np.sqrt(counted), (folds, columns)), shape=shape)
        self._sides = np.reshape(sides, (-1, 2))

    def directions(self, rows: Floats, resampled: Floats | None = None) -> Floats:
        """Return the directions from all, training and held-out tokens, as (3, concepts, width).

        `rows` is (tokens, width), and `resampled` (tokens,) gives each token a bootstrap weight. A direction
        is zero if its source or target has no tokens in that fold.
        """
        roots = self._roots if resampled is None else self._roots @ sparse.diags_array(resampled)
        sums = (roots.astype(rows.dtype) @ rows).astype(np.float64).reshape(-1, 2, rows.shape[1])
        totals = roots.sum(axis=1).reshape(-1, 2, 1)
        sums, totals = (
            np.concatenate([each.sum(axis=1, keepdims=True), each], axis=1) for each in (sums, totals)
        )
        means = sums / np.where(totals > 0, totals, 1)
        source, target = self._sides.T
        directions: Floats = (means[target] - means[source]) * (totals[source] * totals[target] > 0)
        return directions.transpose(1, 0, 2)
