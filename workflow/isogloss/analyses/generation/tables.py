"""Identifies the language of each generated text, and scores each setting on held-out prompts."""

from itertools import groupby
from statistics import fmean
from typing import Any

import numpy as np

from isogloss.analyses.generation.continuations import OTHER, OUTCOMES, SOURCE, TARGET, TEXT_COLUMNS, flaw
from isogloss.analyses.generation.identifier import identifiable_as, identify
from isogloss.concepts import OK
from isogloss.geometry.resampling import share_draws, share_interval
from isogloss.seeds import HELD_OUT, TRAINING, generator
from isogloss.step import Step
from isogloss.storage.tables import read_table, write_table

Text = dict[str, str]

_SETTING = ("source", "target", "method", "layer", "alpha")
_SCORES = (*(f"{outcome}_share" for outcome in OUTCOMES), "low", "high", "training_share", "best")
_COLUMNS = (*_SETTING, "status", "n_prompts", *_SCORES, "repetition", "log_likelihood")


def _can_tell(text: Text) -> bool:
    source, target = identifiable_as(text["source"]), identifiable_as(text["target"])
    return None not in (source, target) and source != target


def _judged(text: Text) -> Text:
    if problem := flaw(text["text"], float(text["repetition"])):
        return text | {"identified": "", "outcome": problem}
    if not _can_tell(text):
        return text | {"identified": "", "outcome": ""}
    found, known = identify(text["text"]), {identifiable_as(text[end]): end for end in (SOURCE, TARGET)}
    return text | {"identified": found, "outcome": known.get(found, OTHER)}


def _mean(texts: list[Text], column: str) -> float | None:
    values = [float(text[column]) for text in texts if text[column]]
    return fmean(values) if values else None


def _scored(step: Step, texts: list[Text]) -> dict[str, Any]:
    training, held_out = ([text for text in texts if text["fold"] == fold] for fold in (TRAINING, HELD_OUT))
    status = (
        "unknown_language" if not _can_tell(texts[0]) else OK if training and held_out else "too_few_prompts"
    )
    row: dict[str, Any] = dict.fromkeys(_COLUMNS) | {name: texts[0][name] for name in _SETTING}
    row |= {
        "status": status,
        "n_prompts": len(held_out),
        "training_likelihood": _mean(training, "log_likelihood"),
    }
    row |= {name: _mean(held_out, name) for name in ("repetition", "log_likelihood")}
    if status == OK:
        outcomes = np.array([text["outcome"] for text in held_out])
        row |= {f"{outcome}_share": (outcomes == outcome).mean() for outcome in OUTCOMES}
        rng = generator(step.settings["seed"], "generation")
        draws = share_draws((outcomes == TARGET).astype(float), step.settings["resamples"], rng)
        row["low"], row["high"] = share_interval(row["target_share"], draws)
        row["training_share"] = fmean(text["outcome"] == TARGET for text in training)
    return row


def _mark_best(settings: list[dict[str, Any]]) -> None:
    """Of one method, by training prompts alone: the most successes, and then the likeliest text."""
    if settings[0]["status"] == OK:
        best = max(settings, key=lambda row: (row["training_share"], row["training_likelihood"] or -np.inf))
        for row in settings:
            row["best"] = "true" if row is best else "false"


def run(step: Step) -> None:
    texts = [_judged(text) for path in step.each("texts").values() for text in read_table(path)]
    scores = [
        _scored(step, list(group))
        for _, group in groupby(texts, lambda text: [text[name] for name in _SETTING])
    ]
    for _, settings in groupby(scores, lambda row: (row["source"], row["target"], row["method"])):
        _mark_best(list(settings))
    write_table(step.outputs["generation"], _COLUMNS, scores)
    write_table(step.outputs["generated_texts"], (*TEXT_COLUMNS, "identified", "outcome"), texts)
