"""One folder for each question, with a rule file of the same name. docs/extending.md adds one."""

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
)
