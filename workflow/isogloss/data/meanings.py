"""The keys that join lexicons: a WordNet 3.0 synset id, or else an English word."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

_SYNSET = re.compile(r"\d+-[a-z]")


class Sense(NamedTuple):
    english: str  # as the bundled lexicon spells it, where it has the word
    meaning: str
    known: bool = True  # false if the word matches no known meaning


def english_word(meaning: str) -> str:
    """Return the English word that names a meaning, or an empty string for a synset."""
    return "" if _SYNSET.fullmatch(meaning) else meaning.removeprefix("to ")


def bundled_rows(path: Path) -> Iterator[list[str]]:
    """Return the rows of a bundled file, without its comments and header."""
    lines = [line for line in path.read_text(encoding="utf-8").splitlines() if line and line[0] != "#"]
    return (line.split("\t") for line in lines[1:])


@dataclass(frozen=True)
class Meanings:
    bundled: dict[str, tuple[Sense, str]]  # by case-folded English word, with its word class
    only_synsets: dict[str, str]  # of the English words that have just one in Wiktionary

    @classmethod
    def read(cls, english: Path, wiktionary: Mapping[str, Sequence[str]] | None = None) -> "Meanings":
        bundled = {
            word.casefold(): (Sense(word, word if synset == "-" else synset), word_class)
            for word, word_class, _, synset in bundled_rows(english)
        }
        synsets: dict[str, list[str]] = {}
        for synset, words in (wiktionary or {}).items():
            for word in words:
                synsets.setdefault(word, []).append(synset)
        return cls(bundled, {word: found[0] for word, found in synsets.items() if len(found) == 1})

    def sense(self, english: str, uncased: bool = False) -> Sense:
        """Return the single sense of an English word in a list. Taking all would make `queen` a card too.

        Lower-case `turkey` is the country only with `uncased`, which is for a list that has lost its
        capitals.
        """
        english = unicodedata.normalize("NFKC", english)  # full-width letters, and a PDF's ligatures
        is_verb = english.lower().startswith("to ") and english.count(" ") == 1
        word = english[3:] if is_verb else english
        if word.casefold() in self.bundled:
            sense, word_class = self.bundled[word.casefold()]
            lacks_capital = word.islower() and not sense.english.islower() and not uncased
            if not lacks_capital and (word_class == "verb" or not is_verb):
                return sense
            # This is not the bundled sense, whose key may be the bare word, so it needs another key.
            return Sense(word, english, known=False)
        synset = self.only_synsets.get(word)
        if synset and (synset.endswith("-v") or not is_verb):
            return Sense(word, synset)
        return Sense(word, word, known=False)

    def is_noun(self, sense: Sense) -> bool:
        return self.bundled.get(sense.english.casefold()) == (sense, "noun")

    def has_lost_capitals(self, words: Sequence[str]) -> bool:
        """Return whether a list has many names but no capitals, like BATS's files of countries."""
        names = sum(self.sense(word, uncased=True).english != word for word in words if word in self.bundled)
        return names >= len(words) / 4 and all(word == word.lower() for word in words)


@dataclass(frozen=True)
class OwnMeanings:
    """The meanings of the words of a language other than English."""

    meanings: dict[str, set[str]]
    spellings: dict[str, set[str]]  # by lower-case word

    @classmethod
    def of(cls, bundled: Iterable[tuple[str, str]], lexicon: Iterable[tuple[str, str]]) -> "OwnMeanings":
        """Index two lists of (meaning, word). A word in the bundled lexicon gets only its bundled senses."""
        meanings: dict[str, set[str]] = {}
        for synonyms in (lexicon, bundled):
            found: dict[str, set[str]] = {}
            for meaning, word in synonyms:
                found.setdefault(word, set()).add(meaning)
            meanings |= found
        spellings: dict[str, set[str]] = {}
        for word in meanings:
            spellings.setdefault(word.lower(), set()).add(word)
        return cls(meanings, spellings)

    def understand(self, word: str, uncased: bool) -> tuple[str, str]:
        """Return the word's spelling, and its meaning if it has exactly one.

        With `uncased`, for a list that has lost its capitals, `könig` takes the lexicon's spelling.
        """
        listed, *others = {word} & self.meanings.keys() or self.spellings.get(word.lower(), {word})
        if others or (word.islower() and listed != word and not uncased):
            return word, ""
        meaning, *more = self.meanings.get(listed, {""})
        return listed if uncased else word, "" if more else meaning
