"""Which other languages move when one is steered?"""

from isogloss.analyses.analysis import Analysis
from isogloss.analyses.leakage.headlines import LABELS, measures
from isogloss.report.contents import Entry

ANALYSIS = Analysis(
    figures={"leakage_figure": Entry("Leakage", "Which languages rise under steering")},
    measures=measures,
    labels=LABELS,
    section="isogloss.analyses.leakage.section:SECTION",
)
