"""The names that the atlas's tables use."""

CROSSFIT, SHUFFLED, TOKEN_COUNTS = "crossfit", "shuffled", "token_counts"  # the estimators
GLOTTOLOG = "glottolog"  # the other tree
ALL = "all"  # the subset that holds every script
FAMILY, SCRIPT, SHARED_TOKENS = "family", "script", "shared_tokens"  # the factors
