"""Tests whether two running texts differ by more than two samples of one text would.

Both folds of the vocabulary are counted in the same sentences, so a sample's topic shows in both folds.
Flipping the tokens' signs is therefore not a valid null. Instead, the texts swap blocks of sentences.
"""

import numpy as np

from isogloss.geometry.arrays import Floats, Ints, Mask
from isogloss.geometry.whitening import Whitening

MOST_BLOCKS = 20  # few and long, because neighbouring sentences share a topic
_DRAWS_AT_ONCE = 50


def swapped_distances(
    counts: Ints, held_out: Mask, rows: Floats, whitening: Whitening, swaps: Mask
) -> Floats:
    """Return the texts' cross-fitted squared distance after each row of `swaps` (draws, blocks) is applied.

    `counts` is (2, blocks, tokens), and `rows` (tokens, width) are the tokens' unembedding rows.
    """
    totals, gaps = counts.sum(axis=1).astype(np.float32), (counts[1] - counts[0]).astype(np.float32)
    folds = [(among, (rows[among] - whitening.mean).astype(np.float32)) for among in (~held_out, held_out)]
    distances = []
    for start in range(0, len(swaps), _DRAWS_AT_ONCE):
        moved = swaps[start : start + _DRAWS_AT_ONCE].astype(np.float32) @ gaps
        roots, differences = np.sqrt(np.stack([totals[0] + moved, totals[1] - moved]).clip(min=0)), []
        for among, centred in folds:
            weights = roots[:, :, among]
            weights /= weights.sum(axis=2, keepdims=True).clip(min=1)
            differences.append((weights[1] - weights[0]) @ centred @ whitening.transform)
        distances.append(np.einsum("dr,dr->d", *differences))
    return np.concatenate(distances)
