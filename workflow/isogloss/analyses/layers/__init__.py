"""In which layers are languages separated?"""

from isogloss.analyses.analysis import Analysis
from isogloss.report.contents import Entry

ANALYSIS = Analysis(
    figures={"layer_figure": Entry("Layers", "Separation by layer")},
    section="isogloss.analyses.layers.section:SECTION",
)
