"""Reads the Open Multilingual Wordnet's Wiktionary files."""

import re
from pathlib import Path

from isogloss.data.files.text import clean
from isogloss.data.frequency import frequency_list, zipf

# Dictionaries mark stress in Cyrillic words; running text does not.
_STRESS = re.compile("(?<=[\u0400-\u04ff])[\u0300\u0301]")


def read_wiktionary(path: Path, language: str) -> dict[str, list[str]]:
    """Each synset's words, the most frequent first, or as filed where wordfreq lacks the language."""
    synsets: dict[str, dict[str, None]] = {}
    for line in path.read_text(encoding="utf-8").split("\n"):
        fields = line.split("\t")
        if len(fields) == 3 and fields[1].endswith(":lemma") and (word := _STRESS.sub("", clean(fields[2]))):
            synsets.setdefault(fields[0], {})[word] = None
    listed = frequency_list(language)
    return {
        synset: sorted(words, key=lambda word: -zipf(word, listed))
        if listed and len(words) > 1
        else list(words)
        for synset, words in synsets.items()
    }
