"""Sums up a model's tables in a few numbers."""

from collections.abc import Callable, Iterator
from statistics import fmean, median

from isogloss.concepts import OK, is_contrast
from isogloss.steps.runner import Step, run_step
from isogloss.storage.tables import read_table, write_table

Measure = tuple[str, float | None, int]  # name, value, and the number of things behind it


def _over(name: str, statistic: Callable[[list[float]], float], values: list[float]) -> Measure:
    return name, statistic(values) if values else None, len(values)


def _measures(tables: dict[str, list[dict[str, str]]]) -> Iterator[Measure]:
    contrasts = [row for row in tables["linearity"] if is_contrast(row["concept"])]
    usable = [row for row in contrasts if row["status"] == OK]
    yield "usable_contrasts", len(usable), len(contrasts)
    yield _over("median_pairs", median, [float(row["n_pairs"]) for row in contrasts])
    yield _over("median_linearity_auc", median, [float(row["auc"]) for row in usable])
    own = [float(row["auc"]) for row in tables["probes"] if row["contrast"] == row["concept"]]
    yield _over("median_probe_auc", median, own)
    disjoint = [
        r for r in tables["inner_products"] if r["kinship"] == "disjoint" and r["concept_a"] < r["concept_b"]
    ]
    for metric in ("causal", "euclidean"):
        yield _over(
            f"overlap_{metric}", fmean, [abs(float(r["cosine"])) for r in disjoint if r["metric"] == metric]
        )
    scored = [row for row in tables["hierarchy"] if row["estimator"] == "lda" and row["heldout_accuracy"]]
    for tokens in ("real", "permuted", "random"):
        rows = [row for row in scored if row["tokens"] == tokens]
        counts = [int(row["n_heldout"]) for row in rows]
        accuracy = fmean([float(row["heldout_accuracy"]) for row in rows], counts) if rows else None
        yield f"vertex_accuracy_{tokens}", accuracy, sum(counts)
    pushes = [row for row in tables["steering"] if is_contrast(row["concept"])]
    strongest = max((float(row["alpha"]) for row in pushes), default=None)
    shifts = [float(row["log_odds_shift"]) for row in pushes if float(row["alpha"]) == strongest]
    yield _over("median_log_odds_shift", median, shifts)


def run(step: Step) -> None:
    measures = _measures({name: read_table(path) for name, path in step.inputs.items()})
    columns = ("measure", "value", "n")
    write_table(
        step.outputs["headlines"], columns, (dict(zip(columns, each, strict=True)) for each in measures)
    )


if __name__ == "__main__":
    run_step(run)
