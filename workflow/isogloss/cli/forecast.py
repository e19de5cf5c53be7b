"""The part of `isogloss predict` that reads the atlas: a ranking of bystanders, and how well it holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from statistics import median

import numpy as np

from isogloss.analyses.atlas import TOKEN_COUNTS
from isogloss.analyses.measures import Rows, strongest
from isogloss.cli.terminal import console, show_table
from isogloss.geometry.arrays import Floats
from isogloss.geometry.bystanders import RankAgreement, predicted_moves, rank_agreement
from isogloss.storage.matrices import to_matrix
from isogloss.storage.tables import read_table

MEANING = (
    "The atlas's number is α⟨ḡ, m(language)⟩: how far the language's mean token lies along the push, beyond "
    "the atlas's average language. It differs from the measured shift by the model's logit scale, and by an "
    "amount that all languages share. Read it as a ranking."
)
_PAIR = ("language_a", "language_b")


@dataclass(frozen=True)
class Forecast:
    codes: list[str]
    products: Floats  # (languages, languages)

    @classmethod
    def read(cls, tables: Mapping[str, Path]) -> tuple["Forecast", "Forecast"]:
        """The model's, and its control: the same sum on the cosines of token counts, with no model."""
        products = read_table(tables["atlas_products"])
        counts = read_table(tables["atlas_similarity"], estimator=TOKEN_COUNTS)
        codes = sorted({row["language_a"] for row in products})
        return (
            cls(codes, to_matrix(products, codes, *_PAIR, "product")),
            cls(codes, to_matrix(counts, codes, *_PAIR, "cosine")),
        )

    def moves(self, source: str, target: str) -> dict[str, float]:
        """At α = 1. Empty where the atlas lacks one of the two, or cannot tell them apart."""
        if not {source, target} <= set(self.codes):
            return {}
        moves = predicted_moves(self.products, self.codes.index(source), self.codes.index(target))
        return {} if moves is None else dict(zip(self.codes, moves.tolist(), strict=True))

    def agreement(self, push: Rows) -> RankAgreement | None:
        """With the rows of `leakage` for one push and strength."""
        moves = self.moves(push[0]["source"], push[0]["target"])
        aside = [row for row in push if row["role"] == "bystander" and row["language"] in moves]
        return rank_agreement(
            np.array([moves[row["language"]] for row in aside]),
            np.array([float(row["shift"]) for row in aside]),
        )


def show_forecast(
    model: str, forecast: Forecast, names: Mapping[str, str], source: str, target: str, alpha: float
) -> None:
    push = f"{model}: {names[source]} → {names[target]}"
    unplaced = ", ".join(name for code, name in names.items() if code not in forecast.codes)
    if unplaced:
        console.print(f"{model}: not in the atlas, for too few tokens or because it has not run: {unplaced}.")
    if not {source, target} <= set(forecast.codes):
        return
    if not (moves := forecast.moves(source, target)):
        console.print(
            f"{push}: the atlas cannot tell these two apart, so it has no direction to push along.\n"
        )
        return
    console.print(f"{push} at α = {alpha:g}. Predicted from the atlas, and not measured:")
    roles = {source: "source", target: "target"}
    show_table(
        ["language", "role", "atlas"],
        (
            [names.get(code, code), roles.get(code, "bystander"), f"{alpha * moves[code]:+z.2f}"]
            for code in sorted(moves, key=lambda code: -alpha * moves[code])
        ),
    )


def agreements(forecasts: tuple[Forecast, Forecast], leakage: Rows) -> list[list[RankAgreement]]:
    """The model's and the control's, for each push among the rows that both can rank."""
    pushes = (list(rows) for _, rows in groupby(leakage, lambda row: (row["source"], row["target"])))
    found = ([each.agreement(push) for each in forecasts] for push in pushes)
    return [[own, control] for own, control in found if own and control]


def _summed_up(found: list[RankAgreement]) -> list[str]:
    right = sum(each.top_right for each in found)
    return [f"{median(each.rho for each in found):z.2f}", f"{round(right, 1):g} of {len(found)}"]


def show_agreement(forecasts: tuple[Forecast, Forecast], push: Rows, leakage: Rows) -> None:
    """For one push, and for all the study's at their strongest."""
    samples = {"this push": push, "all measured pushes, median": strongest(leakage)}
    rows = [
        [name, predictor, *_summed_up([each[place] for each in found])]
        for name, sample in samples.items()
        if (found := agreements(forecasts, sample))
        for place, predictor in enumerate(("the atlas", "control: token counts"))
    ]
    if rows:
        console.print("The bystanders' measured order, against their order in the atlas:")
        show_table(["", "predicted from", "rank correlation", "top bystander right"], rows)
    else:
        console.print("Too few bystanders were measured to compare their order with the atlas's.\n")
