"""Finds the words in one cell of a user's list, without articles, remarks and grammar."""

import html
import re

_ARTICLES = {
    "ca": "el la els les un una l'",
    "da": "en et at",
    "de": "der die das ein eine",
    "el": "ο η το οι τα",
    "en": "the",
    "es": "el la los las un una",
    "fr": "le la les un une l'",
    "hu": "a az",
    "it": "il lo la i gli le un uno una l' un'",
    "nb": "en ei et å",
    "nl": "de het een",
    "nn": "ein ei eit å",
    "no": "en ei et å",
    "pt": "o a os as um uma",
    "ro": "a un o",
    "sv": "en ett att",
}
_REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}")
_LINE_BREAK = re.compile(r"<br\s*/?>|</?(?:div|p|li)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"</?[A-Za-z][^<>]*>|\[sound:[^\]]*\]")


def without_html(cell: str) -> str:
    """Return the text of a flash card's field, with its lines as alternatives."""
    lines = (" ".join(html.unescape(_TAG.sub("", line)).split()) for line in _LINE_BREAK.split(cell))
    return "/".join(filter(None, lines))


def _articles(language: str) -> list[str]:
    return _ARTICLES.get(language.partition("-")[0], "").split()


def _is_grammar(part: str, language: str) -> bool:
    """Return whether this is a grammatical note rather than a synonym, as in `amic/a` or `Haus, das`."""
    is_letter = len(part) == 1 and part.lower() != part.upper()
    return is_letter or part[0] == "-" or part[-1] == "." or part in ("in", "pl", "sg", *_articles(language))


def alternatives(cell: str, language: str) -> list[str]:
    """Return cow and heifer for `cow/heifer (f.)`. A cell of punctuation alone is a word as it stands."""
    parts = [" ".join(part.split()) for part in re.split("[/,;|，；、،]", _REMARK.sub(" ", cell))]
    first, *others = [part for part in parts if part] or [cell]
    return [first, *(part for part in others if not _is_grammar(part, language))]


def without_article(text: str, language: str, indefinite_english: bool = False) -> str:
    """Return Hund for `der Hund`. English `a` is dropped only on request, since `a lot` is not lot."""
    articles = _articles(language) + ["a", "an"] * indefinite_english
    match = re.fullmatch(r"(\w+(?: |['’] ?))(\S+)", text)
    return match[2] if match and match[1].strip().lower().replace("’", "'") in articles else text
