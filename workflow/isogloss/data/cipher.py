"""Substitution ciphers, which keep a text's script and letter statistics but destroy its words.

A key swaps letters of similar frequency within one script, vowels with vowels, and keeps their case.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np
import regex

Key = dict[int, str]  # for `str.translate`
_VOWELS = frozenset("aeiouyæøœəɛɔıαεηιουωаеиоуыэюяієәөүұաեէըիոօაეიოუ")
_INDIC_VOWEL = regex.compile(r"[\p{InSC=Vowel_Independent}\p{InSC=Vowel_Dependent}]")
_GROUP_SIZE = 5
_MOST_UNLIKE = 4  # no letter of a group is more than this many times as frequent as another


def _kind(letter: str) -> tuple[object, ...]:
    """Return the letter's class. Swapping only within a class keeps the text looking like real writing."""
    name = unicodedata.name(letter, "")
    is_vowel = unicodedata.normalize("NFD", letter)[0] in _VOWELS or bool(_INDIC_VOWEL.match(letter))
    # A vowel sign stays a sign, and a form that ends a word, as in Hebrew and Greek, stays at the end.
    shape = unicodedata.category(letter), unicodedata.combining(letter), "FINAL" in name
    return name.partition(" ")[0], is_vowel, *shape


def _small(letter: str) -> str:
    return letter.lower()[0]


def letter_groups(texts: Iterable[str]) -> list[list[str]]:
    """Return the texts' lowercase letters, in groups of one class and of similar frequency."""
    counts: Counter[str] = Counter()
    for character, count in Counter("".join(texts)).items():
        if unicodedata.category(character)[0] in "LM":
            counts[_small(character)] += count
    kinds: dict[tuple[object, ...], list[list[str]]] = {}
    for letter in sorted(counts, key=lambda letter: (-counts[letter], letter)):
        groups = kinds.setdefault(_kind(letter), [])
        if (
            groups
            and len(groups[-1]) < _GROUP_SIZE
            and counts[groups[-1][0]] <= _MOST_UNLIKE * counts[letter]
        ):
            groups[-1].append(letter)
        else:
            groups.append([letter])
    return [group for groups in kinds.values() for group in groups]


def draw_key(groups: Iterable[list[str]], rng: np.random.Generator) -> Key:
    """Draw a key that permutes the letters of each group at random.

    A letter may map to itself. Otherwise two keys would agree with each other more often than with the
    original, and any text at all would differ from its enciphered versions.
    """
    key: Key = {}
    for group in groups:
        for letter, place in zip(group, rng.permutation(len(group)).tolist(), strict=True):
            capital, other = letter.upper(), group[place]
            if len(capital) == 1:
                key.setdefault(ord(capital), other.upper()[0])
            key[ord(letter)] = other
    return key


def encipher(text: str, key: Key) -> str:
    return unicodedata.normalize("NFC", text.translate(key))
