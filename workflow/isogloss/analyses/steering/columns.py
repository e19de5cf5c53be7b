"""The columns of a sweep's tables, which are also those of `steering` and `top_tokens`."""

_PUSH = ("concept", "source", "target", "alpha")
STEERING_COLUMNS = (*_PUSH, "log_odds_shift", "rank_change", "kl", "median_rank", "n_pairs", "n_contexts")
TOP_TOKEN_COLUMNS = (*_PUSH, "context", "rank", "token_id", "probability")
