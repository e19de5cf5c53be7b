import numpy as np
import pytest

from isogloss.data.common_words import unshared_share
from isogloss.data.distinct import are_distinct
from isogloss.data.sentence_tokens import SentenceTokens, equal_amounts, equalised
from support.scripts import bundled_sentences


def text_of(lengths):
    """Each token is the number of its sentence."""
    return SentenceTokens(np.arange(len(lengths), dtype=np.int32).repeat(lengths), np.array(lengths))


@pytest.mark.parametrize("longer", [[20] * 1300, [200] * 65, [1, 400, 0] * 50])
def test_the_longer_text_is_cut_to_the_shorter_whatever_its_lines_hold(longer):
    short, long = equalised([text_of([20] * 65), text_of(longer)], seed=0)
    assert len(short.tokens) == 1300
    assert abs(len(long.tokens) - 1300) <= max(longer) / 2
    assert all(count == longer[sentence] for sentence, count in long.counts().items())


def test_translations_stay_side_by_side_as_far_as_they_go():
    terse, wordy, wordier = equal_amounts([text_of([n] * 100) for n in (10, 12, 20)], seed=0)
    assert terse.all()
    assert (wordier <= wordy).all()


def test_blocks_are_runs_of_whole_sentences():
    counts = text_of([1, 2, 3, 4]).block_counts(2, np.arange(4))
    assert counts.tolist() == [[1, 2, 0, 0], [0, 0, 3, 4]]


def test_samples_share_their_commonest_words_and_languages_do_not():
    english, spanish, portuguese = map(bundled_sentences, ("en", "es", "pt"))
    assert unshared_share([english[:50], english[50:]]) < 0.1
    assert unshared_share([english, [text.upper() for text in english]]) == 0
    assert unshared_share([spanish[:50], portuguese[50:]]) > 0.3
    assert unshared_share([["a b"] * 9, ["b c"] * 9]) == 0.5
    assert unshared_share([["我的书"] * 9, ["书的我"] * 9]) == 0  # and not two words of three characters


@pytest.mark.parametrize(
    ("word", "language", "others", "expected"),
    [
        ("como", "pt", ["es"], False),
        ("como", "pt", ["de"], True),
        ("não", "pt", ["es", "fr"], True),
        ("como", "pt", ["pt-BR"], True),  # one list of frequencies serves both
        ("como", "gl", ["es"], False),  # wordfreq lacks Galician
        ("xxqz", "gl", ["es"], True),
    ],
)
def test_a_word_of_another_language_of_the_study_is_not_distinct(word, language, others, expected):
    assert are_distinct({code: [] for code in others} | {language: [word]})[language] == [expected]
