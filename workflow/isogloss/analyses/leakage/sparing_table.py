"""Compares the corrected steering vector with the paper's and with two baselines, on held-out words."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from isogloss.analyses.leakage.roles import PUSHES
from isogloss.analyses.leakage.trial import LEAST_WORDS, Trial, vocabulary_products
from isogloss.analyses.own_tokens import read_own_rows, read_own_tokens
from isogloss.concepts import ends
from isogloss.data.crossfit import training_tokens
from isogloss.data.pairs import read_pairs
from isogloss.geometry.arrays import Floats, Ints, cosine
from isogloss.geometry.leakage import sparing_direction
from isogloss.step import Step
from isogloss.storage.arrays import read_arrays
from isogloss.storage.tables import write_table

_COLUMNS = (
    *("concept", "source", "target", "alpha", "push", "n_bystanders", "cosine", "target_change"),
    *("top_bystander", "top_bystander_change", "mean_bystander_change", "bystander_share", "source_change"),
    *("target_shift", "source_shift", "top_shift_bystander", "top_bystander_shift"),
)


class _TriedPush(NamedTuple):
    concept: str
    source: str
    target: str
    alpha: float
    directions: Floats  # (4, rank), in the order of PUSHES
    words: dict[str, Ints]  # the held-out tokens of each language that has enough


def _directions(
    paper: Floats, means: dict[str, Floats], source: str, target: str, aside: list[str]
) -> Floats | None:
    spared, source_only = (
        sparing_direction(paper, np.stack([means[code] for code in (source, *others)]))
        for others in (aside, [])
    )
    apart = means[target] - means[source]
    if spared is None or source_only is None or paper @ apart <= 0:
        return None
    # Any weaker vector leaks less, so the third is the paper's vector, scaled to separate the two training
    # means as much as the corrected one does.
    return np.stack([paper, spared, (spared @ apart) / (paper @ apart) * paper, source_only])


def _ways(step: Step) -> Iterator[_TriedPush]:
    tokens = read_own_tokens(step)
    training = {code: [each for each in own if not each.held_out] for code, own in tokens.items()}
    means = {
        code: read_own_rows(step, code, own).whitened.mean(axis=0) for code, own in training.items() if own
    }
    for concept, path in step.each("normalisers").items():
        if not (sweep := read_arrays(path)) or not (alpha := sweep["alphas"].max()):
            continue
        seen = set(training_tokens(read_pairs(step.inputs[f"pairs/{concept}"])))
        unseen = {
            code: [t.token for t in tokens[code] if t.held_out and t.token not in seen] for code in means
        }
        words = {code: np.array(ids) for code, ids in unseen.items() if len(ids) >= LEAST_WORDS}
        aside = [code for code in words if code not in ends(concept)]
        for sign in (1, -1):
            source, target = ends(concept)[::sign]
            if not (aside and target in words and source in means):
                continue
            if (
                directions := _directions(sign * sweep["direction"], means, source, target, aside)
            ) is not None:
                yield _TriedPush(concept, source, target, alpha, directions, words)


def _rows(way: _TriedPush, trial: Trial, products: Floats, normalisers: Floats) -> Iterator[Any]:
    codes, sets = list(way.words), way.words.values()
    growth = trial.growth(products, sets) - normalisers  # (languages, vectors, contexts)
    gained = (trial.masses(sets)[:, None] * np.expm1(growth)).mean(axis=2).clip(min=0)
    moved, shifts, gains = (
        dict(zip(codes, each, strict=True))
        for each in (growth.mean(axis=2), trial.shifts(products, sets), gained)
    )
    aside = [code for code in codes if code not in (way.source, way.target)]
    top = max(aside, key=lambda code: moved[code][0])
    for place, push in enumerate(PUSHES):
        # Chosen again for each vector, or regression to the mean would favour all but the paper's.
        highest = aside[int(np.argmax([shifts[code][place] for code in aside]))]
        leaked = sum(gains[code][place] for code in aside)
        total, has_source = leaked + gains[way.target][place], way.source in moved
        values = (
            *(*way[:4], push, len(aside), cosine(way.directions[0], way.directions[place])),
            *(moved[way.target][place], top, moved[top][place]),
            *(np.mean([moved[code][place] for code in aside]), leaked / total if total else None),
            *(moved[way.source][place] if has_source else None, shifts[way.target][place]),
            *(shifts[way.source][place] if has_source else None, highest, shifts[highest][place]),
        )
        yield dict(zip(_COLUMNS, values, strict=True))


def run(step: Step) -> None:
    ways = list(_ways(step))
    rows: list[Any] = []
    if ways:
        products = vocabulary_products(step, np.concatenate([way.alpha * way.directions for way in ways]))
        products = products.reshape(len(ways), len(PUSHES), -1)
        for code in sorted({way.source for way in ways}):
            trial, places = Trial(step, code), [place for place, way in enumerate(ways) if way.source == code]
            normalisers = np.split(trial.normalisers(np.concatenate(products[places])), len(places))
            for place, own in zip(places, normalisers, strict=True):
                rows += _rows(ways[place], trial, products[place], own)
    write_table(
        step.outputs["sparing"], _COLUMNS, sorted(rows, key=lambda row: (row["concept"], row["source"]))
    )
