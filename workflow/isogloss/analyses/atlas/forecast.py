"""Predicts from the atlas which languages a steering vector moves, and compares that with measurements."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from isogloss.analyses.atlas.names import TOKEN_COUNTS
from isogloss.analyses.measures import Rows
from isogloss.geometry.arrays import Floats
from isogloss.geometry.bystanders import RankAgreement, predicted_moves, rank_agreement
from isogloss.storage.matrices import to_matrix
from isogloss.storage.tables import read_table

_PAIR = ("language_a", "language_b")


@dataclass(frozen=True)
class Forecast:
    codes: list[str]
    products: Floats  # (languages, languages)

    @classmethod
    def read(cls, tables: Mapping[str, Path]) -> tuple["Forecast", "Forecast"]:
        """Return the model's forecast, and a baseline that uses the cosines of token counts instead."""
        products = read_table(tables["atlas_products"])
        counts = read_table(tables["atlas_similarity"], estimator=TOKEN_COUNTS)
        codes = sorted({row["language_a"] for row in products})
        return (
            cls(codes, to_matrix(products, codes, *_PAIR, "product")),
            cls(codes, to_matrix(counts, codes, *_PAIR, "cosine")),
        )

    def moves(self, source: str, target: str) -> dict[str, float]:
        """Return each language's predicted shift at α = 1, or {} if the two are missing or identical."""
        if not {source, target} <= set(self.codes):
            return {}
        moves = predicted_moves(self.products, self.codes.index(source), self.codes.index(target))
        return {} if moves is None else dict(zip(self.codes, moves.tolist(), strict=True))

    def agreement(self, push: Rows) -> RankAgreement | None:
        """Compare the forecast with the rows of `leakage` for one steering vector and strength."""
        moves = self.moves(push[0]["source"], push[0]["target"])
        aside = [row for row in push if row["role"] == "bystander" and row["language"] in moves]
        return rank_agreement(
            np.array([moves[row["language"]] for row in aside]),
            np.array([float(row["shift"]) for row in aside]),
        )


def agreements(forecasts: tuple[Forecast, Forecast], leakage: Rows) -> list[list[RankAgreement]]:
    """Return the model's and the baseline's agreement, for each steering vector that both can rank."""
    pushes = (list(rows) for _, rows in groupby(leakage, lambda row: (row["source"], row["target"])))
    found = ([each.agreement(push) for each in forecasts] for push in pushes)
    return [[own, control] for own, control in found if own and control]
