"""The headline numbers of the atlas."""

from collections.abc import Iterator
from typing import Any

from isogloss.analyses.atlas.names import ALL, CROSSFIT
from isogloss.analyses.measures import (
    COSINE,
    OUT_OF,
    POSITIVE,
    Label,
    Measure,
    Rows,
    count_of,
    mean_of,
    single,
    where,
)
from isogloss.concepts import OK

LABELS = {
    "atlas_known_languages": Label(
        "Languages that the model distinguishes", "languages distinguished", form=OUT_OF
    ),
    "atlas_mean_split_cosine": Label(
        "Cosine of a language's halves, mean", "halves of a language, mean cosine"
    ),
    "atlas_mean_split_cosine_shuffled": Label(
        "Cosine of a language's halves, shuffled rows, mean", "  shuffled rows"
    ),
    "atlas_mean_token_cost": Label("Tokens per sentence over English's, mean"),
    "atlas_quartets_crossfit": Label("Quartet distance to Glottolog", "quartet distance to Glottolog"),
    "atlas_quartets_shuffled": Label("Quartet distance, shuffled rows", "  shuffled rows"),
    "atlas_quartets_token_counts": Label("Quartet distance, token counts", "  token counts alone"),
    "atlas_quartets_p": Label("Quartet distance, p"),
    "atlas_family": Label("Coefficient of family", "coefficient of family"),
    "atlas_script": Label("Coefficient of script", "  of script"),
    "atlas_shared_tokens": Label("Coefficient of shared tokens", "  of shared tokens"),
}


def _with_interval(name: str, row: dict[str, str], column: str) -> Measure:
    measure = single(name, [row], column, "n_languages")
    if measure.value is None:
        return measure
    # With no interval at all, the number would pass for one that estimates nothing.
    bounds: Any = (float(row["low"]), float(row["high"])) if row["low"] else (None, None)
    return measure._replace(interval=bounds)


def measures(atlas_languages: Rows, atlas_tree_fit: Rows, atlas_factors: Rows) -> Iterator[Measure]:
    placed = where(atlas_languages, status=OK)
    yield count_of("atlas_known_languages", placed, lambda row: row["known_apart"] == "1")
    # Leaving out one of many languages hardly moves a median, so its interval would be too narrow.
    for column in ("split_cosine", "split_cosine_shuffled"):
        yield mean_of(f"atlas_mean_{column}", placed, column, COSINE)
    yield mean_of("atlas_mean_token_cost", atlas_languages, "token_cost", POSITIVE)
    for row in where(atlas_tree_fit, subset=ALL):
        yield _with_interval(f"atlas_quartets_{row['estimator']}", row, "quartet_distance")
    yield single(
        "atlas_quartets_p", where(atlas_tree_fit, subset=ALL, estimator=CROSSFIT), "p", "n_languages"
    )
    for row in where(atlas_factors, estimator=CROSSFIT):
        yield _with_interval(f"atlas_{row['factor']}", row, "coefficient")
