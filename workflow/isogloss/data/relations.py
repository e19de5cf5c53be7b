"""The two sides of a relation in one language."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from isogloss.concepts import ENGLISH
from isogloss.data.meanings import english_word
from isogloss.data.words import CLEAR, Word, by_meaning
from isogloss.storage.tables import read_table, write_table

_ENGLISH_COLUMNS = ("item", "side", "english", "meaning")

Sides = tuple[list[Word], list[Word]]


class RelationWord(NamedTuple):
    item: str  # the word pair that it belongs to, which later steps use as its meaning
    side: int
    text: str  # in the relation's own language
    meaning: str  # empty for a word that is used in that language only
    homograph: str = CLEAR


def write_relation(path: Path, words: Iterable[RelationWord], written_in: str = ENGLISH) -> None:
    columns = _ENGLISH_COLUMNS if written_in == ENGLISH else RelationWord._fields
    write_table(path, columns, (dict(zip(columns, word, strict=False)) for word in words))


def read_relation(path: Path) -> list[RelationWord]:
    return [
        RelationWord(item, int(side), *others) for item, side, *others in map(dict.values, read_table(path))
    ]


def translate_relation(
    relation: Sequence[RelationWord], language: str, translations: Sequence[Word], written_in: str = ENGLISH
) -> Sides:
    """Return the relation's two sides in `language`: the file's own words, or their `translations`."""
    known = by_meaning(translations)

    def translate(entry: RelationWord) -> list[Word]:
        if language == written_in:
            return [Word("", entry.text, 0, entry.homograph)]
        if language == ENGLISH and entry.meaning not in known and (brought := english_word(entry.meaning)):
            return [Word("", brought, 0)]  # a word that a user's list added
        return known.get(entry.meaning, [])

    found: dict[tuple[str, int], dict[str, Word]] = {}
    for entry in relation:
        words = found.setdefault((entry.item, entry.side), {})
        for word in translate(entry):
            words.setdefault(word.text, word._replace(meaning=entry.item, place=len(words)))
    first, second = (
        [word for (_, side), words in found.items() if side == wanted for word in words.values()]
        for wanted in (0, 1)
    )
    return first, second


def lower_and_upper(lexicon: Sequence[Word], language: str) -> Sides:
    """Return the lower-case and the capitalised form of each word that has both."""
    dotted = language.partition("-")[0] in ("tr", "az")  # where i pairs with İ, and ı with I
    lowers, uppers = [], []
    for word in lexicon:
        lower = (word.text.replace("İ", "i").replace("I", "ı") if dotted else word.text).lower()
        upper = ("İ" if dotted and lower[0] == "i" else lower[0].title()) + lower[1:]
        if language.startswith("nl") and lower.startswith("ij"):
            upper = "IJ" + lower[2:]
        if upper != lower:
            lowers.append(word._replace(text=lower))
            uppers.append(word._replace(text=upper))
    return lowers, uppers
