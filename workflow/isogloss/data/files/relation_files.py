"""Reads a relation, which is two columns of words in one language, and gives its words their meanings."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from isogloss.concepts import ENGLISH
from isogloss.data.files.cells import alternatives, without_article
from isogloss.data.files.columns import read_pairs
from isogloss.data.files.headers import Side
from isogloss.data.files.orthography import as_in_text
from isogloss.data.frequency import homograph_flags
from isogloss.data.lexicon import bundled_synonyms, load_meanings
from isogloss.data.meanings import OwnMeanings
from isogloss.data.relations import RelationWord
from isogloss.data.words import Word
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


def load_relation(
    name: str,
    settings: Mapping[str, Any],
    inputs: Mapping[str, Path],
    mirror: str | None,
    translations: Sequence[Word] = (),
) -> tuple[list[RelationWord], list[str]]:
    """Return the relation's words in the file's order, and notes on how they were read.

    `translations` is the lexicon of the relation's language, unless that is English.
    """
    path, code = inputs["file"], settings.get("written_in") or ENGLISH
    usual = f"{_USUAL_LABELS[ENGLISH]} {_USUAL_LABELS.get(code.partition('-')[0], '')} {name.casefold()}"
    labels = Side(usual=re.findall(r"[^\W\d_]+", usual))
    rows, notes = read_pairs(
        path, settings["encoding"], "relation", settings.get("columns"), (labels, labels)
    )
    meanings, cells = load_meanings(settings, inputs, mirror), [cell for _, pair in rows for cell in pair]
    own = OwnMeanings.of(bundled_synonyms(code, inputs, meanings), (word[:2] for word in translations))
    uncased = meanings.has_lost_capitals(cells) if code == ENGLISH else all(x == x.lower() for x in cells)

    def spelling_and_meaning(typed: str) -> tuple[str, str]:
        text = as_in_text(without_article(typed, code), code)
        if code != ENGLISH:
            return own.understand(text, uncased)
        sense = meanings.sense(text, uncased)
        # BATS writes `paris`, but the token that means the city is `Paris`.
        return sense.english if uncased or text.lower().startswith("to ") else text, sense.meaning

    words: dict[RelationWord, None] = {}
    for _, pair in rows:
        sides = [list(map(spelling_and_meaning, alternatives(cell, code))) for cell in pair]
        item = ":".join(meaning or f"{code}/{text}" for (text, meaning), *_ in sides)
        words |= {RelationWord(item, side, *word): None for side in (0, 1) for word in sides[side]}
    if code == ENGLISH:
        return list(words), notes
    if alone := list(dict.fromkeys(word.text for word in words if not word.meaning)):
        notes.append(
            f"{path}: {len(alone)} of its words have several meanings or none in the lexicon, so they count "
            f"in {english_name(code)} only: {', '.join(alone[:8])}{', …' * (len(alone) > 8)}."
        )
    flags = homograph_flags([word.text for word in words], code)
    return [word._replace(homograph=flag) for word, flag in zip(words, flags, strict=True)], notes
