import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from isogloss.data.counts import BestWord, count_kept, pair_words
from isogloss.data.exclusive import without_cognates
from isogloss.data.words import FLAGGED, Word
from isogloss.model.counting import best_words, count_text
from isogloss.model.token_ids import TokenIds
from isogloss.model.vocabulary import Vocabulary
from support.tiny import trained_tokenizer


def vocabulary_of(tokenizer, reserved=(0, 1, 2, 3, 4)):
    return Vocabulary(tokenizer, TokenIds(tokenizer.get_vocab_size(), list(reserved), None))


@pytest.fixture(scope="module")
def in_bytes():
    return vocabulary_of(trained_tokenizer("bytes").backend_tokenizer)


@pytest.fixture(scope="module")
def in_pieces():
    return vocabulary_of(trained_tokenizer("pieces").backend_tokenizer)


def test_digits_spaces_and_punctuation_do_not_count_but_a_letters_bytes_do(in_bytes):
    assert count_text(in_bytes, ["1984, “12” — 3 € …"]) == {}
    hindi = "किताब"
    assert sum(count_text(in_bytes, [f"{hindi} 12।"]).values()) == len(hindi.encode())
    # The bytes E2 and 80 are in the quotation marks, and 80 is in the Cyrillic letter as well.
    assert count_text(in_bytes, ["“р”"]) == dict.fromkeys(in_bytes.encode("р"), 1)


def test_sentencepiece_bytes_count_and_its_added_space_and_unknown_token_do_not(in_pieces):
    tokens = ["<unk>", "▁", "a", "1", *(f"<0x{byte:02X}>" for byte in range(256))]
    tokenizer = Tokenizer(
        models.BPE({token: n for n, token in enumerate(tokens)}, [], unk_token="<unk>", byte_fallback=True)
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.decoder = decoders.Sequence(
        [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    )
    counts = count_text(vocabulary_of(tokenizer, [0]), ["aя 1 …", "a"])
    assert {tokens[token]: count for token, count in counts.items()} == {"a": 2, "<0xD1>": 1, "<0x8F>": 1}
    assert count_text(in_pieces, ["книга"]) == {}


def test_a_meanings_best_word_is_the_first_that_can_be_used(in_pieces):
    words = [Word("m", "Mitgift", 2), Word("m", "дар", 0), Word("m", "Gift", 1, FLAGGED), Word("n", "да", 0)]
    kept, lost = best_words(in_pieces, words, "keep")
    assert in_pieces.tokenizer.decode(list(kept.tokens)) == "Gift"
    assert (lost.tokens, lost.loss) == ((), "unknown_token")
    assert best_words(in_pieces, words, "drop")[0].text == "Mitgift"
    assert best_words(in_pieces, words[2:3], "drop")[0].loss == "homograph"


def test_a_contrast_counts_the_meanings_that_both_have_and_spell_with_different_tokens():
    english = [
        BestWord("a", "hand", (1,)),
        BestWord("b", "house", (2, 3)),
        BestWord("c", "dog", (4, 3)),
        BestWord("d", "owl", (9,)),
    ]
    german = [BestWord("a", "hand", (1,)), BestWord("b", "Haus", (5,)), BestWord("c", "Hund", (6, 6))]
    assert count_kept(pair_words(english, german, False)) == ({2: 1, 3: 2, 4: 1}, {5: 1, 6: 2})
    assert [pair.outcome for pair in pair_words(english, german, True)] == ["same_token", "cognate", "kept"]
    assert without_cognates({"en": english, "de": german}) == {"en": english[2:], "de": german[2:]}
