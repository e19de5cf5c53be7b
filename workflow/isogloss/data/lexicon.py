"""A language's words by meaning, from any source."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from isogloss.concepts import ENGLISH
from isogloss.data.files.cells import alternatives, has_remark, without_article
from isogloss.data.files.columns import Entry, read_columns
from isogloss.data.frequency import homograph_flag
from isogloss.data.meanings import Meanings, Sense, bundled_rows
from isogloss.data.public.downloads import obtain
from isogloss.data.public.sources import BUNDLED, NONE, WIKTIONARY
from isogloss.data.public.wiktionary import read_wiktionary
from isogloss.data.words import Word
from isogloss.errors import file_error

_NUMBER = re.compile(r"[^\W\d]{0,5}[-_]?\d{3,}|[-+#]?\d[\d.,:%/ -]*")  # or an id, such as w001

Synonyms = list[tuple[str, str]]  # (meaning, word), the best word of a meaning first


@dataclass(frozen=True)
class UserList:
    rows: list[tuple[Sense, str]] = field(default_factory=list)  # an English word and its translation
    notes: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)  # the cells that the rows come from


@dataclass(frozen=True)
class Lexicon:
    words: list[Word]
    english: list[Word]  # what a user's list brings
    translations: list[Word]  # for relations: the bundled words first, then the lexicon's


def ranked(synonyms: Iterable[tuple[str, str]], language: str) -> list[Word]:
    """Words with their places and homograph flags, without repeats, sorted by meaning."""
    places: dict[str, dict[str, int]] = {}
    for meaning, text in synonyms:
        known = places.setdefault(meaning, {})
        known.setdefault(text, len(known))
    return [
        Word(meaning, text, place, homograph_flag(text, language))
        for meaning in sorted(places)
        for text, place in places[meaning].items()
    ]


def load_meanings(settings: Mapping[str, Any], inputs: Mapping[str, Path], mirror: str | None) -> Meanings:
    pin = settings.get("english_pin")
    return Meanings.read(inputs["meanings"], read_wiktionary(obtain(pin, mirror), ENGLISH) if pin else None)


def read_user_list(path: Path, language: str, settings: Mapping[str, Any], meanings: Meanings) -> UserList:
    columns = read_columns(
        path, settings["encoding"], "lexicon", settings["column_names"], settings.get("columns")
    )
    for cells in ([entry.first for entry in columns.entries], [entry.second for entry in columns.entries]):
        if sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > 0.9 * len(cells):
            raise file_error(
                path,
                columns.entries[0].line,
                f"a column that was read as words holds numbers ({', '.join(cells[:3])[:40]}). Name the two "
                "to read beside the file in the config, English first: `columns: [2, 3]`.",
            )
    uncased = meanings.has_lost_capitals([entry.first for entry in columns.entries])
    rows = []
    for entry in columns.entries:
        typed = alternatives(entry.second, language)
        words = [without_article(text, language) for text in typed]
        for english in alternatives(entry.first, ENGLISH):
            sense = meanings.sense(without_article(english, ENGLISH, words != typed), uncased)
            rows += [(sense, word) for word in words]
    remarks = [entry.line for entry in columns.entries if has_remark(entry.first)]
    ignored = (
        f"{path}: remarks on English words (first: line {min(remarks, default=0)}) do not choose a sense."
    )
    return UserList(rows, columns.notes + [ignored] * bool(remarks), columns.entries)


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
