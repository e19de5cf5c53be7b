"""How far do the directions overlap?"""

from isogloss.report.contents import Entry

FIGURES = {
    "separability_figure": Entry("Overlap", "Separability", "Figures 2, 17 and 18"),
    "control_figure": Entry("Overlap", "Each result beside its control"),
}
