"""Where does the model place each language among all the others?"""

from isogloss.report.contents import Entry

CROSSFIT, SHUFFLED, TOKEN_COUNTS = "crossfit", "shuffled", "token_counts"  # the estimators
GLOTTOLOG = "glottolog"  # the other tree
ALL = "all"  # the subset of languages that is no script
FAMILY, SCRIPT, SHARED_TOKENS = "family", "script", "shared_tokens"  # the factors
TOO_FEW_TOKENS = "too_few_tokens"

FIGURES = {
    "atlas_map_figure": Entry("Atlas", "Map"),
    "atlas_tree_figure": Entry("Atlas", "The tree beside Glottolog's"),
    "atlas_matrix_figure": Entry("Atlas", "Similarity in tree order"),
}
