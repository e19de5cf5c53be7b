"""Exact tests of a method's successes against those of the baselines, on the same held-out prompts."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import stats

from isogloss.analyses.generation.continuations import FALSE, NO_ANSWER, PROMPT, RANDOM, TRUE, UNSTEERED, Text
from isogloss.geometry.arrays import Mask
from isogloss.geometry.significance import benjamini_hochberg, sign_test

Scores = dict[str, Any]
Setting = tuple[str, str, str]  # method, layer and α


def answered(texts: list[Text]) -> Mask:
    """Mark the successes that do more than translate their prompt."""
    return np.array([text["success"] == TRUE and text["echo"] == FALSE for text in texts], dtype=bool)


def _reached(*settings: list[Text]) -> list[Mask]:
    """Return `answered` for each setting, over the prompts at which all of them reached an answer."""
    kept = np.all([[text["outcome"] != NO_ANSWER for text in texts] for texts in settings], axis=0)
    return [answered(texts)[kept] for texts in settings]


def compared(setting: Setting, held_out: Mapping[Setting, list[Text]], floor: float) -> Scores:
    """Test one setting against the baselines and the `floor`, and return its p values.

    `held_out` has one language pair's texts at each setting, all in the order of their prompts.
    """
    (method, layer, alpha), own = setting, held_out[setting]
    if method in (UNSTEERED, RANDOM):
        return {}
    plain, asked = (
        next(texts for each, texts in held_out.items() if each[0] == name) for name in (UNSTEERED, PROMPT)
    )
    (alone,) = _reached(own)
    chance = max(floor, 1 / len(own))
    tests = [sign_test(*_reached(own, plain)), float(stats.binom.sf(alone.sum() - 1, len(alone), chance))]
    if method == PROMPT:
        return {"p": max(tests)}
    return {
        "p": max(*tests, sign_test(*_reached(own, held_out[RANDOM, layer, alpha]))),
        "p_prompt": min(1.0, 2 * min(sign_test(*_reached(own, asked)), sign_test(*_reached(asked, own)))),
    }


def correct_over_pushes(scores: list[Scores]) -> None:
    """Add `q` and `q_prompt` to each method's best settings. No claim is made about the other settings."""
    for method in {row["method"] for row in scores}:
        best = [row for row in scores if row["method"] == method and row["best"] == TRUE]
        for suffix in ("", "_prompt"):
            for row, q in zip(best, benjamini_hochberg([row[f"p{suffix}"] for row in best]), strict=True):
                row[f"q{suffix}"] = q
