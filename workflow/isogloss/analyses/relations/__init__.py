"""Does a relation carry over between languages, and stay put when the language is pushed?"""

from isogloss.report.contents import Entry

FIGURES = {
    "transfer_figure": Entry("Relations", "Relation transfer"),
    "arrow_figure": Entry("Relations", "On and off target", "Figures 8-10"),
}
