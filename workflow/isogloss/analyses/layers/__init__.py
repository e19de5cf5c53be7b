"""At which depth do languages part?"""

from isogloss.report.contents import Entry

FIGURES = {
    "layer_figure": Entry("Layers", "Layers"),
}
