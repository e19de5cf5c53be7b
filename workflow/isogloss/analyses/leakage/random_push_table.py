"""The control for leakage: how far random vectors of the same length move each language's words."""

from collections.abc import Iterator

import numpy as np

from isogloss.analyses.leakage.trial import LEAST_WORDS, Trial, vocabulary_products
from isogloss.analyses.own_tokens import read_own_tokens
from isogloss.geometry.arrays import unit
from isogloss.seeds import generator
from isogloss.step import Step
from isogloss.storage.arrays import read_array
from isogloss.storage.tables import Row, write_table

_DIRECTIONS = 39  # a 40th draw falls outside their range with probability 0.05
_COLUMNS = (
    *("source", "alpha", "language", "n_words", "n_directions"),
    *("mean", "low", "high", "shift_low", "shift_high", "shift_sd"),
)


def _rows(step: Step) -> Iterator[Row]:
    held_out = {code: [t.token for t in own if t.held_out] for code, own in read_own_tokens(step).items()}
    words = {code: np.array(ids) for code, ids in held_out.items() if len(ids) >= LEAST_WORDS}
    if not (words and (alpha := step.settings["alpha"])):
        return
    rank = read_array(step.inputs["whitening"], "transform").shape[1]
    directions = unit(generator(step.settings["seed"], "random pushes").standard_normal((_DIRECTIONS, rank)))
    products = vocabulary_products(step, alpha * directions)
    for source in step.each("states"):
        trial = Trial(step, source)
        changes = (trial.growth(products, words.values()) - trial.normalisers(products)).mean(axis=2)
        shifts = trial.shifts(products, words.values())
        for (code, ids), own, shift in zip(words.items(), changes, shifts, strict=True):
            ranges = own.mean(), own.min(), own.max(), shift.min(), shift.max(), np.sqrt(np.mean(shift**2))
            yield dict(zip(_COLUMNS, (source, alpha, code, len(ids), _DIRECTIONS, *ranges), strict=True))


def run(step: Step) -> None:
    write_table(step.outputs["leakage_random"], _COLUMNS, _rows(step))
