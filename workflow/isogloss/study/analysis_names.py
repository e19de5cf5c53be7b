"""The list of analyses. Each has a folder in `analyses/` and a rule file, both named after it."""

# In the order of the report. `summary` is not listed, because it only gathers the others' results.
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
# These have jobs for each language and none for a pair of them. They run only if the config asks.
BY_LANGUAGE = ("atlas", "alignment", "monitors")
# These read the unembedding alone, and are what `measure` does unless it is asked for others.
OF_THE_UNEMBEDDING = ("linearity", "separability", "similarity", "hierarchy")
PAIRWISE = tuple(name for name in ANALYSES if name not in BY_LANGUAGE)
