"""Where does the model place each language among all the others?"""

from isogloss.analyses.analysis import Analysis
from isogloss.analyses.atlas.headlines import LABELS, measures
from isogloss.report.contents import Entry

ANALYSIS = Analysis(
    figures={
        "atlas_map_figure": Entry("Atlas", "Map"),
        "atlas_tree_figure": Entry("Atlas", "The tree beside Glottolog's"),
        "atlas_matrix_figure": Entry("Atlas", "Every two languages, in the order of the tree"),
    },
    measures=measures,
    labels=LABELS,
    section="isogloss.analyses.atlas.section:SECTION",
)
