import pytest

from isogloss.data.cognates import look_alike
from isogloss.data.exclusive import exclusive_tokens
from isogloss.data.selection import select_pairs
from isogloss.data.words import NOT_SINGLE_TOKEN, Word


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("house", "Haus", True),
        ("water", "eau", False),
        ("hand", "Hund", True),
        ("milk", "melt", True),  # exactly half
        ("ÉTÉ", "ete", True),
        ("Fuß", "fuss", True),
        ("mama", "мама", False),
        ("कि", "कुल", False),
    ],
)
def test_what_looks_alike(one, other, alike):
    assert look_alike(one, other) == look_alike(other, one) == alike


def test_a_look_alike_goes_before_pairs_are_chosen_so_a_synonym_takes_its_place():
    english = [Word("car", "auto", 0, token=1), Word("hand", "hand", 0, token=2)]
    german = [
        Word("car", "Auto", 0, token=3),
        Word("car", "Wagen", 1, token=4),
        Word("hand", "Hand", 0, token=5),
    ]
    assert [pair.target_word for pair in select_pairs(english, german, "keep", 0).pairs] == ["Auto", "Hand"]
    selection = select_pairs(english, german, "keep", 0, drop_cognates=True)
    assert [pair.target_word for pair in selection.pairs] == ["Wagen"]
    assert [outcome for _, outcome in selection.outcomes] == ["cognate", "kept", "cognate"]


def test_a_vertex_loses_what_any_other_language_spells_alike_for_the_same_meaning():
    words = {
        "de": [
            Word("night", "Nacht", 0, token=1),
            Word("dog", "Hund", 0, token=2),
            Word("eight", "acht", 0, token=3),
        ],
        "en": [Word("dog", "dog", 0, token=4), Word("hand", "hand", 0, token=5)],
        "sv": [Word("night", "natt", 0, loss=NOT_SINGLE_TOKEN)],
    }
    own = exclusive_tokens(words, "keep", 0, drop_cognates=True)
    assert {code: [each.text for each in tokens] for code, tokens in own.items()} == {
        "de": ["Hund", "acht"],
        "en": ["dog", "hand"],
        "sv": [],
    }
