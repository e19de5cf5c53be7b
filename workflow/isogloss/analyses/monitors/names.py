"""The values that the tables of monitors use."""

# Why a language has a forecast, or has none.
OK, TRAINED_IN, NO_TEXT, TOO_FEW = "ok", "training_language", "no_parallel_text", "too_few_sentences"
OTHER_KIND, NOT_ALIGNED, UNTRANSLATED = "other_kind_of_text", "not_aligned", "untranslated"
WITHHELD = {
    NO_TEXT: "no parallel text",
    TOO_FEW: "too few parallel sentences",
    OTHER_KIND: "parallel text of another kind",
    NOT_ALIGNED: "parallel lines that do not match",
    UNTRANSLATED: "parallel text not translated",
}
# What fails in a language.
NOTHING, THRESHOLD, DIRECTION, EVERYWHERE = "nothing", "threshold", "direction", "training_language_too"
TOLERANCE = 0.1  # the balanced accuracy that a monitor may lose in a language and still hold
LEAST_TO_RANK = 5  # languages with labels, to test a predictor
MEASURES = ("auc", "balanced_accuracy", "miss_rate", "false_alarm_rate")
PARALLEL_TEXT, AS_IN_TRAINING, OTHER_LANGUAGES = "parallel_text", "as_in_training", "other_languages"
RIVALS = ("language_cosine", "shared_tokens", "token_cost")
