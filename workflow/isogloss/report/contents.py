"""Where each figure stands in a report. Its caption is in workflow/report/captions/."""

from typing import NamedTuple


class Entry(NamedTuple):
    section: str
    title: str
    paper: str | None = None  # the matching figures there


FIGURES = {
    "coverage_figure": Entry("Directions", "Pairs kept and lost"),
    "linearity_figure": Entry("Directions", "Linearity", "Figures 1, 15 and 16"),
    "stability_figure": Entry("Directions", "Stability on held-out pairs"),
    "probe_figure": Entry("Directions", "Probes", "Figures 3, 5-7 and 11-14"),
    "probe_auc_figure": Entry("Directions", "Probe AUC"),
    "layer_figure": Entry("Directions", "Layers"),
    "separability_figure": Entry("Overlap", "Separability", "Figures 2, 17 and 18"),
    "control_figure": Entry("Overlap", "Null models"),
    "similarity_figure": Entry("Overlap", "Overlap and similarity"),
    "transfer_figure": Entry("Overlap", "Relation transfer"),
    "simplex_figure": Entry("Families", "Simplex", "Figure 4"),
    "projection_figure": Entry("Families", "Projections", "Figures 19-29"),
    "tree_figure": Entry("Families", "Tree"),
    "steering_figure": Entry("Steering", "The sweep"),
    "arrow_figure": Entry("Steering", "On and off target", "Figures 8-10"),
    "leakage_figure": Entry("Steering", "Leakage"),
    "generation_figure": Entry("Steering", "Generation"),
    "comparison_figure": Entry("Across models", "Comparison"),
}
