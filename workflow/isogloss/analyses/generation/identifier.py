"""Identifies a text's language with py3langid, among all its languages and not only the study's."""

from functools import cache

from langcodes.data_dicts import MACROLANGUAGES
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from isogloss.languages import script_of

_KNOWN_AS = {"nb": "no", "fil": "tl"}


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE)


def identifiable_as(code: str) -> str | None:
    """Return what `identify` calls this language, or None if it does not know the language in this script."""
    base = code.partition("-")[0]
    if base != "zh" and script_of(code) != script_of(base):
        return None
    name = _KNOWN_AS.get(base, base)
    return name if name in _identifier().nb_classes else None


@cache
def identify(text: str) -> str:
    return str(_identifier().classify(text)[0]) if any(map(str.isalpha, text)) else "unknown"


def written_form_of(name: str) -> str | None:
    """Return the macrolanguage of a variety that `identify` named. It calls one Chinese sentence in seven Wu.

    A language with a two-letter code, such as Indonesian within Malay, is a written standard of its own.
    """
    return MACROLANGUAGES.get(name) if len(name) > 2 else None
