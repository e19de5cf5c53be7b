"""Measures each language's drift from the first step of a series, and finds steps that are identical."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from isogloss.analyses.series import statuses
from isogloss.analyses.series.scores import BLOCK, Scores
from isogloss.concepts import OK
from isogloss.data.counts import count_table
from isogloss.geometry.arrays import Ints
from isogloss.geometry.drift import drift
from isogloss.geometry.resampling import LEVEL
from isogloss.geometry.weighting import leaning
from isogloss.step import Step
from isogloss.storage.tables import write_table

_COLUMNS = (
    "series",
    "step",
    "language",
    "drift",
    "control",
    "mean_change",
    "n_tokens",
    "p",
    "moved",
    "since",
    "status",
)
_STEP_COLUMNS = ("series", "step", "model", "same_weights_as", "same_unembedding_as")
ByLanguage = Mapping[str, Mapping[int, Scores]]  # and then by step, in order


def _own_tokens(firsts: Mapping[str, Scores]) -> dict[str, Ints]:
    """Return the held-out tokens that are far more frequent in each language than in any of the others."""
    counts = [dict(zip(each.counted.tolist(), each.counts.tolist(), strict=True)) for each in firsts.values()]
    # `leaning` needs a runner-up, even if there is only one language.
    ids, table = count_table([*counts, {}, {}])
    return {code: ids[leans] for code, leans in zip(firsts, leaning(table), strict=False)}


def _compare(first: Scores, later: Scores, own: Ints, min_tokens: int) -> dict[str, Any]:
    if not np.array_equal(first.tokens_hash, later.tokens_hash):
        return {"status": statuses.OTHER_TOKENS}
    is_own, is_control = np.isin(first.ids, own), ~np.isin(first.ids, first.counted)
    found = drift(first.scores, later.scores, is_own, is_control, first.ids // BLOCK)
    if found is None or found.n_tokens < min_tokens:
        return {"status": statuses.TOO_FEW, "n_tokens": found.n_tokens if found else 0}
    is_same = np.array_equal(first.rows_hash, later.rows_hash)
    return vars(found) | {
        "status": statuses.FIRST if later is first else statuses.SAME_UNEMBEDDING if is_same else OK,
        "p": math.erfc(found.z / math.sqrt(2)) / 2 if found.drift >= statuses.LEAST_DRIFT else None,
    }


def drift_rows(scores: ByLanguage, steps: list[int], min_tokens: int) -> list[dict[str, Any]]:
    """Return one series' rows. A language is compared with the earliest step at which it was measured."""
    starts = {code: min(own) for code, own in scores.items() if own}
    own = _own_tokens({code: scores[code][start] for code, start in starts.items()})
    rows: list[dict[str, Any]] = [
        dict.fromkeys(_COLUMNS)
        | {"step": step, "language": code, "status": statuses.DELETED}
        | (
            {"since": starts[code]} | _compare(at[starts[code]], at[step], own[code], min_tokens)
            if step in at
            else {}
        )
        for step in steps
        for code, at in scores.items()
    ]
    # No language should be wrongly reported as moved, so correct over all of a series' tests (Bonferroni).
    tests = sum(row["p"] is not None for row in rows)
    for row in (row for row in rows if row["status"] == OK):
        is_sure = row["p"] is not None and row["p"] * tests < LEVEL
        row["moved"] = int(is_sure and row["drift"] >= statuses.LEAST_RATIO * row["control"])
    return rows


def _repeats(marks: Mapping[int, object]) -> dict[int, int]:
    """Map each step whose hash repeats an earlier step's to the earliest step with that hash."""
    earliest = {mark: step for step, mark in reversed(list(marks.items()))}
    return {step: earliest[mark] for step, mark in marks.items() if earliest[mark] != step}


def _step_rows(step: Step, models: Mapping[int, str], scores: ByLanguage) -> Iterator[dict[str, Any]]:
    paths = step.each("weights")
    weights = _repeats(
        {number: paths[model].read_text() for number, model in models.items() if model in paths}
    )
    rows = [_repeats({n: each.rows_hash.tobytes() for n, each in own.items()}) for own in scores.values()]
    for number, model in models.items():
        yield {
            "step": number,
            "model": model,
            "same_weights_as": weights.get(number),
            "same_unembedding_as": min((each[number] for each in rows if number in each), default=None),
        }


def run(step: Step) -> None:
    languages, paths = step.settings["languages"], step.each("scores")
    codes = sorted(languages, key=lambda code: (languages[code]["family"], code))
    drifts, steps = [], []
    for name, listed in step.settings["steps"].items():
        models = dict(listed)
        scores = {
            code: {
                n: Scores.read(path) for n, model in models.items() if (path := paths.get(f"{model}/{code}"))
            }
            for code in codes
        }
        drifts += [
            row | {"series": name} for row in drift_rows(scores, list(models), step.settings["min_tokens"])
        ]
        steps += [row | {"series": name} for row in _step_rows(step, models, scores)]
    write_table(step.outputs["drift"], _COLUMNS, drifts)
    write_table(step.outputs["series_steps"], _STEP_COLUMNS, steps)
    described = ({"language": code, **languages[code]} for code in codes)
    write_table(step.outputs["series_languages"], ["language", "name", "family"], described)
