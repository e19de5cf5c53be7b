"""What does steering along a direction do to the next token?"""

from isogloss.analyses.analysis import Analysis
from isogloss.analyses.steering.headlines import LABELS, measures
from isogloss.report.contents import Entry

ANALYSIS = Analysis(
    figures={"steering_figure": Entry("Next word", "The effect at each strength")},
    measures=measures,
    labels=LABELS,
    section="isogloss.analyses.steering.section:SECTION",
)
