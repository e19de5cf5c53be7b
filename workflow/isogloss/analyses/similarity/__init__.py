"""Does overlap follow linguistic similarity?"""

from isogloss.report.contents import Entry

FIGURES = {
    "similarity_figure": Entry("Similarity", "Overlap and similarity"),
}
