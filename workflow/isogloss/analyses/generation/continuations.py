"""The names that the tables of generated text use."""

Text = dict[str, str]  # a row of a table of texts

UNSTEERED, FINAL, RESIDUAL, PROMPT, RANDOM = "none", "final", "residual", "prompt", "random"
ANSWER_ONLY, NORM_KEPT, WITH_PROMPT = VARIATIONS = ("residual_answer", "residual_norm", "residual_prompt")
METHODS = (UNSTEERED, FINAL, RESIDUAL, PROMPT, RANDOM, *VARIATIONS)
BY_LAYER = (RESIDUAL, RANDOM, *VARIATIONS)  # the methods that steer at a layer
METHOD_NAMES = {
    UNSTEERED: "no steering",
    PROMPT: "asking",
    FINAL: "the paper's steering vector",
    RESIDUAL: "the difference of means",
    ANSWER_ONLY: "the difference on the answer alone",
    NORM_KEPT: "the difference with the norm kept",
    WITH_PROMPT: "the difference and asking",
    RANDOM: "a random vector",
}
QUESTION, CONTINUATION = "question", "continuation"  # how a model is prompted
UNKNOWN_LANGUAGE, TOO_FEW_PROMPTS, NO_WORD_TEST = "unknown_language", "too_few_prompts", "no_word_test"
NO_ENCODER, ENCODER_LACKS_LANGUAGE = "no_encoder", "encoder_lacks_language"
LOW_CEILING = "low_ceiling"
NO_ANSWER = "no_answer"  # the outcome of a text that ended in its reasoning, and the status where most did
TARGET, SOURCE, OTHER, TOO_SHORT, LOOPING = OUTCOMES = ("target", "source", "other", "too_short", "looping")
TRUE, FALSE = "true", "false"  # a verdict in a table
TEXT_COLUMNS = (
    *("source", "target", "method", "layer", "alpha", "fold", "context"),
    *("prompt", "text", "repetition", "log_likelihood"),
)

CEILING, FLOOR = "ceiling", "floor"  # the kinds of fluent reference text that the judges are tested on
REFERENCE_COLUMNS = ("source", "target", "kind", "fold", "prompt", "text")


def said(holds: bool) -> str:
    return TRUE if holds else FALSE


def one_line(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
