import unicodedata
from collections import Counter

import numpy as np
import pytest

from isogloss.data.cipher import draw_key, encipher, letter_groups
from support.scripts import bundled_sentences


def enciphered(texts, seed=0):
    key = draw_key(letter_groups(texts), np.random.default_rng(seed))
    return [encipher(text, key) for text in texts]


@pytest.mark.parametrize("code", ["en", "de", "pl", "ru"])
def test_words_are_destroyed_and_letter_statistics_kept(code):
    real = bundled_sentences(code)
    before, after = " ".join(real), " ".join(enciphered(real))
    assert len({*before.split()} & {*after.split()}) < 0.15 * len({*before.split()})
    assert [(c.isupper(), c.isalpha() or c) for c in before] == [
        (c.isupper(), c.isalpha() or c) for c in after
    ]
    counts, swapped = Counter(before.lower()), Counter(after.lower())
    assert sorted(counts.values()) == sorted(swapped.values())
    assert all(counts[c] / 4 <= swapped[c] <= 4 * counts[c] for c in counts)


@pytest.mark.parametrize(
    ("text", "alike"),
    [
        ("aeiou bcdfg", lambda letter: letter in "aeiou"),
        ("аеиоу бвгдж abc", lambda letter: (letter.isascii(), letter in "аеиоуa")),
        ("אבגדה ךםןףץ", lambda letter: letter in "ךםןףץ"),
        ("কখগ অআই কা কী কু কূ ক্", lambda letter: (unicodedata.category(letter), letter in "অআই", letter == "্")),
        ("国王住在城 ひらがなと 왕의성은다", lambda letter: unicodedata.name(letter).split()[0]),
    ],
)
def test_a_letter_is_swapped_only_with_one_of_its_kind(text, alike):
    made = [enciphered([text], seed)[0] for seed in range(10)]
    assert len(set(made)) > 5
    assert all(list(map(alike, each)) == list(map(alike, text)) for each in made)


def test_letters_with_odd_capitals_survive():
    for text in enciphered(["İstanbul ıslak Straße ΟΔΟΣ οδός ǅ ŉ 1984"], seed=1):
        assert text.count(" ") == 7
        assert text.endswith("1984")
