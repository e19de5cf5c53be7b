"""Sums up a model's tables in a few numbers."""

from collections.abc import Callable, Iterator
from statistics import fmean, median

from isogloss.concepts import BUNDLED_REFERENCES, OK, is_contrast
from isogloss.data.continuations import METHODS
from isogloss.geometry.resampling import LEVEL
from isogloss.steps.runner import Step, run_step
from isogloss.storage.tables import read_table, write_table

Measure = tuple[str, float | None, int]  # name, value, and the number of things behind it
Rows = list[dict[str, str]]


def _over(name: str, rows: Rows, column: str, statistic: Callable[[list[float]], float] = median) -> Measure:
    values = [float(row[column]) for row in rows if row[column]]
    return name, statistic(values) if values else None, len(values)


def _single(name: str, rows: Rows, column: str, count: str = "n") -> Measure:
    return (
        (name, float(rows[0][column]), int(rows[0][count])) if rows and rows[0][column] else (name, None, 0)
    )


def _where(rows: Rows, **wanted: str) -> Rows:
    return [row for row in rows if wanted.items() <= row.items()]


def _directions(tables: dict[str, Rows]) -> Iterator[Measure]:
    contrasts = [row for row in tables["linearity"] if is_contrast(row["concept"])]
    tested = [row for row in contrasts if row["q"]]
    yield "usable_contrasts", len(_where(contrasts, status=OK)), len(contrasts)
    yield "stable_contrasts", sum(float(row["q"]) < LEVEL for row in tested), len(tested)
    yield _over("median_pairs", contrasts, "n_pairs")
    yield _over("median_linearity_auc", contrasts, "auc")
    yield _over("median_heldout_cosine", tested, "heldout_cosine")
    yield _over("median_flipped_cosine", tested, "flipped_cosine")
    yield _over(
        "median_probe_auc", [row for row in tables["probes"] if row["contrast"] == row["concept"]], "auc"
    )


def _overlap(tables: dict[str, Rows]) -> Iterator[Measure]:
    for metric in ("causal", "euclidean", "crossfit"):
        rows = _where(tables["overlap"], kinship="disjoint", metric=metric)
        yield _single(f"overlap_{metric}", rows, "value")
        yield _single(f"overlap_{metric}_shuffled", rows, "shuffled")
    for reference in BUNDLED_REFERENCES:
        for column in ("r", "p"):
            yield _single(f"{reference}_{column}", _where(tables["similarity"], reference=reference), column)


def _hierarchy(tables: dict[str, Rows]) -> Iterator[Measure]:
    scored = [row for row in _where(tables["hierarchy"], estimator="lda") if row["heldout_accuracy"]]
    for tokens in ("real", "permuted", "random"):
        rows = _where(scored, tokens=tokens)
        counts = [int(row["n_heldout"]) for row in rows]
        accuracy = fmean([float(row["heldout_accuracy"]) for row in rows], counts) if rows else None
        yield f"vertex_accuracy_{tokens}", accuracy, sum(counts)
    for column in ("gap", "permuted_gap", "p"):
        yield _single(f"family_{column}", tables["families"], column, "n_languages")


def _strongest(rows: Rows) -> Rows:
    pushes = [row for row in rows if is_contrast(row["concept"])]
    return _where(pushes, alpha=max((row["alpha"] for row in pushes), key=float, default=""))


def _steering(tables: dict[str, Rows]) -> Iterator[Measure]:
    yield _over("median_log_odds_shift", _strongest(tables["steering"]), "log_odds_shift")
    yield _over("median_bystander_r", _strongest(tables["leakage_fit"]), "r_bystanders")
    for method in METHODS:
        best = _where(tables["generation"], method=method, best="true")
        yield _over(f"generation_{method}", best, "target_share", fmean)


def run(step: Step) -> None:
    tables = {name: read_table(path) for name, path in step.inputs.items()}
    measures = (each for part in (_directions, _overlap, _hierarchy, _steering) for each in part(tables))
    columns = ("measure", "value", "n")
    write_table(
        step.outputs["headlines"], columns, (dict(zip(columns, each, strict=True)) for each in measures)
    )


if __name__ == "__main__":
    run_step(run)
