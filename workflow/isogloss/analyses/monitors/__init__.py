"""In which languages will a monitor that was built in one language fail?"""

from isogloss.analyses.analysis import Analysis
from isogloss.analyses.monitors.headlines import LABELS, measures
from isogloss.report.contents import Entry

ANALYSIS = Analysis(
    figures={"monitor_figure": Entry("Monitors", "Monitors in each language")},
    measures=measures,
    labels=LABELS,
    section="isogloss.analyses.monitors.section:SECTION",
)
