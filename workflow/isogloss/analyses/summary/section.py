"""The report on a model's data."""

from collections.abc import Iterator

import pandas as pd

from isogloss.report.sections import Section, listed

_MANY_HOMOGRAPHS = 0.5


def _warnings(languages: pd.DataFrame, whitening: pd.DataFrame) -> Iterator[str]:
    if len(flagged := languages["name"][languages.homograph_share > _MANY_HOMOGRAPHS]):
        yield (
            f"In these languages, most single tokens may really be English words: {listed(flagged)}. To "
            "leave them out, run the study with the setting homographs: drop."
        )
    if len(unknown := languages["name"][languages.homograph_share.isna() & languages.n_words.notna()]):
        yield f"Homographs could not be flagged: {listed(unknown)}."
    if dropped := whitening.n_dropped[0]:
        yield f"Eigenvalues of the covariance at rounding level, and dropped: {dropped}."


SECTION = Section(warnings=_warnings)
