"""Measures the push that spares the bystanders beside the paper's, on held-out words."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from isogloss.analyses.leakage.trial import LEAST_WORDS, Trial, vocabulary_products
from isogloss.analyses.own_tokens import read_own_rows, read_own_tokens
from isogloss.concepts import ends
from isogloss.data.crossfit import training_tokens
from isogloss.data.pairs import read_pairs
from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.head import soft_cap
from isogloss.geometry.leakage import sparing_direction
from isogloss.step import Step
from isogloss.storage.arrays import read_arrays
from isogloss.storage.tables import write_table

PAPER, SPARED, WEAKENED = PUSHES = ("paper", "spared", "weakened")
_COLUMNS = (
    *("concept", "source", "target", "alpha", "push", "n_bystanders", "cosine", "target_change"),
    *("top_bystander", "top_bystander_change", "mean_bystander_change", "bystander_share"),
)


class _Way(NamedTuple):
    concept: str
    source: str
    target: str
    alpha: float
    directions: Floats  # (2, rank): the contrast's own and the spared one, whichever way it is pushed
    mixes: Floats  # (pushes, 2): how much of each is in each of PUSHES
    words: dict[str, Ints]  # the held-out tokens of the target and of each bystander


def _ways(step: Step) -> Iterator[_Way]:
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
        if (
            not aside
            or (spared := sparing_direction(sweep["direction"], np.stack([means[c] for c in aside]))) is None
        ):
            continue
        for sign in (1, -1):
            source, target = ends(concept)[::sign]
            paper = sign * sweep["direction"]
            if target in words and (gain := paper @ means[target]) > 0:
                # The control: any weaker push leaks less. This one raises the target's training mean as far.
                weakening = (sign * spared @ means[target]) / gain
                directions, mixes = (
                    np.stack([sweep["direction"], spared]),
                    sign * np.array([[1, 0], [0, 1], [weakening, 0]]),
                )
                yield _Way(
                    concept, source, target, alpha, directions, mixes, {c: words[c] for c in (target, *aside)}
                )


def _rows(way: _Way, growth: Floats, masses: Floats) -> Iterator[Any]:
    """`growth` is (languages, pushes, contexts) and `masses` (languages, contexts)."""
    moved = growth.mean(axis=2)  # (languages, pushes), the target first
    gained = (masses[:, None] * np.expm1(growth)).mean(axis=2).clip(min=0)
    top = 1 + int(moved[1:, 0].argmax())
    for place, push in enumerate(PUSHES):
        total = gained[:, place].sum()
        values = (
            *(
                *way[:4],
                push,
                len(way.words) - 1,
                way.directions[0] @ way.directions[1] if push == SPARED else 1.0,
            ),
            *(moved[0, place], list(way.words)[top], moved[top, place], moved[1:, place].mean()),
            gained[1:, place].sum() / total if total else None,
        )
        yield dict(zip(_COLUMNS, values, strict=True))


def _from_language(trial: Trial, ways: list[_Way], products: dict[str, Floats]) -> Iterator[Any]:
    chances = softmax(soft_cap(trial.base, trial.head.cap), axis=1)
    pushes = np.concatenate([way.alpha * way.mixes @ products[way.concept] for way in ways])
    parts = (np.split(each, len(ways)) for each in (pushes, trial.normalisers(pushes)))
    for way, own, normalisers in zip(ways, *parts, strict=True):
        growth = trial.growth(own, way.words.values()) - normalisers
        yield from _rows(way, growth, np.stack([chances[:, ids].sum(axis=1) for ids in way.words.values()]))


def run(step: Step) -> None:
    ways = list(_ways(step))
    rows: list[Any] = []
    if directions := {way.concept: way.directions for way in ways}:
        found = vocabulary_products(step, np.concatenate(list(directions.values())))
        products = dict(zip(directions, np.split(found, len(directions)), strict=True))
        for code in sorted({way.source for way in ways}):
            rows += _from_language(
                Trial.read(step, code), [way for way in ways if way.source == code], products
            )
    write_table(
        step.outputs["sparing"], _COLUMNS, sorted(rows, key=lambda row: (row["concept"], row["source"]))
    )
