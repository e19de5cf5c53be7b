"""The headline numbers of generation."""

from collections.abc import Iterator
from statistics import fmean

from isogloss.analyses.generation.continuations import (
    FINAL,
    METHOD_NAMES,
    METHODS,
    PROMPT,
    RANDOM,
    RESIDUAL,
    TRUE,
    UNSTEERED,
    VARIATIONS,
)
from isogloss.analyses.measures import SHARE, Label, Measure, Rows, mean_of, where

_PRINTED = {
    UNSTEERED: "in the target and on topic: no steering",
    PROMPT: "  asking for the language",
    FINAL: "  the paper's steering vector",
    RESIDUAL: "  difference of means",
    RANDOM: "  a random vector of that length",
}
LABELS = {
    **{
        f"generation_success_{method}": Label(f"Successful answers with {name}", _PRINTED.get(method, ""))
        for method, name in METHOD_NAMES.items()
    },
    **{
        f"generation_{method}": Label(f"Answers mainly in the target language with {name}")
        for method, name in METHOD_NAMES.items()
    },
    "generation_floor": Label(
        "Fluent text on another topic that the judges pass", "  floor: fluent text on another topic"
    ),
    "generation_ceiling": Label("Fluent text that the judges pass", "  ceiling: fluent text"),
}


def _mean_share(name: str, best: Rows, column: str, interval: tuple[str, str]) -> Measure:
    scored = [row for row in best if row[column]]
    share = mean_of(name, scored, column, SHARE)
    # There are few language pairs, and they share their prompts. So the interval is the mean of theirs.
    low, high = ([float(row[end]) for row in scored] for end in interval)
    return share._replace(interval=(fmean(low), fmean(high))) if scored else share


def measures(generation: Rows) -> Iterator[Measure]:
    best = {method: where(generation, method=method, best=TRUE) for method in METHODS}
    for method in (UNSTEERED, FINAL, RESIDUAL):
        yield _mean_share(f"generation_{method}", best[method], "target_share", ("low", "high"))
    for method, rows in best.items():
        if rows or method not in VARIATIONS:
            name = f"generation_success_{method}"
            yield _mean_share(name, rows, "success_share", ("success_low", "success_high"))
    scored = [row for row in best[UNSTEERED] if row["success_share"]]
    for bound in ("ceiling", "floor"):
        yield mean_of(f"generation_{bound}", scored, f"{bound}_share", SHARE)
