"""Reads a relation: two columns of English words."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from isogloss.concepts import ENGLISH
from isogloss.data.files.cells import alternatives, without_article
from isogloss.data.files.columns import read_columns
from isogloss.data.lexicon import load_meanings
from isogloss.data.relations import RelationWord

_USUAL_LABELS = frozenset(
    {"male", "female", "masculine", "feminine", "country", "capital", "city", "singular", "plural"}
    | {"present", "past", "base", "positive", "negative", "comparative", "superlative", "antonym"}
    | {"noun", "verb", "adjective", "adverb", "english"}
)


def load_relation(
    name: str, settings: Mapping[str, Any], inputs: Mapping[str, Path], mirror: str | None
) -> tuple[list[RelationWord], list[str]]:
    """The relation's words, and notes on what was passed over."""
    labels = _USUAL_LABELS | set(re.findall(r"[a-z]+", name.lower()))
    columns = read_columns(inputs["file"], settings["encoding"], "relation", (labels, labels))
    meanings = load_meanings(settings, inputs, mirror)
    uncased = meanings.has_lost_capitals([cell for entry in columns.entries for cell in entry[1:]])
    words: dict[RelationWord, None] = {}
    for entry in columns.entries:
        sides = [
            [without_article(text, ENGLISH) for text in alternatives(cell, ENGLISH)] for cell in entry[1:]
        ]
        senses = [[meanings.sense(text, uncased) for text in side] for side in sides]
        item = ":".join(side[0].meaning for side in senses)
        for side, (texts, found) in enumerate(zip(sides, senses, strict=True)):
            for text, sense in zip(texts, found, strict=True):
                # BATS writes `paris`, but the token that means the city is `Paris`.
                english = sense.english if uncased or text.lower().startswith("to ") else text
                words[RelationWord(item, side, english, sense.meaning)] = None
    return sorted(words, key=lambda word: word[:2]), columns.notes
