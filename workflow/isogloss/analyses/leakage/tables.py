"""Measures how far each push moves every language's held-out words, beside what the geometry predicts."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from isogloss.analyses.leakage.trial import LEAST_WORDS
from isogloss.analyses.own_tokens import read_own_rows, read_own_tokens
from isogloss.concepts import ends, is_contrast
from isogloss.data.crossfit import training_tokens
from isogloss.data.pairs import read_pairs
from isogloss.geometry.arrays import Floats
from isogloss.geometry.head import Head
from isogloss.geometry.leakage import log_mass_change
from isogloss.geometry.resampling import correlation
from isogloss.step import Step
from isogloss.storage.arrays import read_arrays
from isogloss.storage.states import States
from isogloss.storage.tables import write_table
from isogloss.storage.token_rows import TokenRows

_PUSH = ("concept", "source", "target", "alpha")
_COLUMNS = (*_PUSH, "language", "role", "n_words", "log_mass_change", "predicted")
_FIT_COLUMNS = (*_PUSH, "n_languages", "r", "r_bystanders", "offset", "mean_error")


@dataclass(frozen=True)
class _Words:
    """A language's held-out words, and their base logits in the contexts that are pushed."""

    rows: TokenRows
    logits: Floats


def _held_out_rows(step: Step) -> dict[str, TokenRows]:
    return {
        code: read_own_rows(step, code, (each for each in tokens if each.held_out))
        for code, tokens in read_own_tokens(step).items()
    }


def _push_rows(
    step: Step, concept: str, language: str, sweep: dict[str, Floats], head: Head, words: dict[str, _Words]
) -> Iterator[dict[str, Any]]:
    sign = -1 if is_contrast(concept) and language == ends(concept)[1] else 1
    source, target = ends(concept)[::sign]
    alphas, direction = sweep["alphas"], sign * sweep["direction"]
    seen = list(training_tokens(read_pairs(step.inputs[f"pairs/{concept}"])))
    for code, each in words.items():
        unseen = ~np.isin(each.rows.ids, seen)
        if unseen.sum() < LEAST_WORDS:
            continue
        along = head.scale * (each.rows.whitened @ direction)[unseen]
        slope = along + head.scale * each.rows.centre @ direction
        changes = log_mass_change(each.logits[:, unseen], slope, alphas, head.cap, sweep[f"from/{language}"])
        role = {source: "source", target: "target"}.get(code, "bystander")
        for alpha, change in zip(alphas, changes, strict=True):
            values = (
                concept,
                source,
                target,
                alpha,
                code,
                role,
                unseen.sum(),
                change if alpha else 0.0,
                alpha * along.mean(),
            )
            yield dict(zip(_COLUMNS, values, strict=True))


def _fit(push: tuple[Any, ...], rows: list[dict[str, Any]]) -> dict[str, Any]:
    measured, predicted = (np.array([row[name] for row in rows]) for name in ("log_mass_change", "predicted"))
    aside = np.array([row["role"] == "bystander" for row in rows])
    # The prediction leaves out a shift that every language shares.
    errors = measured - predicted
    fits = correlation(measured, predicted), correlation(measured[aside], predicted[aside])
    values = *push, len(rows), *fits, errors.mean(), np.abs(errors - errors.mean()).mean()
    return dict(zip(_FIT_COLUMNS, values, strict=True))


def _push_of(row: dict[str, Any]) -> tuple[Any, ...]:
    return tuple(row[name] for name in _PUSH)


def run(step: Step) -> None:
    held_out = _held_out_rows(step)
    sweeps = {concept: read_arrays(path) for concept, path in step.each("normalisers").items()}
    rows: list[dict[str, Any]] = []
    for language, path in step.each("states").items():
        if pushes := {concept: sweep for concept, sweep in sweeps.items() if f"from/{language}" in sweep}:
            states = States.read(path)
            steered = states.last[: next(iter(pushes.values()))[f"from/{language}"].shape[1]]
            words = {
                code: _Words(each, states.head.uncapped_logits(steered, each.raw, each.ids))
                for code, each in held_out.items()
            }
            for concept, sweep in pushes.items():
                rows += _push_rows(step, concept, language, sweep, states.head, words)
    rows.sort(key=_push_of)
    write_table(step.outputs["leakage"], _COLUMNS, rows)
    fits = (_fit(push, list(group)) for push, group in groupby(rows, _push_of))
    write_table(step.outputs["leakage_fit"], _FIT_COLUMNS, fits)
