"""The part of the step `direction` for a language pair with `words: pieces` or `words: text`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from isogloss.concepts import ends
from isogloss.data.counts import (
    PIECES,
    BestWord,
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
from isogloss.geometry.weighting import Weighting, leave_pair_out
from isogloss.model.estimates import Estimate, write_estimate
from isogloss.step import Step
from isogloss.storage.arrays import read_array, read_arrays, read_rows, read_whitening, write_arrays


def weigh_words(
    settings: Mapping[str, Any], words: Mapping[str, list[BestWord]], brought: Mapping[str, list[BestWord]]
) -> tuple[list[WordPair], Weighting]:
    """Pair a contrast's words by meaning, and weigh their tokens. Both mappings are by language."""
    pairs = pair_words(*contrast_sides(settings["concept"], words, brought), bool(settings["drop_cognates"]))
    return pairs, weigh(*count_kept(pairs), settings["seed"])


def weigh_texts(settings: Mapping[str, Any], texts: list[SentenceTokens], equalise: bool) -> Weighting:
    """Weigh the tokens of a contrast's two texts, if need be after cutting them to equal amounts."""
    source, target = equalised(texts, settings["seed"]) if equalise else texts
    return weigh(source.counts(), target.counts(), settings["seed"])


def run(step: Step) -> None:
    codes, words = ends(step.settings["concept"]), list[WordPair]()
    (source, spelt), (target, more) = (read_counts(step.inputs[f"counts/{code}"]) for code in codes)
    if step.settings["words"] == PIECES:
        own, brought = (
            {code: read_best_words(path) for code, path in step.each(name).items()}
            for name in ("pieces", "brought")
        )
        words, weighting = weigh_words(step.settings, own, brought)
    elif paths := step.each("sentences"):  # texts that are not known to be translations
        texts = [SentenceTokens.of(read_arrays(paths[code])) for code in codes]
        weighting = weigh_texts(step.settings, texts, equalise=True)
    else:
        weighting = weigh(source, target, step.settings["seed"])
    write_candidates(
        step.outputs["candidates"], ((s.meaning, s.text, t.text, outcome) for s, t, outcome in words)
    )
    write_pairs(step.outputs["pairs"], token_pairs(weighting, spelt | more))

    whitening = read_whitening(step.inputs["whitening"])
    raw, places = read_rows(step.inputs["unembedding"], weighting.ids), token_pair_places(weighting)
    paired = whitening.whiten(raw[places])
    write_arrays(step.outputs["differences"], whitened=(paired[1] - paired[0]).astype(np.float32))
    # The weights sum to 0, so the mean row cancels, and only the weighted sums need whitening.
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
    # `training` is Σ weight · g over the training fold.
    write_estimate(
        step.outputs["direction"], estimate, **vars(weighting), training=training @ whitening.transform
    )
