"""The one list of analyses. Each has a folder in `analyses/`, and a rule file, of its name."""

# In the order of the report. `summary` is no analysis: it gathers those that a study has.
ANALYSES = (
    "linearity",
    "probes",
    "layers",
    "separability",
    "similarity",
    "hierarchy",
    "steering",
    "relations",
    "leakage",
    "generation",
    "atlas",
    "alignment",
    "monitors",
)
# These have jobs for each language and none for a pair of them. A study has them only where it asks.
BY_LANGUAGE = ("atlas", "alignment", "monitors")
# These read the unembedding alone, and are what `measure` does unless it is asked for others.
OF_THE_UNEMBEDDING = ("linearity", "separability", "similarity", "hierarchy")
PAIRWISE = tuple(name for name in ANALYSES if name not in BY_LANGUAGE)
