"""The report on generated text."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from isogloss.analyses.generation.generation_figure import setting_name
from isogloss.concepts import OK
from isogloss.figures.catalogue import Catalogue
from isogloss.report.sections import UNMEASURED, Answer, Section, Widget, by_share, listed
from isogloss.seeds import HELD_OUT


def generated(generation: pd.DataFrame) -> Answer:
    best = generation[generation.best.eq(True)].set_index(["method", "source", "target"]).sort_index()
    names = {"final": "the paper's push", "residual": "the difference of means"}
    methods = [method for method in names if method in best.index]
    if not methods and len(generation):
        return Answer(UNMEASURED, "No push was scored: the `generation` table's `status` says why.")
    if not methods:
        return Answer(
            UNMEASURED, "No text was scored: that takes a causal model, and a contrast to generate for."
        )
    plain = best.loc["none"]
    found = " and ".join(
        f"{best.loc[method].target_share.mean():.0%} with {names[method]}" for method in methods
    )
    passed = int((best.loc[methods].low.groupby(["source", "target"]).max() - plain.high > 0).sum())
    return Answer(
        by_share(passed, len(plain)),
        f"At each method's best setting, held-out prompts go on in the target language for {found}, against "
        f"{plain.target_share.mean():.0%} with no push; a method's interval lies above that of no push for "
        f"{passed} of {len(plain)} pushes.",
    )


def _warnings(generation: pd.DataFrame) -> Iterator[str]:
    unscored = generation[generation.status != OK].drop_duplicates(["source", "target"])
    if len(unscored):
        pushes = listed(unscored.source + " → " + unscored.target)
        yield (
            "Generated text is not scored, for too few prompts or a language that the identifier "
            f"lacks: {pushes}."
        )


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
                "method": method,
                "title": (title := setting_name(method, layer, alpha)),
                "best": (source, target, title) in best,
                "texts": rows[["text", "outcome"]].to_numpy().tolist(),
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
    [Widget("texts", "Steering", "Held-out prompts, continued", _generations)],
)
