"""Reads a relation: two columns of words in one language."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from isogloss import bundle
from isogloss.concepts import ENGLISH
from isogloss.data.files.cells import alternatives, without_article
from isogloss.data.files.columns import Columns, Entry, read_columns
from isogloss.data.files.suspicions import instead_of_english
from isogloss.data.frequency import homograph_flag
from isogloss.data.lexicon import bundled_synonyms, load_meanings
from isogloss.data.meanings import Meanings, OwnMeanings
from isogloss.data.relations import RelationWord
from isogloss.data.words import Word
from isogloss.errors import UserError, file_error
from isogloss.languages import english_name

# What a header may call a column. Any other is named with `columns:`.
_USUAL_LABELS = {
    "en": "male female masculine feminine country capital city singular plural present past base positive "
    "negative comparative superlative antonym noun verb adjective adverb english",
    "de": "männlich weiblich maskulin feminin land hauptstadt einzahl mehrzahl präsens präteritum wort",
    "es": "masculino femenino país presente pasado palabra",
    "fr": "masculin féminin pays capitale singulier pluriel présent passé mot",
    "it": "maschile femminile paese capitale singolare plurale presente passato parola",
    "nl": "mannelijk vrouwelijk land hoofdstad enkelvoud meervoud woord",
    "pt": "masculino feminino país presente passado palavra",
}
_MOST_NAMED = 8


class RelationFile(NamedTuple):
    words: list[RelationWord]  # in the file's order
    entries: list[Entry]
    notes: list[str]


def _columns(name: str, settings: Mapping[str, Any], path: Path) -> Columns:
    language = settings.get("written_in") or ENGLISH
    usual = f"{_USUAL_LABELS[ENGLISH]} {_USUAL_LABELS.get(language.partition('-')[0], '')}"
    labels = {*usual.split(), *re.findall(r"[^\W\d_]+", name.casefold())}
    return read_columns(path, settings["encoding"], "relation", (labels, labels), settings.get("columns"))


def _words(
    columns: Columns, language: str, understand: Callable[[str], tuple[str, str]]
) -> list[RelationWord]:
    """`understand` gives a word's spelling, and its meaning if it has one."""
    words: dict[RelationWord, None] = {}
    for entry in columns.entries:
        sides = [
            [understand(without_article(text, language)) for text in alternatives(cell, language)]
            for cell in entry[1:]
        ]
        item = ":".join(meaning or f"{language}/{text}" for (text, meaning), *_ in sides)
        for side, found in enumerate(sides):
            words |= dict.fromkeys(RelationWord(item, side, text, meaning) for text, meaning in found)
    return list(words)


def _english_words(columns: Columns, meanings: Meanings) -> list[RelationWord]:
    uncased = meanings.has_lost_capitals([cell for entry in columns.entries for cell in entry[1:]])

    def understand(text: str) -> tuple[str, str]:
        sense = meanings.sense(text, uncased)
        # BATS writes `paris`, but the token that means the city is `Paris`.
        return sense.english if uncased or text.lower().startswith("to ") else text, sense.meaning

    return _words(columns, ENGLISH, understand)


def require_english(path: Path, words: list[RelationWord]) -> None:
    first, second = ([word.text for word in words if word.side == side] for side in (0, 1))
    if (code := instead_of_english(first, second)) is not None:
        looks = f"look {english_name(code)}, not English" if code else "do not look English"
        raise file_error(
            path,
            None,
            f"its words {looks}. Name their language in the config: `{{file: {path}, language: "
            f"{code or 'CODE'}}}`. If they are meant as English, write `language: en`.",
        )


def read_relation_file(
    name: str,
    settings: Mapping[str, Any],
    inputs: Mapping[str, Path],
    mirror: str | None,
    translations: Sequence[Word] = (),
) -> RelationFile:
    """`translations` are those of the relation's language, unless that is English."""
    path, language = inputs["file"], settings.get("written_in") or ENGLISH
    columns, meanings = _columns(name, settings, path), load_meanings(settings, inputs, mirror)
    if language == ENGLISH:
        return RelationFile(_english_words(columns, meanings), columns.entries, columns.notes)
    if path == bundle.relation(path.stem):
        raise UserError(f"The bundled relation {path.stem} is in English. Remove its `language: {language}`.")
    own = OwnMeanings.of(bundled_synonyms(language, inputs, meanings), (word[:2] for word in translations))
    uncased = all(cell == cell.lower() for entry in columns.entries for cell in entry[1:])
    words = [
        word._replace(homograph=homograph_flag(word.text, language))
        for word in _words(columns, language, lambda text: own.understand(text, uncased))
    ]
    alone = list(dict.fromkeys(word.text for word in words if not word.meaning))
    listed = ", ".join(alone[:_MOST_NAMED]) + (", …" if alone[_MOST_NAMED:] else "")
    note = (
        f"{path}: {len(alone)} of its words have several meanings or none in the lexicon, so they count in "
        f"{english_name(language)} only: {listed}."
    )
    return RelationFile(words, columns.entries, columns.notes + [note] * bool(alone))


def load_relation(
    name: str,
    settings: Mapping[str, Any],
    inputs: Mapping[str, Path],
    mirror: str | None,
    translations: Sequence[Word] = (),
) -> tuple[list[RelationWord], list[str]]:
    """The relation's words by pair and side, and notes on how they were read."""
    words, _, notes = read_relation_file(name, settings, inputs, mirror, translations)
    return sorted(words, key=lambda word: word[:2]), notes
