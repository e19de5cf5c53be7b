"""A language's words by meaning, from any source."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from isogloss.concepts import ENGLISH
from isogloss.data.files.cells import alternatives, without_article
from isogloss.data.files.columns import read_pairs
from isogloss.data.files.headers import NAME_THEM, Side, numeric_columns
from isogloss.data.files.orthography import as_in_text
from isogloss.data.frequency import homograph_flags
from isogloss.data.meanings import Meanings, Sense, bundled_rows
from isogloss.data.public.downloads import obtain
from isogloss.data.public.sources import BUNDLED, NONE, WIKTIONARY
from isogloss.data.public.wiktionary import read_wiktionary
from isogloss.data.words import Word
from isogloss.errors import file_error
from isogloss.languages import column_names

Synonyms = list[tuple[str, str]]  # (meaning, word), the best word of a meaning first


class UserList(NamedTuple):
    rows: list[tuple[Sense, str]]  # an English word and its translation
    notes: list[str]


@dataclass(frozen=True)
class Lexicon:
    words: list[Word]
    english: list[Word]  # the English words that a user's list adds
    translations: list[Word]  # for relations: the bundled words first, then the lexicon's


def ranked(synonyms: Iterable[tuple[str, str]], language: str) -> list[Word]:
    """Return the distinct words with their ranks and homograph flags, sorted by meaning."""
    places: dict[str, dict[str, int]] = {}
    for meaning, text in synonyms:
        known = places.setdefault(meaning, {})
        known.setdefault(text, len(known))
    words = [(meaning, *each) for meaning in sorted(places) for each in places[meaning].items()]
    flags = homograph_flags([text for _, text, _ in words], language)
    return [Word(*word, flag) for word, flag in zip(words, flags, strict=True)]


def load_meanings(settings: Mapping[str, Any], inputs: Mapping[str, Path], mirror: str | None) -> Meanings:
    pin = settings.get("english_pin")
    return Meanings.read(inputs["meanings"], read_wiktionary(obtain(pin, mirror), ENGLISH) if pin else None)


def read_user_list(path: Path, language: str, settings: Mapping[str, Any], meanings: Meanings) -> UserList:
    """Read a user's lexicon, giving each English word its sense and each translation its usual spelling."""
    english_names, names, wider = column_names(language)
    labels = Side(english_names), Side(names, wider)
    pairs, notes = read_pairs(path, settings["encoding"], "lexicon", settings.get("columns"), labels)
    for place in numeric_columns(pairs):
        shown = ", ".join(cells[place] for _, cells in pairs[:3])[:40]
        raise file_error(path, pairs[0][0], f"a column of words holds numbers ({shown}). {NAME_THEM}")
    uncased, rows = meanings.has_lost_capitals([first for _, (first, _) in pairs]), []
    for _, (first, second) in pairs:
        typed = alternatives(second, language)
        words = [without_article(text, language) for text in typed]
        for english in alternatives(as_in_text(first, ENGLISH), ENGLISH):
            sense = meanings.sense(without_article(english, ENGLISH, words != typed), uncased)
            rows += [(sense, as_in_text(word, language)) for word in words]
    return UserList(rows, notes)


def bundled_synonyms(language: str, inputs: Mapping[str, Path], meanings: Meanings) -> Synonyms:
    if language == ENGLISH:
        return [(sense.meaning, sense.english) for sense, _ in meanings.bundled.values()]
    rows = bundled_rows(inputs["bundled"]) if "bundled" in inputs else ()
    return [(meanings.sense(english).meaning, word) for english, word in rows]


def load_lexicon(
    language: str, settings: Mapping[str, Any], inputs: Mapping[str, Path], mirror: str | None
) -> Lexicon:
    meanings = load_meanings(settings, inputs, mirror)
    bundled = bundled_synonyms(language, inputs, meanings)
    brought: Synonyms = []
    if settings["source"] == BUNDLED:
        own = bundled
    elif settings["source"] == NONE:
        own = []
    elif settings["source"] == WIKTIONARY:
        synsets = read_wiktionary(obtain(settings["pin"], mirror), language)
        own = [(synset, word) for synset, words in synsets.items() for word in words]
    else:
        rows = read_user_list(inputs["file"], language, settings, meanings).rows
        own = [(sense.meaning, word) for sense, word in rows]
        brought = [(sense.meaning, sense.english) for sense, _ in rows]
    return Lexicon(ranked(own, language), ranked(brought, ENGLISH), ranked(bundled + own, language))
