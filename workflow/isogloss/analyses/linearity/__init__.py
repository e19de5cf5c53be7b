"""Is each concept a linear direction?"""

from isogloss.report.contents import Entry

FIGURES = {
    "coverage_figure": Entry("Directions", "Pairs kept and lost"),
    "linearity_figure": Entry("Directions", "Linearity", "Figures 1, 15 and 16"),
    "stability_figure": Entry("Directions", "Stability on held-out pairs"),
}
