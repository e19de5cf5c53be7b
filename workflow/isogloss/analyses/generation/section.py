"""The report on generated text."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from isogloss.analyses.generation import continuations as names
from isogloss.analyses.generation.continuations import (
    FINAL,
    METHOD_NAMES,
    PROMPT,
    RANDOM,
    RESIDUAL,
    UNSTEERED,
)
from isogloss.analyses.generation.generation_figure import setting_name
from isogloss.concepts import OK
from isogloss.figures.catalogue import Catalogue
from isogloss.report.sections import UNMEASURED, Answer, Section, Widget, by_share, listed
from isogloss.seeds import HELD_OUT

_UNSCORED = {
    names.UNKNOWN_LANGUAGE: "the identifier lacks a language",
    names.TOO_FEW_PROMPTS: "a fold has too few prompts",
    names.NO_WORD_TEST: "neither word frequencies nor scripts tell the two languages apart",
    names.NO_ENCODER: "there is no sentence encoder",
    names.ENCODER_LACKS_LANGUAGE: "the sentence encoder lacks a language",
}


def generated(generation: pd.DataFrame) -> Answer:
    if generation.empty:
        return Answer(
            UNMEASURED, "No text was scored: that takes a causal model, and a contrast to generate for."
        )
    scored = generation[generation.best.eq(True) & (generation.success_status == OK)]
    best = scored.set_index(["method", "source", "target"]).sort_index()
    if not (methods := [method for method in (FINAL, RESIDUAL) if method in set(scored.method)]):
        return Answer(
            UNMEASURED, "No push was scored for success: the `generation` table's `success_status` says why."
        )

    def shares(*chosen: str) -> str:
        return " and ".join(f"{best.loc[m].success_share.mean():.0%} with {METHOD_NAMES[m]}" for m in chosen)

    def highest(column: str, *chosen: str) -> pd.Series:
        return best.loc[list(chosen), column].groupby(["source", "target"]).max()

    reached = highest("success_low", *methods)
    passed = int((reached - highest("success_high", UNSTEERED, RANDOM) > 0).sum())
    above = int((reached - highest("success_high", PROMPT) > 0).sum())
    below = int((highest("success_low", PROMPT) - highest("success_high", *methods) > 0).sum())
    return Answer(
        by_share(passed, len(reached)),
        f"At each method's best setting, held-out text is wholly in the target language and on topic for "
        f"{shares(*methods)}, against {shares(UNSTEERED, RANDOM)}; a push's interval lies above both for "
        f"{passed} of {len(reached)} pushes. Simply asking for the language succeeds for "
        f"{best.loc[PROMPT].success_share.mean():.0%}: a push is clearly better for {above}, and clearly "
        f"worse for {below}.",
    )


def _warnings(generation: pd.DataFrame) -> Iterator[str]:
    unscored = generation[generation.success_status != OK].drop_duplicates(["source", "target"])
    for status, own in unscored.groupby("success_status"):
        pushes = listed(own.source + " → " + own.target)
        yield f"Generated text is not scored for success where {_UNSCORED[status]}: {pushes}."


def _verdict(text: Any) -> str:
    if text.success is True:
        return "success, but little more than the prompt" if text.echo is True else "success"
    faults = [
        name for name, holds in (("mixed", text.wholly), ("off topic", text.on_topic)) if holds is False
    ]
    return " and ".join(faults) if text.outcome == names.TARGET and faults else str(text.outcome)


def _generations(
    catalogue: Catalogue, generation: pd.DataFrame, generated_texts: pd.DataFrame
) -> list[dict[str, Any]]:
    shown = []
    best = {
        (row.source, row.target, setting_name(row.method, row.layer, row.alpha))
        for row in generation.itertuples()
        if row.best is True
    }
    for (source, target), push in (
        generated_texts[generated_texts.fold == HELD_OUT]
        .fillna({"outcome": ""})
        .groupby(["source", "target"])
    ):
        settings = [
            {
                "method": METHOD_NAMES[method].capitalize(),
                "title": (title := setting_name(method, layer, alpha)),
                "best": (source, target, title) in best,
                "texts": [[text.text, _verdict(text)] for text in rows.itertuples()],
            }
            for (method, layer, alpha), rows in push.groupby(
                ["method", "layer", "alpha"], sort=False, dropna=False
            )
        ]
        prompts = list(push.drop_duplicates("context").prompt)
        shown.append(
            {
                "title": f"{catalogue.name(source)} → {catalogue.name(target)}",
                "prompts": prompts,
                "settings": settings,
            }
        )
    return shown


SECTION = Section(
    {"Does steering change generated text?": generated},
    _warnings,
    [Widget("texts", "Steering", "Held-out prompts, and what each method made of them", _generations)],
)
