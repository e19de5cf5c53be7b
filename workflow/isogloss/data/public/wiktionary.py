"""Reads the Open Multilingual Wordnet's Wiktionary files."""

import re
from pathlib import Path

from isogloss.data.files.text import clean
from isogloss.data.frequency import frequency_list, zipf
from isogloss.data.public.writing import is_own_word

# Dictionaries mark stress in Cyrillic words; running text does not.
_STRESS = re.compile("(?<=[\u0400-\u04ff])[\u0300\u0301]")


def read_wiktionary(path: Path, language: str) -> dict[str, list[str]]:
    """Return each synset's words in the tag's script, most frequent first, or else in the file's order."""
    synsets: dict[str, dict[str, None]] = {}
    for line in path.read_text(encoding="utf-8").split("\n"):
        fields = line.split("\t")
        if len(fields) != 3 or not fields[1].endswith(":lemma"):
            continue
        if (word := _STRESS.sub("", clean(fields[2]))) and is_own_word(word, language):
            synsets.setdefault(fields[0], {})[word] = None
    listed = frequency_list(language)
    return {
        synset: sorted(words, key=lambda word: -zipf(word, listed))
        if listed and len(words) > 1
        else list(words)
        for synset, words in synsets.items()
    }
