"""Gathers every concept's pairs and projections, and scores its linearity beside sign flips."""

import numpy as np

from isogloss.analyses.inference import cells, with_q
from isogloss.analyses.linearity.splits import Splits
from isogloss.concepts import OK, TOO_FEW_PAIRS
from isogloss.data.counts import SINGLE, weigh_pairs
from isogloss.data.pairs import Pair, read_pairs
from isogloss.data.selection import COGNATE, OUTCOMES, meanings_by_outcome
from isogloss.geometry.arrays import Floats, Mask
from isogloss.geometry.auc import auc
from isogloss.geometry.stability import Stability, measure_stability
from isogloss.seeds import HELD_OUT, generator
from isogloss.step import Step
from isogloss.storage.arrays import read_array
from isogloss.storage.estimates import read_estimates, read_weighting
from isogloss.storage.tables import Row, read_table, write_table


def _stability(
    step: Step, concept: str, held_out: Mask, random: Floats, splits: Splits | None
) -> Stability | None:
    rng = generator(step.settings["seed"], "stability", concept)
    if splits:
        return splits.stability(concept, random, rng)
    differences = read_array(step.inputs[f"differences/{concept}"], "whitened")
    return measure_stability(differences, held_out, random, step.settings["resamples"], rng)


def _fates(tried: list[dict[str, str]]) -> list[dict[str, str]]:
    """For each meaning, the candidate that came furthest."""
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
    added: list[Row] = []
    projections: list[Row] = []
    coverage: list[Row] = []
    fates: list[Row] = []
    chosen = {concept: read_pairs(path) for concept, path in step.each("pairs").items()}
    counted = {concept: read_weighting(path) for concept, path in step.each("direction").items()}
    weightings = {
        name: counted[name] or weigh_pairs(own, step.settings["seed"]) for name, own in chosen.items()
    }
    estimates = read_estimates(step.each("direction"))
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
        stability = estimate and _stability(
            step, concept, held_out, random, splits if counted[concept] else None
        )
        linearity.append(
            {**label, "n_pairs": len(own), "status": OK if estimate else TOO_FEW_PAIRS, "auc": score}
            | {"n_heldout": held_out.sum()}
            | cells(Stability, stability)
        )
        added.append({"words": words, "n_tokens": len(weightings[concept].ids), **splits.cells(concept)})
        if estimate:
            for kind, values in (("pair", estimate.leave_one_out), ("random", estimate.random)):
                projections += [{**label, "kind": kind, "projection": value} for value in values]
        tried = read_table(step.inputs[f"candidates/{concept}"])
        fates += [label | row for row in _fates(tried)]
        coverage += [{**label, **row} for row in _coverage(tried, step.settings["drop_cognates"])]
    write_table(step.outputs["pairs"], ["concept", *Pair._fields, "projection"], pairs)
    rows = [{**scores, **more} for scores, more in zip(with_q(linearity), added, strict=True)]
    write_table(step.outputs["linearity"], list(rows[0]), rows)
    write_table(step.outputs["projections"], ["concept", "kind", "projection"], projections)
    write_table(step.outputs["coverage"], ["concept", "outcome", "n_candidates", "n_meanings"], coverage)
    write_table(
        step.outputs["meanings"], ["concept", "meaning", "source_word", "target_word", "outcome"], fates
    )
