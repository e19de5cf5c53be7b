import pytest

from isogloss.data.words import Word
from isogloss.model.tokenizer_loading import load_vocabulary
from support.tiny import random_model, trained_tokenizer

TEXTS = ["the dog saw the dog and the Haus", "dog", "我，猫，你，猫。猫", "猫", "猫猫"] * 20


def vocabulary_of(folder, style, kind="llama"):
    tokenizer = trained_tokenizer(style, TEXTS, 1000)
    tokenizer.add_tokens(["<tool>"])
    tokenizer.save_pretrained(folder)
    random_model(kind, len(tokenizer), tied=True).config.save_pretrained(folder)
    return load_vocabulary(folder)


@pytest.mark.parametrize(("style", "start"), [("bytes", "Ġ"), ("pieces", "▁")])
def test_a_word_is_the_token_that_follows_a_space(tmp_path, style, start):
    vocabulary = vocabulary_of(tmp_path, style)
    words = vocabulary.tokenise(
        [Word("m", text, 0) for text in ["dog", "Haus", "dogs", "the dog", "<s>", "<tool>"]]
    )
    assert [vocabulary.tokenizer.id_to_token(word.token) for word in words[:2]] == [
        f"{start}dog",
        f"{start}Haus",
    ]
    assert [bool(word.loss) for word in words] == [False, False, True, True, True, True]
    assert vocabulary.ids.ordinary().tolist() == list(range(5, vocabulary.ids.size - 1))


@pytest.mark.parametrize("style", ["bytes", "pieces"])
def test_a_chinese_word_is_bare_and_an_unknown_one_is_no_token(tmp_path, style):
    vocabulary = vocabulary_of(tmp_path, style)
    cat, rare = vocabulary.tokenise([Word("m", "猫", 0), Word("m", "鼎", 0)])
    assert vocabulary.spell(cat.token) == "猫"
    assert not vocabulary.tokenizer.id_to_token(cat.token).startswith(("▁", "Ġ"))
    assert rare.loss == {"bytes": "not_single_token", "pieces": "unknown_token"}[style]


@pytest.mark.parametrize(
    ("kind", "limit", "expected", "read_at"),
    [
        ("llama", 99, "<s> ▁the ▁dog ▁saw", "▁saw"),
        ("llama", 3, "<s> ▁dog ▁saw", "▁saw"),
        ("bert", 99, "<s> ▁the ▁dog ▁saw <mask> . </s>", "<mask>"),
        ("bert", 5, "<s> ▁saw <mask> . </s>", "<mask>"),
    ],
)
def test_where_a_context_is_read(tmp_path, kind, limit, expected, read_at):
    vocabulary = vocabulary_of(tmp_path, "pieces", kind)
    ids, position = vocabulary.context_ids("the dog saw", limit)
    tokens = list(map(vocabulary.tokenizer.id_to_token, ids))
    assert (" ".join(tokens), tokens[position]) == (expected, read_at)


def test_markup_in_a_context_is_text(tmp_path):
    vocabulary = vocabulary_of(tmp_path, "bytes", "bert")
    assert vocabulary.context_ids("the <mask> saw", 99)[0].count(vocabulary.ids.mask) == 1
