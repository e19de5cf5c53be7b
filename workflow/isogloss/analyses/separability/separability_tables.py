"""Computes the cosines between all concepts' directions: plain, cross-fitted and under the null models."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from isogloss.analyses.inference import with_q
from isogloss.concepts import kinship
from isogloss.data.counts import weigh_pairs
from isogloss.data.crossfit import index_pairs
from isogloss.data.pairs import read_pairs
from isogloss.geometry.arrays import Floats, Ints, Mask
from isogloss.geometry.directions import cosine_matrix
from isogloss.geometry.overlap import fold_sums, overlap_matrices, rotated_cosines, whitening_scales
from isogloss.geometry.resampling import bootstrap_weights, normal_interval, p_value
from isogloss.geometry.shuffled_folds import shuffled_fold_sums
from isogloss.geometry.significance import normal_p_value
from isogloss.geometry.weighted_folds import WeightedFolds
from isogloss.model.estimates import Estimate, read_estimates, read_weighting
from isogloss.model.token_ids import TokenIds
from isogloss.seeds import generator
from isogloss.step import Step
from isogloss.storage.arrays import read_array, read_rows
from isogloss.storage.shuffles import Shuffles
from isogloss.storage.tables import write_table

Draws = dict[str, Floats]  # by metric: (draws, concepts, concepts)

_DRAWS_AT_ONCE = 20
_ROTATIONS = 20
_GAIN = "causal_gain"
_COSINE_COLUMNS = ("concept_a", "concept_b", "metric", "cosine", "kinship", "p", "q")
_OVERLAP_COLUMNS = ("kinship", "metric", "n", "value", "low", "high", "shuffled", "p", "q")


def _stacked(draws: list[dict[str, Floats]]) -> Draws:
    return {metric: np.stack([draw[metric] for draw in draws]) for metric in draws[0]}


class _Folds(NamedTuple):
    tokens: Ints
    units: int  # how many things the bootstrap weights: meanings, or tokens
    sums: Callable[[Floats, Floats], Floats]  # as `fold_sums`, from the tokens' rows and (draws, units)
    shuffled: Callable[[Floats, Iterable[Ints]], Iterable[Floats]]  # as `shuffled_fold_sums`


def _folds(step: Step, concepts: Iterable[str]) -> _Folds:
    """Return the fold sums. If tokens are counted, relations use token folds too, so that none leaks."""
    pairs = {name: read_pairs(step.inputs[f"pairs/{name}"]) for name in concepts}
    if not step.settings["words"]:
        indexed, tokens, meanings = index_pairs(list(pairs.values()))
        return _Folds(
            tokens,
            meanings,
            lambda rows, weights: fold_sums(rows, indexed, weights),
            lambda rows, orders: shuffled_fold_sums(rows, indexed, orders),
        )
    seed = step.settings["seed"]
    folds = WeightedFolds(
        [
            read_weighting(step.inputs[f"direction/{name}"]) or weigh_pairs(own, seed)
            for name, own in pairs.items()
        ]
    )
    return _Folds(
        folds.tokens,
        len(folds.tokens),
        lambda rows, weights: np.stack([folds.directions(rows, each) for each in weights]),
        lambda rows, orders: (folds.directions(rows[order], np.ones(len(rows))) for order in orders),
    )


def _measure(step: Step, estimates: dict[str, Estimate]) -> tuple[Draws, Draws, Draws]:
    """Return the cosines as observed, under the bootstrap, and with the rows shuffled."""
    tokens, units, sums_of, shuffled_sums = _folds(step, estimates)
    transform, count = read_array(step.inputs["whitening"], "transform"), step.settings["shuffles"]
    rng, evenly = generator(step.settings["seed"], "overlap"), np.ones((1, units))
    rows = read_rows(step.inputs["unembedding"], tokens)
    observed = _stacked([overlap_matrices(sums_of(rows, evenly)[0], transform)])
    raw = np.stack([estimate.unembedding for estimate in estimates.values()])
    observed["causal"] = cosine_matrix(np.stack([estimate.whitened for estimate in estimates.values()]))[None]
    observed["euclidean"] = cosine_matrix(raw)[None]
    scales = whitening_scales(transform)
    dependent = bool(step.settings["words"])  # a→b and b→c may add up to a→c exactly
    observed["rotated"] = np.stack([rotated_cosines(raw, scales, rng, dependent) for _ in range(_ROTATIONS)])
    resampled = [
        overlap_matrices(sums, transform)
        for start in range(0, count, _DRAWS_AT_ONCE)
        for sums in sums_of(rows, bootstrap_weights(min(_DRAWS_AT_ONCE, count - start), units, rng))
    ]
    ordinary = TokenIds.read(step.inputs["vocabulary"]).ordinary()
    rows = read_rows(step.inputs["unembedding"], np.sort(rng.choice(ordinary, len(tokens), replace=False)))
    orders = (rng.permutation(len(rows)) for _ in range(count))
    shuffled = [overlap_matrices(sums, transform) for sums in shuffled_sums(rows, orders)]
    return observed, _stacked(resampled), _stacked(shuffled)


def _cosine_rows(concepts: list[str], observed: Draws, shuffled: Draws) -> Iterator[dict[str, Any]]:
    kinds = [[kinship(one, other) for other in concepts] for one in concepts]
    crossfit = observed["crossfit"][0]
    # Language pairs that share a language overlap by construction, so they are not tested.
    tests = with_q(
        {"at": (a, b), "p": normal_p_value(crossfit[a, b], shuffled["crossfit"][:, a, b])}
        for a, b in np.argwhere(np.triu(~np.isnan(crossfit))).tolist()
        if kinds[a][b] in ("disjoint", "relation")
    )
    tested = {at: test for test in tests for at in (test["at"], test["at"][::-1])}
    for metric, draws in (observed | {f"shuffled_{name}": each for name, each in shuffled.items()}).items():
        for (a, b), value in np.ndenumerate(draws[0]):
            if not np.isnan(value):
                test = tested.get((a, b), {}) if metric == "crossfit" else {}
                values = concepts[a], concepts[b], metric, value, kinds[a][b], test.get("p"), test.get("q")
                yield dict(zip(_COSINE_COLUMNS, values, strict=True))


def _mean_overlap(draws: Draws, metric: str, counted: Mask) -> Floats:
    if metric == _GAIN:
        return _mean_overlap(draws, "euclidean", counted) - _mean_overlap(draws, "causal", counted)
    means: Floats = np.abs(draws[metric][:, counted]).mean(axis=1)
    return means


def _overlap_rows(
    concepts: list[str], observed: Draws, resampled: Draws, shuffled: Draws
) -> Iterator[dict[str, Any]]:
    kinds = np.array([[kinship(one, other) for other in concepts] for one in concepts])
    for kind in ("disjoint", "shared_language"):
        for metric in ("causal", "euclidean", "rotated", _GAIN, "crossfit"):
            counted = np.triu(kinds == kind) & ~np.isnan(observed.get(metric, observed["causal"])[0])
            if not counted.any():
                continue
            value = float(_mean_overlap(observed, metric, counted).mean())
            row = dict.fromkeys(_OVERLAP_COLUMNS) | {
                "kinship": kind,
                "metric": metric,
                "n": counted.sum(),
                "value": value,
            }
            if metric != "rotated":
                low, high = normal_interval(value, _mean_overlap(resampled, metric, counted))
                null = _mean_overlap(shuffled, metric, counted)
                row |= {"low": low if metric == _GAIN else max(low, 0), "high": high, "shuffled": null.mean()}
                row["p"] = (
                    p_value(value, null) if kind == "disjoint" and metric in (_GAIN, "crossfit") else None
                )
            yield row


def run(step: Step) -> None:
    cosines: Any = []
    overlap, kept = [], Shuffles([], np.zeros((0, 0, 0)))
    if estimates := read_estimates(step.each("direction")):
        observed, resampled, shuffled = _measure(step, estimates)
        cosines = _cosine_rows(list(estimates), observed, shuffled)
        overlap = with_q(_overlap_rows(list(estimates), observed, resampled, shuffled))
        if step.settings["words"]:
            kept = Shuffles(list(estimates), shuffled["crossfit"])
    kept.write(step.outputs["shuffles"])
    write_table(step.outputs["inner_products"], _COSINE_COLUMNS, cosines)
    write_table(step.outputs["overlap"], _OVERLAP_COLUMNS, overlap)
