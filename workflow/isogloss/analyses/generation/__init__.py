"""Does steering change the language of generated text?"""

from isogloss.analyses.analysis import Analysis
from isogloss.analyses.generation.headlines import LABELS, measures
from isogloss.report.contents import Entry

ANALYSIS = Analysis(
    figures={"generation_figure": Entry("Generated text", "What each method does to the answers")},
    measures=measures,
    labels=LABELS,
    section="isogloss.analyses.generation.section:SECTION",
)
