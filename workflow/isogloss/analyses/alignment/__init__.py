"""At which layers is meaning shared between languages?"""

from isogloss.report.contents import Entry

FIGURES = {"alignment_figure": Entry("Shared meaning", "Alignment with English")}
