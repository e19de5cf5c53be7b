"""Is each concept a linear direction?"""

from isogloss.analyses.analysis import Analysis
from isogloss.analyses.linearity.headlines import LABELS, measures
from isogloss.report.contents import Entry

ANALYSIS = Analysis(
    figures={
        "coverage_figure": Entry("Directions", "Word pairs kept and lost"),
        "linearity_figure": Entry("Directions", "Linearity", "Figures 1, 15 and 16"),
        "stability_figure": Entry("Directions", "Stability on held-out pairs"),
    },
    measures=measures,
    labels=LABELS,
    section="isogloss.analyses.linearity.section:SECTION",
)
