"""What did training do to the languages? A study has this where it has a `series`."""

from isogloss.analyses.analysis import Analysis
from isogloss.report.contents import Entry

ANALYSIS = Analysis(
    figures={
        "drift_figure": Entry("Training", "Drift of each language"),
        "series_figure": Entry("Training", "Headline numbers by step"),
    },
    section="isogloss.analyses.series.section:SECTION",
)
