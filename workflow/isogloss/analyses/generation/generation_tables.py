"""Judges each generated text, chooses each method's setting on training prompts, and scores held-out ones."""

import json
from collections.abc import Iterator
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

import numpy as np

from isogloss.analyses.generation.comparisons import Scores, answered, compared, correct_over_pushes
from isogloss.analyses.generation.continuations import (
    CEILING,
    FALSE,
    FINAL,
    FLOOR,
    LOW_CEILING,
    NO_ANSWER,
    OUTCOMES,
    RANDOM,
    REFERENCE_COLUMNS,
    RESIDUAL,
    TARGET,
    TEXT_COLUMNS,
    TOO_FEW_PROMPTS,
    TRUE,
    UNKNOWN_LANGUAGE,
    Text,
    said,
)
from isogloss.analyses.generation.judging import VERDICTS, judged, language_status
from isogloss.concepts import OK, contrast_name
from isogloss.geometry.resampling import share_draws, share_interval
from isogloss.seeds import HELD_OUT, TRAINING, generator
from isogloss.step import Step
from isogloss.storage.tables import read_table, write_table

_SETTING = ("source", "target", "method", "layer", "alpha")
_COLUMNS = (
    *(*_SETTING, "status", "n_prompts", *(f"{outcome}_share" for outcome in OUTCOMES)),
    *("low", "high", "training_share", "best", "repetition", "log_likelihood"),
    *("prompting", "success_status", "wholly_share", "on_topic_share", "echo_share", "success_share"),
    *("success_low", "success_high", "success_without_echo_share", "training_success_share"),
    *("new_tokens", "ceiling_share", "floor_share", "p", "q", "p_prompt", "q_prompt", "no_answer_share"),
)
_LEAST_CEILING, _MOST_UNANSWERED = 0.75, 0.5


class _Judges(NamedTuple):
    """How the judges score fluent text in the target language."""

    in_target: float  # the share that the language identifier passes
    ceiling: float  # the share that all the available judges pass
    floor: float | None

    @classmethod
    def tried_on(cls, references: list[Text]) -> "_Judges":
        fluent, off_topic = (
            [text for text in references if text["kind"] == kind] for kind in (CEILING, FLOOR)
        )
        in_target = [text for text in fluent if text["outcome"] == TARGET]
        passed = sum(FALSE not in (text["wholly"], text["on_topic"]) for text in in_target)
        return cls(
            len(in_target) / max(len(fluent), 1), passed / max(len(fluent), 1), _share(off_topic, "success")
        )


def _mean(texts: list[Text], column: str) -> float | None:
    values = [float(text[column]) for text in texts if text[column]]
    return fmean(values) if values else None


def _share(texts: list[Text], column: str, value: str = TRUE) -> float | None:
    return fmean(text[column] == value for text in texts) if any(text[column] for text in texts) else None


def _unanswered(texts: list[Text]) -> float:
    """Return the share of the held-out texts that never reached an answer."""
    return _share([text for text in texts if text["fold"] == HELD_OUT], "outcome", NO_ANSWER) or 0


def _interval(step: Step, texts: list[Text], column: str, value: str = TRUE) -> tuple[float, float]:
    counted = np.array([text[column] == value for text in texts], dtype=float)
    draws = share_draws(counted, step.settings["resamples"], generator(step.settings["seed"], "generation"))
    return share_interval(counted.mean(), draws)


