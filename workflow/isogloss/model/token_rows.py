"""The unembedding rows of the tokens in use, raw and whitened. Nothing whitens the whole vocabulary."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from isogloss.data.pairs import Pair
from isogloss.geometry.arrays import Floats, Ints
from isogloss.storage.arrays import read_arrays, read_rows, read_whitening, write_arrays


@dataclass(frozen=True)
class TokenRows:
    ids: Ints
    raw: Floats  # γ, (tokens, width)
    whitened: Floats  # g, (tokens, rank)
    centre: Floats  # Σ^(-1/2) μ, (rank,)

    @classmethod
    def gather(cls, ids: Iterable[int], unembedding: Path, whitening: Path) -> "TokenRows":
        wanted = np.fromiter(ids, dtype=np.int64)
        raw = read_rows(unembedding, wanted)
        change = read_whitening(whitening)
        return cls(wanted, raw, change.whiten(raw).astype(np.float32), change.mean @ change.transform)

    @classmethod
    def read(cls, *paths: Path) -> "TokenRows":
        files = [read_arrays(path) for path in paths]
        ids, raw, whitened = (
            np.concatenate([file[name] for file in files]) for name in ("ids", "raw", "whitened")
        )
        return cls(ids, raw, whitened, files[0]["centre"])

    def write(self, path: Path) -> None:
        write_arrays(path, **vars(self))

    def of(self, ids: Iterable[int]) -> "TokenRows":
        """Return the rows of these tokens, in this order, in float64."""
        place = {token: index for index, token in enumerate(self.ids.tolist())}
        rows = np.array([place[token] for token in ids], dtype=np.int64)
        return TokenRows(
            self.ids[rows],
            self.raw[rows].astype(np.float64),
            self.whitened[rows].astype(np.float64),
            self.centre,
        )

    def uncentred(self) -> Floats:
        """Return Σ^(-1/2) γ(y), whose product with ḡ is γ(y)·λ̄. The mean matters under a soft cap."""
        return self.whitened + self.centre

    def differences(self, pairs: Sequence[Pair]) -> tuple[Floats, Floats]:
        """Return target minus source for each word pair, raw and whitened."""
        source, target = self.of(pair.source_id for pair in pairs), self.of(pair.target_id for pair in pairs)
        return target.raw - source.raw, target.whitened - source.whitened
