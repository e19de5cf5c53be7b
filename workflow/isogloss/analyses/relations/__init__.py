"""Does a relation transfer between languages, and stay unchanged when the language is steered?"""

from isogloss.analyses.analysis import Analysis
from isogloss.report.contents import Entry

ANALYSIS = Analysis(
    figures={
        "transfer_figure": Entry("Relations", "Relation transfer"),
        "arrow_figure": Entry("Relations", "On and off target", "Figures 8-10"),
    },
    section="isogloss.analyses.relations.section:SECTION",
)
