"""Measures how far each steering vector moves every language's held-out words, and placebo tokens."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from isogloss.analyses.leakage.per_push import FIT_COLUMNS, LEAK_COLUMNS, PUSH, fit, leaks
from isogloss.analyses.leakage.placebo_tokens import placebo_tokens
from isogloss.analyses.leakage.roles import BYSTANDER, PLACEBO, SOURCE, TARGET
from isogloss.analyses.leakage.trial import LEAST_WORDS, Trial, vocabulary_products
from isogloss.analyses.own_tokens import read_own_rows, read_own_tokens
from isogloss.concepts import ends, is_contrast
from isogloss.data.crossfit import training_tokens
from isogloss.data.pairs import read_pairs
from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.leakage import log_mass_change
from isogloss.model.token_rows import TokenRows
from isogloss.model.vocabulary import Vocabulary
from isogloss.step import Step
from isogloss.storage.arrays import read_arrays
from isogloss.storage.tables import read_table, write_table

_COLUMNS = (*PUSH, "language", "role", "n_words", "log_mass_change", "predicted", "shift", "forecast")


@dataclass(frozen=True)
class _Words:
    """A language's tokens, or a placebo's."""

    held_out: TokenRows
    training: Ints  # a placebo has none
    role: str  # unless it is the source or the target


@dataclass(frozen=True)
class _Sweep:
    concept: str
    arrays: dict[str, Floats]  # of its `normalisers.safetensors`
    products: Floats  # (vocabulary,)
    seen: list[int]  # the tokens that its direction was estimated from


def _word_sets(step: Step) -> dict[str, _Words]:
    own = read_own_tokens(step)
    sets = {
        code: _Words(
            read_own_rows(step, code, (each for each in tokens if each.held_out)),
            np.array([each.token for each in tokens if not each.held_out], dtype=np.int64),
            BYSTANDER,
        )
        for code, tokens in own.items()
    }
    vocabulary = Vocabulary.read(step.inputs["tokenizer"], step.inputs["vocabulary"])
    used = (each.token for tokens in own.values() for each in tokens)
    for name, ids in placebo_tokens(
        vocabulary, step.settings["scripts"], used, step.settings["seed"]
    ).items():
        rows = TokenRows.gather(ids, step.inputs["unembedding"], step.inputs["whitening"]).of(ids.tolist())
        sets[name] = _Words(rows, ids[:0], PLACEBO)
    return sets


def _sweeps(step: Step) -> list[_Sweep]:
    swept = {name: arrays for name, path in step.each("normalisers").items() if (arrays := read_arrays(path))}
    if not swept:
        return []
    products = vocabulary_products(step, np.stack([arrays["direction"] for arrays in swept.values()]))
    return [
        _Sweep(name, arrays, own, list(training_tokens(read_pairs(step.inputs[f"pairs/{name}"]))))
        for (name, arrays), own in zip(swept.items(), products, strict=True)
    ]


def _push_rows(
    sweep: _Sweep, language: str, trial: Trial, sets: dict[str, _Words], logits: dict[str, Floats]
) -> Iterator[dict[str, Any]]:
    """Yield the rows of one steering vector. `logits` has each set's unsteered held-out logits."""
    sign = -1 if is_contrast(sweep.concept) and language == ends(sweep.concept)[1] else 1
    (source, target), head, alphas = ends(sweep.concept)[::sign], trial.head, sweep.arrays["alphas"]
    direction, products = sign * sweep.arrays["direction"], sign * alphas[:, None] * sweep.products
    unseen = {code: ~np.isin(words.held_out.ids, sweep.seen) for code, words in sets.items()}
    measured = {
        code: sets[code].held_out.ids[own] for code, own in unseen.items() if own.sum() >= LEAST_WORDS
    }
    known = {code: sets[code].training for code in measured if len(sets[code].training)}
    forecasts = dict(zip(known, trial.shifts(products, known.values()), strict=True))
    for code, shift in zip(measured, trial.shifts(products, measured.values()), strict=True):
        rows, own = sets[code].held_out, unseen[code]
        along = head.scale * (rows.whitened @ direction)[own]
        slope = along + head.scale * rows.centre @ direction
        normalisers = sweep.arrays[f"from/{language}"]
        changes = log_mass_change(logits[code][:, own], slope, alphas, head.cap, normalisers)
        role = {source: SOURCE, target: TARGET}.get(code, sets[code].role)
        for place, alpha in enumerate(alphas):
            values = (
                *(sweep.concept, source, target, alpha, code, role, own.sum()),
                *(changes[place] if alpha else 0.0, alpha * along.mean(), shift[place]),
                forecasts[code][place] if code in forecasts else None,
            )
            yield dict(zip(_COLUMNS, values, strict=True))


def run(step: Step) -> None:
    sets, sweeps = _word_sets(step), _sweeps(step)
    rows: list[dict[str, Any]] = []
    for language in step.each("states"):
        if pushed := [sweep for sweep in sweeps if f"from/{language}" in sweep.arrays]:
            trial = Trial(step, language)
            logits = {
                code: trial.head.uncapped_logits(trial.steered, words.held_out.raw, words.held_out.ids)
                for code, words in sets.items()
            }
            rows += [row for sweep in pushed for row in _push_rows(sweep, language, trial, sets, logits)]
    rows.sort(key=itemgetter(*PUSH))
    write_table(step.outputs["leakage"], _COLUMNS, rows)
    pushes = [list(group) for _, group in groupby(rows, itemgetter(*PUSH))]
    write_table(step.outputs["leakage_fit"], FIT_COLUMNS, filter(None, map(fit, pushes)))
    write_table(step.outputs["leaks"], LEAK_COLUMNS, leaks(pushes, read_table(step.inputs["random"])))
