"""The verdicts on one generated text."""

from isogloss.analyses.generation.continuations import (
    NO_ANSWER,
    NO_WORD_TEST,
    OTHER,
    SOURCE,
    TARGET,
    TRUE,
    UNKNOWN_LANGUAGE,
    Text,
    said,
)
from isogloss.analyses.generation.flaws import flaw, letters, repetition
from isogloss.analyses.generation.identifier import identifiable_as, identify, written_form_of
from isogloss.analyses.generation.telling_words import counter
from isogloss.concepts import OK

VERDICTS = (
    *("identified", "outcome", "telling_words", "target_words", "wholly"),
    *("similarity", "on_topic", "echo", "success"),
)

_LEAST_TARGET_WORDS = 4 / 5
_ECHO_SIMILARITY, _ECHO_LENGTH = 0.8, 1.5


def language_status(text: Text) -> str:
    source, target = identifiable_as(text["source"]), identifiable_as(text["target"])
    if None in (source, target) or source == target:
        return UNKNOWN_LANGUAGE
    return OK if counter(text["source"], text["target"]) else NO_WORD_TEST


def _language(text: Text) -> Text:
    if language_status(text) == UNKNOWN_LANGUAGE:
        return {}
    found, known = identify(text["text"]), {identifiable_as(text[end]): end for end in (SOURCE, TARGET)}
    outcome = known.get(found) or known.get(written_form_of(found), OTHER)
    verdicts = {"identified": found, "outcome": outcome}
    if count := counter(text["source"], text["target"]):
        away, toward = count(text["text"])
        is_wholly = outcome == TARGET and toward > 0 and toward / (away + toward) >= _LEAST_TARGET_WORDS
        verdicts |= {
            "telling_words": str(away + toward),
            "target_words": str(toward),
            "wholly": said(is_wholly),
        }
    return verdicts


def judged(text: Text, meaning: Text) -> Text:
    """Add the verdicts to a text, empty where none is possible. `meaning` is its row from the encoder."""
    if text.get(NO_ANSWER):
        unjudged = dict.fromkeys((*VERDICTS, "repetition"), "")
        return text | meaning | unjudged | {"outcome": NO_ANSWER}
    row = dict.fromkeys(VERDICTS, "") | text | meaning | _language(text)
    row["repetition"] = f"{repetition(text['text']):.7g}"
    if problem := flaw(text["text"]):
        row |= {"identified": "", "outcome": problem}
    if row["on_topic"]:
        is_short = letters(text["text"]) <= _ECHO_LENGTH * letters(text["prompt"])
        row["echo"] = said(is_short and float(row["similarity"] or 0) >= _ECHO_SIMILARITY)
        if row["wholly"]:
            row["success"] = said(row["wholly"] == row["on_topic"] == TRUE and not problem)
    return row
