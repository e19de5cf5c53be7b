"""The separate effects of family, script and shared tokens on how alike two languages are."""

from collections.abc import Iterator

import numpy as np

from isogloss.analyses.atlas.names import CROSSFIT, FAMILY, SCRIPT, SHARED_TOKENS, SHUFFLED, TOKEN_COUNTS
from isogloss.analyses.atlas.placing import Atlas
from isogloss.analyses.inference import language_orders, with_q
from isogloss.concepts import OK, TOO_FEW_LANGUAGES
from isogloss.geometry.arrays import Mask
from isogloss.geometry.factors import Factor, of_pairs, shared_depths, varies
from isogloss.geometry.jackknife import jackknife
from isogloss.geometry.resampling import correlation, p_value
from isogloss.step import Step
from isogloss.storage.tables import Row, write_table

_COLUMNS = (
    *("estimator", "factor", "status", "n_languages", "coefficient", "low", "high", "r_alone"),
    *("p_permuted", "p_noise", "p", "q"),
)
_FACTORS = (FAMILY, SCRIPT, SHARED_TOKENS)
_LEAST_LANGUAGES = 4  # three languages give only three pairs, for four unknowns


class _Regression:
    def __init__(self, step: Step, atlas: Atlas, codes: list[str]) -> None:
        scripts = np.array([step.settings["scripts"][code] for code in codes])
        self.cosines = {name: atlas.among(codes, each) for name, each in atlas.cosines.items()}
        self.factors = {
            FAMILY: shared_depths([step.settings["lineages"][code] for code in codes]),
            SCRIPT: (scripts[:, None] == scripts).astype(np.float64),
            SHARED_TOKENS: self.cosines[TOKEN_COUNTS],
        }
        self.noise = atlas.among(codes, atlas.noise(step.settings["seed"], step.settings["shuffles"]))
        self.orders, self.each = language_orders(step, len(codes)), np.eye(len(codes), dtype=bool)

    def factor(self, name: str, kept: Mask) -> Factor:
        matrices = {each: matrix[np.ix_(kept, kept)] for each, matrix in self.factors.items()}
        return Factor.beside(matrices.pop(name), list(matrices.values()))

    def cells(self, estimator: str, name: str) -> Row:
        factor, cosines = self.factor(name, np.ones(len(self.each), dtype=bool)), self.cosines[estimator]
        alone = {"r_alone": correlation(of_pairs(self.factors[name]), of_pairs(cosines))}
        if not factor.is_distinct:
            return {"status": "confounded" if varies(self.factors[name]) else "constant", **alone}

        def among(kept: Mask) -> float | None:
            fewer = self.factor(name, kept)
            is_estimable = kept.sum() >= _LEAST_LANGUAGES and fewer.is_distinct
            return fewer.coefficient(cosines[np.ix_(kept, kept)]) if is_estimable else None

        strength, value = float(factor.strength(cosines)), factor.coefficient(cosines)
        tests = {
            "p_permuted": p_value(strength, factor.permuted(cosines, self.orders)),
            "p_noise": p_value(strength, factor.strength(self.noise)),
        }
        spread = jackknife(among, self.each)
        interval = {"low": value - spread.reach, "high": value + spread.reach} if spread else {}
        return {"status": OK, "coefficient": value, **alone, **interval, **tests, "p": max(tests.values())}


def _rows(step: Step) -> Iterator[Row]:
    atlas = Atlas.read(step)
    codes = [code for code in atlas.codes if code in step.settings["lineages"]]
    regression = _Regression(step, atlas, codes) if len(codes) >= _LEAST_LANGUAGES else None
    for estimator in (CROSSFIT, SHUFFLED):
        yield from with_q(
            {
                **dict.fromkeys(_COLUMNS),
                "estimator": estimator,
                "factor": name,
                "n_languages": len(codes),
                **(regression.cells(estimator, name) if regression else {"status": TOO_FEW_LANGUAGES}),
            }
            for name in _FACTORS
        )


def run(step: Step) -> None:
    write_table(step.outputs["atlas_factors"], _COLUMNS, _rows(step))
