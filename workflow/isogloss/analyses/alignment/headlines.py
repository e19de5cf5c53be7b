"""The headline numbers of alignment."""

from collections.abc import Iterator

from isogloss.analyses.measures import SHARE, Measure, Rows, count_of, mean_of, where
from isogloss.concepts import OK
from isogloss.geometry.resampling import LEVEL

PRINTED = {
    "alignment_accuracy": "sentences that find their English, mean",
    "alignment_layer": "  at layer",
    "alignment_layer0": "  the same at layer 0",
    "alignment_tokens": "  the same from token counts",
}


def measures(alignment: Rows, alignment_languages: Rows) -> Iterator[Measure]:
    """At one layer for all languages: each one's own best would be partly luck."""

    def found(layer: str) -> float:
        return round(sum(float(row["accuracy"]) for row in where(alignment, layer=layer)), 6)

    best = max(dict.fromkeys(row["layer"] for row in alignment), key=found, default="")
    rows, measured = where(alignment, layer=best), where(alignment_languages, status=OK)
    yield mean_of("alignment_accuracy", rows, "accuracy", SHARE)
    yield Measure("alignment_layer", int(best) if rows else None, len(rows))
    yield mean_of("alignment_layer0", measured, "layer0_accuracy", SHARE)
    yield mean_of("alignment_tokens", measured, "tokens_accuracy", SHARE)
    yield count_of("aligned_languages", measured, lambda row: float(row["q"]) < LEVEL)
