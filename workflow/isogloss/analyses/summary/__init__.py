"""What a study has whatever its analyses: its catalogue, its headline numbers, and the models compared."""

from isogloss.report.contents import Entry

FIGURES = {
    "comparison_figure": Entry("Across models", "Comparison"),
    "robustness_figure": Entry("Across variants", "Robustness"),
}
