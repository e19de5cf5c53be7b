"""The statuses in the table `drift` besides `ok`, and the thresholds for a language to count as moved."""

FIRST = "first_step"  # which the later steps are compared with
SAME_UNEMBEDDING = "same_unembedding"  # as at the first step
DELETED = "checkpoint_deleted"  # before this language was measured with today's text and settings
OTHER_TOKENS = "other_vocabulary"
TOO_FEW = "too_few_tokens"

LEAST_RATIO = 2  # of drift to control
LEAST_DRIFT = 1e-4  # well above what rounding to bfloat16 gives
