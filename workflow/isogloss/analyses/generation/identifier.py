"""The language of a text, by py3langid, which chooses among all that it knows whatever the study has."""

from functools import cache

from langcodes.data_dicts import MACROLANGUAGES
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from isogloss.languages import script_of

_KNOWN_AS = {"nb": "no", "fil": "tl"}


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE)


def identifiable_as(code: str) -> str | None:
    """What `identify` answers for this language, or None where it does not know it in this script."""
    base = code.partition("-")[0]
    if base != "zh" and script_of(code) != script_of(base):
        return None
    name = _KNOWN_AS.get(base, base)
    return name if name in _identifier().nb_classes else None


@cache
def identify(text: str) -> str:
    return str(_identifier().classify(text)[0]) if any(map(str.isalpha, text)) else "unknown"


def written_form_of(name: str) -> str | None:
    """The language of which `identify` has named a variety: it calls one Chinese sentence in seven Wu.

    A language with a two-letter code, as Indonesian has beside Malay, is a written standard of its own.
    """
    return MACROLANGUAGES.get(name) if len(name) > 2 else None
