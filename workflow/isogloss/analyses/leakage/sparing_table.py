"""Measures the push that spares the bystanders beside the paper's, on held-out words."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from isogloss.analyses.leakage.trial import LEAST_WORDS, Trial, vocabulary_products
from isogloss.analyses.own_tokens import read_own_rows, read_own_tokens
from isogloss.concepts import ends
from isogloss.data.crossfit import training_tokens
from isogloss.data.pairs import read_pairs
from isogloss.geometry.arrays import Floats, Ints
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
    directions: Floats  # (2, rank): the paper's and the spared one
    weakening: float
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
        for sign in (1, -1):
            source, target = ends(concept)[::sign]
            if not (aside and target in words and source in means):
                continue
            paper, apart = sign * sweep["direction"], means[target] - means[source]
            spared = sparing_direction(paper, np.stack([means[code] for code in (source, *aside)]))
            if spared is not None and paper @ apart > 0:
                # The control: any weaker push leaks less. This one parts the two training means as far.
                weakening = (spared @ apart) / (paper @ apart)
                own = {code: words[code] for code in (target, *aside)}
                yield _Way(concept, source, target, alpha, np.stack([paper, spared]), weakening, own)


def _rows(way: _Way, growth: Floats, masses: Floats) -> Iterator[Any]:
    """`growth` is (languages, pushes, contexts) and `masses` (languages, contexts)."""
    moved = growth.mean(axis=2)  # (languages, pushes), the target first
    gained = (masses[:, None] * np.expm1(growth)).mean(axis=2).clip(min=0)
    top = 1 + int(moved[1:, 0].argmax())
    for place, push in enumerate(PUSHES):
        total = gained[:, place].sum()
        cosine = way.directions[0] @ way.directions[1] if push == SPARED else 1.0
        values = (
            *(*way[:4], push, len(way.words) - 1, cosine, moved[0, place]),
            *(list(way.words)[top], moved[top, place], moved[1:, place].mean()),
            gained[1:, place].sum() / total if total else None,
        )
        yield dict(zip(_COLUMNS, values, strict=True))


def _from_language(trial: Trial, ways: list[_Way], products: Floats) -> Iterator[Any]:
    """`products` is (ways, 2, vocabulary)."""
    pushes = np.concatenate(
        [
            way.alpha * np.stack([paper, spared, way.weakening * paper])
            for way, (paper, spared) in zip(ways, products, strict=True)
        ]
    )
    parts = (np.split(each, len(ways)) for each in (pushes, trial.normalisers(pushes)))
    for way, own, normalisers in zip(ways, *parts, strict=True):
        growth = trial.growth(own, way.words.values()) - normalisers
        yield from _rows(way, growth, trial.masses(way.words.values()))


def run(step: Step) -> None:
    ways = list(_ways(step))
    rows: list[Any] = []
    if ways:
        products = vocabulary_products(step, np.concatenate([way.directions for way in ways]))
        products = products.reshape(len(ways), 2, -1)
        for code in sorted({way.source for way in ways}):
            places = [place for place, way in enumerate(ways) if way.source == code]
            rows += _from_language(
                Trial.read(step, code), [ways[place] for place in places], products[places]
            )
    write_table(
        step.outputs["sparing"], _COLUMNS, sorted(rows, key=lambda row: (row["concept"], row["source"]))
    )
