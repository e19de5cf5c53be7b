"""The part of the step `direction` for a contrast that is measured on `pieces` or `text`."""

import numpy as np

from isogloss.concepts import ends
from isogloss.data.counts import (
    PIECES,
    WordPair,
    count_kept,
    pair_words,
    read_best_words,
    read_counts,
    token_pair_places,
    token_pairs,
    weigh,
)
from isogloss.data.pairs import write_pairs
from isogloss.data.selection import write_candidates
from isogloss.data.sentence_tokens import SentenceTokens, equalised
from isogloss.data.words import contrast_sides
from isogloss.geometry.arrays import unit
from isogloss.geometry.directions import random_projections
from isogloss.geometry.weighting import leave_pair_out
from isogloss.geometry.whitening import Whitening
from isogloss.step import Step
from isogloss.storage.arrays import read_array, read_arrays, read_rows, write_arrays
from isogloss.storage.estimates import Estimate, write_weighted_estimate


def _word_pairs(step: Step) -> list[WordPair]:
    if step.settings["words"] != PIECES:
        return []
    words, brought = (
        {code: read_best_words(path) for code, path in step.each(name).items()}
        for name in ("pieces", "brought")
    )
    sides = contrast_sides(step.settings["concept"], words, brought)
    return pair_words(*sides, bool(step.settings["drop_cognates"]))


def run(step: Step) -> None:
    words = _word_pairs(step)
    write_candidates(
        step.outputs["candidates"], ((s.meaning, s.text, t.text, outcome) for s, t, outcome in words)
    )
    (source, spelt), (target, more) = (
        read_counts(step.inputs[f"counts/{code}"]) for code in ends(step.settings["concept"])
    )
    if step.settings["words"] == PIECES:
        source, target = count_kept(words)
    elif paths := step.each("sentences"):  # texts that are not known to be translations
        texts = [SentenceTokens.of(read_arrays(paths[code])) for code in ends(step.settings["concept"])]
        source, target = (text.counts() for text in equalised(texts, step.settings["seed"]))
    weighting = weigh(source, target, step.settings["seed"])
    write_pairs(step.outputs["pairs"], token_pairs(weighting, spelt | more))

    whitening = Whitening(**read_arrays(step.inputs["whitening"]))
    raw, places = read_rows(step.inputs["unembedding"], weighting.ids), token_pair_places(weighting)
    paired = whitening.whiten(raw[places])
    write_arrays(step.outputs["differences"], whitened=(paired[1] - paired[0]).astype(np.float32))
    # Weights sum to 0, so the mean row cancels, and only their sums need whitening.
    weights = weighting.weights()
    mean, training = np.stack([weights, weighting.weights(~weighting.held_out)]) @ raw
    estimate = None
    if places.shape[1] >= step.settings["min_pairs"]:
        total = mean @ whitening.transform
        estimate = Estimate(
            mean / np.linalg.norm(total),
            unit(total),
            leave_pair_out(total, paired, weights[places]),
            random_projections(read_array(step.inputs["random"], "whitened"), unit(total)),
        )
    write_weighted_estimate(step.outputs["direction"], estimate, weighting, training @ whitening.transform)
