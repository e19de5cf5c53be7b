"""Turns tables with a row for each pair into matrices, with NaN for missing pairs."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from isogloss.concepts import ends
from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.similarity import complete_languages
from isogloss.storage.tables import read_table


def to_matrix(
    rows: Iterable[Mapping[str, str]], names: Sequence[str], down: str, across: str, value: str
) -> Floats:
    places = {name: place for place, name in enumerate(names)}
    matrix = np.full((len(names), len(names)), np.nan)
    for row in rows:
        if row[value] and row[down] in places and row[across] in places:
            matrix[places[row[down]], places[row[across]]] = float(row[value])
    return matrix


def cosines_of(rows: Iterable[Mapping[str, str]], concepts: Sequence[str]) -> Floats:
    """Return the matrix of cosines between `concepts`, from one metric's rows of `inner_products`."""
    return to_matrix(rows, concepts, "concept_a", "concept_b", "cosine")


def contrast_ends(contrasts: Sequence[str], codes: Sequence[str]) -> Ints:
    places = [[codes.index(code) for code in ends(contrast)] for contrast in contrasts]
    return np.array(places, dtype=np.int64).reshape(-1, 2)


@dataclass(frozen=True)
class Reference:
    """A reference similarity matrix, restricted to languages that have a value for every pair."""

    codes: list[str]
    similarity: Floats

    @property
    def contrasts(self) -> list[str]:
        return [f"{a}_{b}" for a in self.codes for b in self.codes if a < b]

    def among(self, codes: Container[str]) -> "Reference":
        kept = np.flatnonzero([code in codes for code in self.codes])
        return Reference([self.codes[place] for place in kept], self.similarity[np.ix_(kept, kept)])


def read_references(path: Path) -> dict[str, Reference]:
    rows, references = read_table(path), {}
    codes = sorted({row[side] for row in rows for side in ("language_a", "language_b")})
    for name in dict.fromkeys(row["reference"] for row in rows):
        own = (row for row in rows if row["reference"] == name)
        upper = to_matrix(own, codes, "language_a", "language_b", "similarity")
        similarity = np.fmax(upper, upper.T)
        np.fill_diagonal(similarity, 0)  # no test reads it
        kept = complete_languages(similarity)
        references[name] = Reference([codes[place] for place in kept], similarity[np.ix_(kept, kept)])
    return references
