"""The headline numbers of each model that has them."""

from isogloss.cli.terminal import show_table
from isogloss.plan.freshness import Plan
from isogloss.plan.jobs import job
from isogloss.storage.tables import read_table

_LABELS = {
    "usable_contrasts": "contrasts with enough pairs",
    "stable_contrasts": "  stable against sign flips, q < 0.05",
    "median_pairs": "pairs per contrast, median",
    "median_linearity_auc": "linearity AUC, median",
    "median_probe_auc": "probe AUC on own direction, median",
    "overlap_causal": "|cos|, no shared language: causal",
    "overlap_euclidean": "  Euclidean",
    "overlap_crossfit": "  cross-fitted",
    "overlap_crossfit_shuffled": "  cross-fitted, shuffled rows",
    "cognates_r": "overlap against cognate share, r",
    "cognates_p": "  p",
    "vertex_accuracy_real": "held-out tokens at own vertex",
    "vertex_accuracy_permuted": "  permuted labels",
    "vertex_accuracy_random": "  random tokens",
    "median_log_odds_shift": "log-odds shift at top α, median",
    "median_bystander_r": "bystanders against prediction, r (no control)",
    "generation_none": "text in the target language: no push",
    "generation_final": "  the paper's push",
    "generation_residual": "  difference of means",
}


def _cell(row: dict[str, str]) -> str:
    if not row["value"]:
        return "-"
    if row["measure"].endswith("_contrasts"):
        return f"{row['value']} of {row['n']}"
    return f"{float(row['value']):{'g' if row['measure'] == 'median_pairs' else '.3f'}}"


def show_headlines(plan: Plan) -> None:
    jobs = {model: job("headline_table", model=model) for model in plan.study.models}
    columns = {
        model: {row["measure"]: _cell(row) for row in read_table(each.outputs["headlines"])}
        for model, each in jobs.items()
        if not plan.reason(each)
    }
    if columns:
        rows = (
            [label, *(cells[measure] for cells in columns.values())] for measure, label in _LABELS.items()
        )
        show_table(["", *columns], rows)
