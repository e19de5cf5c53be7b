import unicodedata

import pytest

from isogloss import bundle
from isogloss.data.contexts import cut_points, sample_contexts
from isogloss.data.files.suspicions import lexicon_suspicions, other_language, sentence_suspicions
from isogloss.data.frequency import frequency_list, homograph_flags
from isogloss.data.meanings import Meanings, bundled_rows
from isogloss.data.public.wiktionary import read_wiktionary
from isogloss.data.relations import RelationWord, lower_and_upper, translate_relation
from isogloss.data.sentences import read_sentences
from isogloss.data.words import Word

LANGUAGES = ["da", "de", "es", "fi", "fr", "it", "nl", "pl", "pt", "ru", "sv"]
ENGLISH = {row[0] for row in bundled_rows(bundle.lexicon("en"))}


def columns(language):
    return [list(column) for column in zip(*bundled_rows(bundle.lexicon(language)), strict=True)]


def test_every_file_is_labelled_model_written_and_in_nfc():
    for path in bundle.RESOURCES.glob("*/*"):
        text = path.read_text()
        assert text.startswith("# Model-written"), path
        assert unicodedata.is_normalized("NFC", text), path


def test_each_english_word_has_a_meaning_of_its_own():
    assert len({sense.meaning for sense, _ in Meanings.read(bundle.lexicon("en")).bundled.values()}) == len(
        ENGLISH
    )


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_language_is_large_enough_and_is_what_it_claims(language):
    english, words = columns(language)
    assert set(english) <= ENGLISH
    assert len(set(english)) >= 1000
    assert list(lexicon_suspicions(english, words, 1.0, language)) == []
    sentences = read_sentences(bundle.contexts(language), None)
    assert len(sentences) == len(read_sentences(bundle.contexts("en"), None)) >= 100
    assert list(sentence_suspicions(sentences, language)) == []
    for name, least in (("male-female", 50), ("country-capital", 60)):
        assert sum(set(pair) <= set(english) for pair in bundled_rows(bundle.relation(name))) >= least


def test_lists_that_are_not_what_they_claim():
    english, dutch = columns("nl")
    assert "look Dutch, not Swedish" in other_language(dutch, "sv")
    assert "look Dutch, not Welsh" in other_language(dutch, "cy")
    assert "look Spanish, not Italian" in other_language(
        columns("it")[1][:700] + columns("es")[1][700:1000], "it"
    )
    assert "swapped" in next(lexicon_suspicions(dutch, english, 0.1, "nl"))
    assert "capitalised" in next(lexicon_suspicions(english, list(map(str.capitalize, dutch)), 1, "nl"))
    assert "only 10%" in next(lexicon_suspicions(english, dutch, 0.1, "nl"))


def test_homographs():
    assert homograph_flags(["hund", "kvinna"], "sv") == ["false", "false"]
    assert homograph_flags(["and", "bad", "gift"], "sv") == ["true", "true", "true"]
    assert homograph_flags(["gift"], "en") == ["false"]
    assert homograph_flags(["ci"], "cy") == ["unknown"]
    assert homograph_flags(["中国", "學校"], "zh") == ["false", "false"]
    assert [frequency_list(code) for code in ("cy", "no", "pt-BR", "nn")] == [None, "nb", "pt", None]


def test_wiktionary_synonyms_are_ranked_by_frequency_without_stress_marks(tmp_path):
    (path := tmp_path / "words.tab").write_text(
        "# head\tx\ty\tz\n1-n\trus:lemma\tпёс\n1-n\trus:lemma\tсоба\u0301ка\n1-n\trus:def\t0\tx\n"
    )
    assert read_wiktionary(path, "ru") == {"1-n": ["собака", "пёс"]}
    assert read_wiktionary(path, "be") == {"1-n": ["пёс", "собака"]}


def test_contexts_end_before_a_word_and_share_their_folds_across_languages():
    samples = {}
    for language in ("en", "ru"):
        sentences = read_sentences(bundle.contexts(language), None)
        samples[language] = sample_contexts(sentences, language, 1000, 0)
        for context in samples[language]:
            rest = sentences[context.number - 1].removeprefix(context.text)
            assert rest[0] == " "
            assert rest[1].isalpha()
        assert sample_contexts(sentences, language, 10, 0) == samples[language][:10]
        assert sample_contexts(sentences, language, 10, 1) != samples[language][:10]
    assert sorted(each[:2] for each in samples["en"]) == sorted(each[:2] for each in samples["ru"])
    assert cut_points("") == cut_points("Word.") == []


@pytest.mark.parametrize(
    ("language", "word", "forms"),
    [
        ("de", "Hund", ["hund", "Hund"]),
        ("tr", "iş", ["iş", "İş"]),
        ("nl", "ijs", ["ijs", "IJs"]),
        ("zh", "猫", []),
        ("ka", "კატა", []),
    ],
)
def test_lower_and_upper(language, word, forms):
    assert [each.text for side in lower_and_upper([Word("m", word, 0)], language) for each in side] == forms


def test_a_relation_reaches_a_language_through_its_meanings():
    relation = [RelationWord("k:q", 0, "king", "k"), RelationWord("k:q", 1, "queen", "q")]
    french = [Word("k", "roi", 0), Word("q", "reine", 0), Word("card", "dame", 0)]
    assert translate_relation(relation, "fr", french) == ([Word("k:q", "roi", 0)], [Word("k:q", "reine", 0)])
    assert translate_relation(relation, "en", []) == ([Word("k:q", "king", 0)], [Word("k:q", "queen", 0)])
