"""Are languages vertices, and families simplices?"""

from isogloss.report.contents import Entry

FIGURES = {
    "simplex_figure": Entry("Families", "Simplex", "Figure 4"),
    "projection_figure": Entry("Families", "Projections", "Figures 19-29"),
    "tree_figure": Entry("Families", "Tree"),
}
