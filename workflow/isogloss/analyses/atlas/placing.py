"""Collects the languages' vectors, and computes their cosines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import Any

import numpy as np

from isogloss.analyses.atlas.names import CROSSFIT, SHUFFLED, TOKEN_COUNTS
from isogloss.analyses.language_means import Means
from isogloss.data.sentence_tokens import SentenceTokens, equalised
from isogloss.geometry.arrays import Floats
from isogloss.geometry.atlas import count_cosines, crossfit_cosines, noise_cosines, root_products
from isogloss.seeds import generator
from isogloss.step import Step
from isogloss.storage.arrays import read_arrays

Vector = Mapping[str, Any]  # the arrays of one `vector.safetensors`


# A text below both limits is left out, since cutting the others to its length would leave only noise.
_SHORT_TOKENS, _SHORT_SHARE = 500, 0.25


def _has_both_halves(vector: Vector) -> bool:
    return bool(0 < vector["in_second"].sum() < len(vector["ids"]))


@dataclass(frozen=True)
class Atlas:
    vectors: dict[str, Vector]
    usable: list[str]  # sorted by code, because in family order ties would favour Glottolog

    @classmethod
    def read(cls, step: Step) -> "Atlas":
        paths = step.each("vectors")
        vectors: dict[str, Vector] = {code: read_arrays(paths[code]) for code in sorted(paths)}
        usable = [code for code, vector in vectors.items() if _has_both_halves(vector)]
        if step.settings["equalised"] and usable:
            lengths = {code: len(vectors[code]["tokens"]) for code in usable}
            least = min(_SHORT_TOKENS, _SHORT_SHARE * median(lengths.values()))
            usable, means = [code for code in usable if lengths[code] >= least], Means(step)
            texts = equalised([SentenceTokens.of(vectors[code]) for code in usable], step.settings["seed"])
            vectors |= {
                code: {**vectors[code], **means.of(text)} for code, text in zip(usable, texts, strict=True)
            }
        return cls(vectors, [code for code in usable if _has_both_halves(vectors[code])])

    @property
    def codes(self) -> list[str]:
        """Return the languages in the atlas. It needs two, since a single language centres to zero."""
        return self.usable if len(self.usable) > 1 else []

    def each(self, name: str) -> list[Any]:
        return [self.vectors[code][name] for code in self.codes]

    def among(self, codes: Sequence[str], matrices: Floats) -> Floats:
        """Select these languages' rows and columns from `matrices` (..., languages, languages)."""
        places = [self.codes.index(code) for code in codes]
        return matrices[..., places, :][..., places]

    @cached_property
    def _root_products(self) -> Floats:
        return root_products(self.each("ids"), self.each("counts"), self.each("in_second"))

    @cached_property
    def cosines(self) -> dict[str, Floats]:
        """Return each estimator's cosines, as (languages, languages)."""
        if not self.codes:
            return dict.fromkeys((CROSSFIT, SHUFFLED, TOKEN_COUNTS), np.zeros((0, 0)))
        return {
            CROSSFIT: crossfit_cosines(np.stack(self.each("halves"))),
            SHUFFLED: crossfit_cosines(np.stack(self.each("shuffled_halves"))),
            TOKEN_COUNTS: count_cosines(self._root_products),
        }

    def noise(self, seed: int, count: int) -> Floats:
        """Return the cross-fitted cosines of random unembeddings, as (count, languages, languages)."""
        if not self.codes:
            return np.zeros((count, 0, 0))
        counted = zip(self.each("in_second"), self.each("counts"), strict=True)
        totals = np.stack([np.bincount(half, np.sqrt(counts)) for half, counts in counted], axis=1)
        products = self._root_products / totals[:, :, None] / totals[:, None]
        rank = len(self.each("mean")[0])
        return np.stack(list(noise_cosines(products, rank, count, generator(seed, "atlas noise"))))
