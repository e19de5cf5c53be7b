"""Compares each concept's direction from one fold, of its word pairs or its tokens, with the other's."""

from collections.abc import Mapping

import numpy as np

from isogloss.data.counts import token_pair_places
from isogloss.geometry.arrays import Floats, cosine, unit
from isogloss.geometry.stability import Stability, held_out_stability
from isogloss.geometry.weighted_folds import WeightedFolds
from isogloss.geometry.weighting import Weighting
from isogloss.model.token_ids import TokenIds
from isogloss.seeds import generator
from isogloss.step import Step
from isogloss.storage.arrays import read_rows, read_whitening

SPLIT_COLUMNS = ("split_cosine", "split_cosine_shuffled")


class Splits:
    def __init__(self, step: Step, weightings: Mapping[str, Weighting]) -> None:
        self._step, self._weightings = step, weightings
        self._whitening = read_whitening(step.inputs["whitening"])
        self._folds: dict[str, Floats] = {}  # (real and shuffled, training and held out, rank)
        if not weightings:
            return
        folds = WeightedFolds(list(weightings.values()))
        ordinary = TokenIds.read(step.inputs["vocabulary"]).ordinary()
        # One shuffle of the whole vocabulary, so that a concept's control does not depend on the others.
        shuffled = generator(step.settings["seed"], "shuffled rows").permutation(ordinary)
        directions = np.stack(
            [
                folds.directions(read_rows(step.inputs["unembedding"], ids).astype(np.float64))[1:]
                for ids in (folds.tokens, shuffled[np.searchsorted(ordinary, folds.tokens)])
            ]
        )
        self._folds = dict(
            zip(weightings, np.moveaxis(directions @ self._whitening.transform, 2, 0), strict=True)
        )

    def cells(self, concept: str) -> dict[str, float | None]:
        if concept not in self._folds or not self._folds[concept].any(axis=2).all():
            return dict.fromkeys(SPLIT_COLUMNS)
        return {name: cosine(*folds) for name, folds in zip(SPLIT_COLUMNS, self._folds[concept], strict=True)}

    def stability(self, concept: str, random: Floats, rng: np.random.Generator) -> Stability | None:
        """Test a `pieces` or `text` direction. Each sign flip negates one held-out token's term."""
        weighting, training = self._weightings[concept], self._folds[concept][0, 0]
        held_out, places = weighting.held_out, token_pair_places(weighting)
        source, target = np.searchsorted(np.flatnonzero(held_out), places[:, held_out[places[0]]])
        if not (len(source) and training.any()):
            return None
        rows = self._whitening.whiten(read_rows(self._step.inputs["unembedding"], weighting.ids[held_out]))
        terms, pairs = weighting.weights(held_out)[held_out, None] * rows, rows[target] - rows[source]
        return held_out_stability(unit(training), terms, pairs, random, self._step.settings["resamples"], rng)
