"""The headline numbers of alignment."""

from collections.abc import Iterator

from isogloss.analyses.measures import OUT_OF, SHARE, WHOLE, Label, Measure, Rows, count_of, mean_of, where
from isogloss.concepts import OK
from isogloss.geometry.resampling import LEVEL

LABELS = {
    "alignment_accuracy": Label(
        "Sentences matched to their English, at the best layer", "sentences matched to their English, mean"
    ),
    "alignment_layer": Label("Best layer for alignment", "  at layer", form=WHOLE),
    "alignment_layer0": Label("Sentences matched to their English, at layer 0", "  the same at layer 0"),
    "alignment_tokens": Label(
        "Sentences matched to their English, by token counts", "  the same from token counts"
    ),
    "aligned_languages": Label("Languages aligned beyond both baselines", form=OUT_OF),
}


def measures(alignment: Rows, alignment_languages: Rows) -> Iterator[Measure]:
    """Yield the numbers at one layer for all languages, since each one's own best would be partly luck."""

    def found(layer: str) -> float:
        return round(sum(float(row["accuracy"]) for row in where(alignment, layer=layer)), 6)

    best = max(dict.fromkeys(row["layer"] for row in alignment), key=found, default="")
    rows, measured = where(alignment, layer=best), where(alignment_languages, status=OK)
    yield mean_of("alignment_accuracy", rows, "accuracy", SHARE)
    yield Measure("alignment_layer", int(best) if rows else None, len(rows))
    yield mean_of("alignment_layer0", measured, "layer0_accuracy", SHARE)
    yield mean_of("alignment_tokens", measured, "tokens_accuracy", SHARE)
    yield count_of("aligned_languages", measured, lambda row: float(row["q"]) < LEVEL)
