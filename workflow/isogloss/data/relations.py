"""The two sides of a relation in one language."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from isogloss.concepts import ENGLISH
from isogloss.data.words import Word, by_meaning
from isogloss.storage.tables import read_table, write_table

Sides = tuple[list[Word], list[Word]]


class RelationWord(NamedTuple):
    item: str  # the pair that it belongs to, which serves as its meaning from here on
    side: int
    english: str
    meaning: str


def write_relation(path: Path, words: Iterable[RelationWord]) -> None:
    write_table(path, RelationWord._fields, (word._asdict() for word in words))


def read_relation(path: Path) -> list[RelationWord]:
    return [RelationWord(r["item"], int(r["side"]), r["english"], r["meaning"]) for r in read_table(path)]


def translate_relation(
    relation: Sequence[RelationWord], language: str, translations: Sequence[Word]
) -> Sides:
    """In English the file's own words, and elsewhere those of their meanings."""
    known = by_meaning(translations)
    found: dict[tuple[str, int], dict[str, Word]] = {}
    for entry in relation:
        words = found.setdefault((entry.item, entry.side), {})
        for word in [Word("", entry.english, 0)] if language == ENGLISH else known.get(entry.meaning, []):
            words.setdefault(word.text, word._replace(meaning=entry.item, place=len(words)))
    first, second = (
        [word for (_, side), words in found.items() if side == wanted for word in words.values()]
        for wanted in (0, 1)
    )
    return first, second


def lower_and_upper(lexicon: Sequence[Word], language: str) -> Sides:
    """The lower-case and the capitalised form of each word that has both."""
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
