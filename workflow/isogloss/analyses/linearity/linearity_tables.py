"""Gathers every concept's pairs and projections, and scores its linearity beside sign flips and placebos."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from isogloss.analyses.inference import cells, with_q
from isogloss.analyses.linearity.splits import Splits
from isogloss.analyses.spelling import beyond_spelling
from isogloss.concepts import OK, TOO_FEW_PAIRS, ends, is_contrast
from isogloss.data.counts import SINGLE, TEXT, weigh_pairs_in_their_folds
from isogloss.data.pairs import Pair, read_pairs
from isogloss.data.selection import COGNATE, OUTCOMES, meanings_by_outcome
from isogloss.geometry.arrays import Floats, Mask
from isogloss.geometry.auc import auc
from isogloss.geometry.resampling import LEVEL
from isogloss.geometry.stability import Stability, measure_stability
from isogloss.model.estimates import read_estimates, read_weighting
from isogloss.seeds import HELD_OUT, generator
from isogloss.step import Step
from isogloss.storage.arrays import read_array
from isogloss.storage.tables import Row, read_table, write_table

_PLACEBO_COLUMNS = ("split_cosine_enciphered", "enciphered_cosine", "p_swapped", "unshared_share")
_SPELLING_COLUMNS = ("language", "status", "distance", "enciphered_distance", "p", "q", "beyond_spelling")


def _stability(
    step: Step, concept: str, held_out: Mask, random: Floats, splits: Splits | None
) -> Stability | None:
    rng = generator(step.settings["seed"], "stability", concept)
    if splits:
        return splits.stability(concept, random, rng)
    differences = read_array(step.inputs[f"differences/{concept}"], "whitened")
    return measure_stability(differences, held_out, random, step.settings["resamples"], rng)


def _p(stability: Stability | None, words: str, placebo: Mapping[str, Any]) -> float | None:
    """Return the stability's p. For running text, take the larger of it and the p of the swap test."""
    if stability is None or stability.p is None or words != TEXT:
        return stability.p if stability else None
    return max(stability.p, float(placebo["p_swapped"])) if placebo["p_swapped"] else None


def _placebo_cells(
    scores: Mapping[str, Any], placebo: Mapping[str, Any], languages: Mapping[str, Mapping[str, Any]]
) -> Row:
    """Return the placebo columns, and whether the direction is established.

    A real language has a stable direction with any gibberish, so both languages must be beyond spelling.
    """
    concept, is_measured = scores["concept"], scores["status"] == OK
    tests = [languages[code] for code in ends(concept)] if is_contrast(concept) else []
    is_beyond = all(test["beyond_spelling"] for test in (*tests, placebo) if test)
    is_stable = scores["q"] is not None and scores["q"] < LEVEL
    return {
        **{name: placebo.get(name) if is_measured else None for name in _PLACEBO_COLUMNS},
        "beyond_spelling": int(is_beyond) if placebo and is_measured else None,
        "established": int(is_stable and is_beyond and placebo.get("beyond_topic") != "0"),
    }


def _fates(tried: list[dict[str, str]]) -> list[dict[str, str]]:
    """Return each meaning's most successful candidate."""
    furthest = {row["meaning"]: row for row in sorted(tried, key=lambda row: OUTCOMES.index(row["outcome"]))}
    return [furthest[meaning] for meaning in sorted(furthest)]


def _coverage(tried: list[dict[str, str]], drop_cognates: bool) -> list[Row]:
    candidates = [(row["meaning"], row["outcome"]) for row in tried]
    outcomes, meanings = [outcome for _, outcome in candidates], meanings_by_outcome(candidates)
    return [
        {"outcome": outcome, "n_candidates": outcomes.count(outcome), "n_meanings": meanings[outcome]}
        for outcome in OUTCOMES
        if outcome != COGNATE or drop_cognates
    ]


def run(step: Step) -> None:
    random = read_array(step.inputs["random"], "whitened").astype(np.float64)
    pairs: list[Row] = []
    linearity: list[Row] = []
    projections: list[Row] = []
    coverage: list[Row] = []
    fates: list[Row] = []
    chosen = {concept: read_pairs(path) for concept, path in step.each("pairs").items()}
    counted = {concept: read_weighting(path) for concept, path in step.each("direction").items()}
    weightings = {name: counted[name] or weigh_pairs_in_their_folds(own) for name, own in chosen.items()}
    estimates = read_estimates(step.each("direction"))
    languages, placebos = (
        beyond_spelling({name: read_table(path)[0] for name, path in step.each(f"{kind}_placebo").items()})
        for kind in ("language", "contrast")
    )
    splits = Splits(step, {concept: weightings[concept] for concept in estimates})
    for concept, own in chosen.items():
        estimate, words = estimates.get(concept), step.settings["words"] if counted[concept] else SINGLE
        label = {"concept": concept}
        left_out = estimate.leave_one_out if estimate else [None] * len(own)
        pairs += [
            label | pair._asdict() | {"projection": value} for pair, value in zip(own, left_out, strict=True)
        ]
        score = auc(estimate.random, estimate.leave_one_out) if estimate else None
        held_out = np.array([pair.fold == HELD_OUT for pair in own], dtype=bool)
        stability = (
            _stability(step, concept, held_out, random, splits if counted[concept] else None)
            if estimate
            else None
        )
        placebo = placebos.get(concept, {})
        linearity.append(
            {**label, "n_pairs": len(own), "status": OK if estimate else TOO_FEW_PAIRS, "auc": score}
            | {"n_heldout": held_out.sum()}
            | cells(Stability, stability)
            | {"p": _p(stability, words, placebo), "q": None}
            | {"words": words, "n_tokens": len(weightings[concept].ids), **splits.cells(concept)}
        )
        if estimate:
            for kind, values in (("pair", estimate.leave_one_out), ("random", estimate.random)):
                projections += [{**label, "kind": kind, "projection": value} for value in values]
        tried = read_table(step.inputs[f"candidates/{concept}"])
        fates += [label | row for row in _fates(tried)]
        coverage += [{**label, **row} for row in _coverage(tried, step.settings["drop_cognates"])]
    write_table(step.outputs["pairs"], ["concept", *Pair._fields, "projection"], pairs)
    rows = [
        {**scores, **_placebo_cells(scores, placebos.get(scores["concept"], {}), languages)}
        for scores in with_q(linearity)
    ]
    spelling = (row | {"language": code} for code, row in languages.items())
    write_table(step.outputs["spelling"], _SPELLING_COLUMNS, spelling)
    write_table(step.outputs["linearity"], list(rows[0]), rows)
    write_table(step.outputs["projections"], ["concept", "kind", "projection"], projections)
    write_table(step.outputs["coverage"], ["concept", "outcome", "n_candidates", "n_meanings"], coverage)
    write_table(
        step.outputs["meanings"], ["concept", "meaning", "source_word", "target_word", "outcome"], fates
    )
