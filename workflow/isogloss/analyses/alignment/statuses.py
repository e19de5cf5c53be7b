"""Why a language has no alignment."""

IS_ENGLISH = "english"
NOT_PARALLEL = "not_parallel"
