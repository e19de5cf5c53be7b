"""How well the forecast and its baselines predict a monitor's results in the languages that have labels."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from isogloss.analyses.monitors.draws import cells, with_intervals
from isogloss.analyses.monitors.names import (
    AS_IN_TRAINING,
    LEAST_TO_RANK,
    OTHER_LANGUAGES,
    PARALLEL_TEXT,
    RIVALS,
)
from isogloss.geometry.arrays import Floats
from isogloss.geometry.monitoring import weighted_mean
from isogloss.geometry.resampling import correlation
from isogloss.storage.tables import Row

COLUMNS = (
    *("monitor", "predictor", "n_languages", "rank_r", "low", "high"),
    *with_intervals("mean_error", "error_saved", "language_error", "auc_error"),
)
_LEAST_FOR_A_LINE = 4  # languages


class Foretold(NamedTuple):
    """One language's results. Each array is (labels, 2), and holds balanced accuracy and AUC, or NaN."""

    measured: Floats
    forecast: Floats | None
    in_training: Floats
    rivals: Mapping[str, float]


def _rank_correlation(predictor: Floats, outcome: Floats) -> Row:
    """Return Spearman's r, with the interval of Bonett and Wright (2000)."""
    if len(outcome) < LEAST_TO_RANK or (r := correlation(rankdata(predictor), rankdata(outcome))) is None:
        return {}
    # A perfect ranking would have an interval of no width, so use that of the next best ranking.
    centre = np.arctanh(np.clip(r, -(best := 1 - 12 / (len(outcome) ** 3 - len(outcome))), best))
    reach = 1.96 * np.sqrt((1 + r**2 / 2) / (len(outcome) - 3))
    return {"rank_r": r, "low": min(np.tanh(centre - reach), r), "high": max(np.tanh(centre + reach), r)}


def _from_the_others(predictor: Floats, measured: Floats) -> Floats:
    """Predict each language from a line through the others' results.

    A constant predictor gives their mean.
    """
    found = np.full_like(measured, np.nan)
    for language, *cell in np.ndindex(measured.shape):
        outcome = measured[(slice(None), *cell)]
        others = ~np.isnan(outcome) & (np.arange(len(outcome)) != language)
        if others.any():
            x, y = predictor[others], outcome[others]
            slope = ((x - x.mean()) * y).mean() / x.var() if np.ptp(x) else 0
            found[(language, *cell)] = y.mean() + slope * (predictor[language] - x.mean())
    return found.clip(0, 1)


def _errors(forecast: Floats, measured: Floats, in_training: Floats, weights: Floats) -> Row:
    """Return a forecast's errors, from (languages, labels, 2) arrays. `weights` resample the languages."""
    if np.isnan(gaps := forecast - measured).all(axis=1).any():
        return {}
    errors, baseline = (np.nanmean(np.abs(each), axis=1) for each in (gaps, in_training - measured))
    by_language = {
        "mean_error": errors[:, 0],
        "error_saved": (baseline - errors)[:, 0],
        "language_error": np.abs(np.nanmean(gaps, axis=1))[:, 0],
        "auc_error": errors[:, 1],
    }
    if len(errors) < 3:  # too few to resample
        return {name: values.mean() for name, values in by_language.items()}
    return cells({name: weighted_mean(values, weights) for name, values in by_language.items()})


def predictor_rows(languages: Mapping[str, Foretold], weights: Mapping[str, Floats]) -> Iterator[Row]:
    """Yield a row for each predictor, compared on the languages that have a forecast, if any do.

    The baselines in `RIVALS` do not predict rates directly, so each is regressed on the other languages'
    results.
    """
    compared = {code: each for code, each in languages.items() if each.forecast is not None} or languages
    for predictor in (PARALLEL_TEXT, *RIVALS, AS_IN_TRAINING, OTHER_LANGUAGES):
        own = {
            code: each
            for code, each in compared.items()
            if (
                predictor in each.rivals
                if predictor in RIVALS
                else predictor != PARALLEL_TEXT or each.forecast is not None
            )
        }
        row: Row = {"predictor": predictor, "n_languages": len(own)}
        if not own:
            yield row
            continue
        measured, in_training = (
            np.array([getattr(e, name) for e in own.values()]) for name in ("measured", "in_training")
        )
        values = np.array([each.rivals.get(predictor, 0) for each in own.values()])
        if predictor == PARALLEL_TEXT:
            forecast = np.array([each.forecast for each in own.values()])
            values = np.nanmean(forecast + 0 * measured, axis=1)[:, 1]
        elif predictor == AS_IN_TRAINING:
            forecast = in_training
        else:
            # A language that takes fewer tokens should do better.
            values = -np.log(values) if predictor == "token_cost" else values
            has_enough = len(own) >= _LEAST_FOR_A_LINE
            forecast = _from_the_others(values, measured) if has_enough else np.full_like(measured, np.nan)
        drawn = np.array([weights[code] for code in own]).T
        yield {
            **row,
            **_rank_correlation(values, np.nanmean(measured, axis=1)[:, 1]),
            **_errors(forecast, measured, in_training, drawn),
        }
