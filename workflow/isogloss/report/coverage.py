"""What a reader should know of a model's data before trusting its numbers."""

from collections.abc import Iterator, Mapping

import pandas as pd

from isogloss.concepts import OK

_FEW_PAIRS = 30
_MANY_HOMOGRAPHS = 0.5


def _listed(names: pd.Series) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")


def coverage_warnings(tables: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    if "linearity" in tables:
        concepts = tables["linearity"]
        if len(lacking := concepts.concept[concepts.status != OK]):
            yield f"Too few pairs, and left out of every statistic: {_listed(lacking)}."
        if len(few := concepts.concept[(concepts.status == OK) & (concepts.n_pairs < _FEW_PAIRS)]):
            yield f"Under {_FEW_PAIRS} pairs, so expect noise: {_listed(few)}."
    if "languages" in tables:
        languages = tables["languages"]
        if len(flagged := languages["name"][languages.homograph_share > _MANY_HOMOGRAPHS]):
            yield (
                f"Most single tokens may really be English words: {_listed(flagged)}. Compare with "
                "the setting homographs: drop."
            )
        if len(unknown := languages["name"][languages.homograph_share.isna()]):
            yield f"Homographs could not be flagged: {_listed(unknown)}."
        if dropped := tables["whitening"].n_dropped[0]:
            yield f"Eigenvalues of the covariance at rounding level, and dropped: {dropped}."
    if "vertices" in tables:
        vertices = tables["vertices"].drop_duplicates("language")
        if len(lacking := vertices.language[vertices.status != OK]):
            yield f"Too few tokens of their own for a vertex: {_listed(lacking)}."
    if "generation" in tables:
        unscored = tables["generation"].query("status != @OK").drop_duplicates(["source", "target"])
        if len(unscored):
            pushes = _listed(unscored.source + " → " + unscored.target)
            yield (
                "Generated text is not scored, for too few prompts or a language that the identifier "
                f"lacks: {pushes}."
            )