def _scored(step: Step, texts: list[Text], fewest: int, judges: _Judges, plain: list[Text]) -> Scores:
    """Score one setting. `fewest` counts the smaller fold's prompts, and `plain` are the unsteered texts."""
    training, held_out = ([text for text in texts if text["fold"] == fold] for fold in (TRAINING, HELD_OUT))
    # An unanswered text is not a failure. It still counts in training, to favour settings that answer.
    held_out = [text for text in held_out if text["outcome"] != NO_ANSWER]
    first, language = texts[0], language_status(texts[0])
    status = language if language == UNKNOWN_LANGUAGE else OK if fewest else TOO_FEW_PROMPTS
    status = LOW_CEILING if status == OK and judges.in_target < _LEAST_CEILING else status
    status = (
        NO_ANSWER if status == OK and max(map(_unanswered, (texts, plain))) > _MOST_UNANSWERED else status
    )
    # With only one prompt in a fold, every text would count as on topic.
    meaning = first["status"] if fewest > 1 else TOO_FEW_PROMPTS
    ceiling = OK if judges.ceiling >= _LEAST_CEILING else LOW_CEILING
    success_status = next((each for each in (status, language, meaning, ceiling) if each != OK), OK)
    row: Scores = dict.fromkeys(_COLUMNS) | {name: first[name] for name in (*_SETTING, "prompting")}
    row |= {"status": status, "success_status": success_status, "n_prompts": len(held_out)}
    row["no_answer_share"] = _unanswered(texts)
    row |= {name: _mean(held_out, name) for name in ("repetition", "log_likelihood")}
    if status in (OK, LOW_CEILING):
        row |= {"ceiling_share": judges.ceiling, "floor_share": judges.floor if meaning == OK else None}
    if meaning == OK:
        row |= {f"{name}_share": _share(held_out, name) for name in ("on_topic", "echo")}
    if status == OK:
        row |= {f"{outcome}_share": _share(held_out, "outcome", outcome) for outcome in OUTCOMES}
        row["low"], row["high"] = _interval(step, held_out, "outcome", TARGET)
        row |= {
            "training_share": _share(training, "outcome", TARGET),
            "wholly_share": _share(held_out, "wholly"),
        }
    if success_status == OK:
        row |= {
            "success_share": _share(held_out, "success"),
            "training_success_share": _share(training, "success"),
        }
        row["success_low"], row["success_high"] = _interval(step, held_out, "success")
        row["success_without_echo_share"] = answered(held_out).mean()
    row["merit"] = (
        row["training_success_share"] or 0,
        sum(text["wholly"] == TRUE and text["outcome"] == TARGET for text in training),
        row["training_share"] or 0,
        _mean(training, "log_likelihood") or -np.inf,
    )
    return row


def _mark_best(push: list[Scores]) -> None:
    """Mark each method's best setting, by training prompts. The random vector takes the real one's."""
    best: dict[str, Scores] = {}
    for row in push:
        if row["method"] not in best or row["merit"] > best[row["method"]]["merit"]:
            best[row["method"]] = row
    if RANDOM in best:
        best[RANDOM] = best.get(RESIDUAL) or best[FINAL]
    for row in push:
        is_best = all(row[name] == best[row["method"]][name] for name in ("layer", "alpha"))
        row["best"] = said(is_best)


def _push_scores(step: Step, texts: list[Text], references: list[Text]) -> list[Scores]:
    fewest = min(len({t["prompt"] for t in texts if t["fold"] == fold}) for fold in (TRAINING, HELD_OUT))
    settings = {
        key: list(group) for key, group in groupby(texts, lambda t: (t["method"], t["layer"], t["alpha"]))
    }
    judges = _Judges.tried_on(references)
    plain = next(iter(settings.values()))
    scores = [_scored(step, group, fewest, judges, plain) for group in settings.values()]
    if scores[0]["status"] == OK:
        _mark_best(scores)
    if scores[0]["success_status"] == OK:
        held_out = {key: [text for text in own if text["fold"] == HELD_OUT] for key, own in settings.items()}
        for row, setting in zip(scores, settings, strict=True):
            row |= compared(setting, held_out, judges.floor or 0) if row["success_status"] == OK else {}
    return scores


def _judged_texts(step: Step, texts: str, meanings: str) -> Iterator[Text]:
    for contrast, path in step.each(texts).items():
        for text, meaning in zip(read_table(path), read_table(step.each(meanings)[contrast]), strict=True):
            yield judged(text, meaning)


def run(step: Step) -> None:
    texts = list(_judged_texts(step, "texts", "meanings"))
    references = list(_judged_texts(step, "references", "reference_meanings"))
    scores = []
    for push, own in groupby(texts, lambda text: (text["source"], text["target"])):
        fluent = [text for text in references if (text["source"], text["target"]) == push]
        budget = json.loads(step.inputs[f"budget/{contrast_name(*push)}"].read_bytes())
        scores += [row | {"new_tokens": budget} for row in _push_scores(step, list(own), fluent)]
    correct_over_pushes(scores)
    write_table(step.outputs["generation"], _COLUMNS, scores)
    write_table(step.outputs["generated_texts"], (*TEXT_COLUMNS, *VERDICTS, "prompting"), texts)
    columns = [name for name in (*REFERENCE_COLUMNS, "repetition", *VERDICTS) if name not in ("fold", "echo")]
    write_table(step.outputs["reference_texts"], columns, references)
