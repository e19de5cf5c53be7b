"""Which other languages move when one is steered?"""

from isogloss.report.contents import Entry

FIGURES = {
    "leakage_figure": Entry("Leakage", "Leakage"),
}
