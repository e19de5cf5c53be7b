"""Counts the tokens of a language's words or running text."""

import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, islice

import numpy as np

from isogloss.data.counts import BestWord, Counts
from isogloss.data.sentence_tokens import SentenceTokens
from isogloss.data.words import UNKNOWN_TOKEN, Word, apply_homograph_policy, by_meaning
from isogloss.model.vocabulary import Vocabulary

_SENTENCES_AT_ONCE = 1000


def best_words(vocabulary: Vocabulary, words: Sequence[Word], homographs: str) -> list[BestWord]:
    """Return each meaning's first word that the tokenizer can encode and the `homographs` policy allows."""
    ordinary = set(vocabulary.ids.ordinary().tolist())

    def spelt(word: Word) -> BestWord:
        tokens = tuple(vocabulary.word_ids(word.text))
        known = tokens and ordinary.issuperset(tokens)
        return BestWord(
            word.meaning, word.text, tokens if known else (), word.loss if known else UNKNOWN_TOKEN
        )

    def best(synonyms: list[Word]) -> BestWord:
        ranked = sorted(synonyms, key=lambda word: word.place)
        return next((word for word in map(spelt, ranked) if not word.loss), None) or spelt(ranked[0])

    return [best(synonyms) for synonyms in by_meaning(apply_homograph_policy(words, homographs)).values()]


@cache
def _has_letter(text: str) -> bool:
    """Return whether the text has a letter. Marks count too, since vowel signs are marks in Unicode."""
    return any(unicodedata.category(character)[0] in "LM" for character in text)


def count_words(vocabulary: Vocabulary, words: Iterable[str]) -> Counts:
    """Count the tokens of all the words that the tokenizer can encode."""
    reserved, size = set(vocabulary.ids.reserved), vocabulary.ids.size
    spelt = (
        ids
        for ids in map(vocabulary.word_ids, words)
        if reserved.isdisjoint(ids) and max(ids, default=0) < size
    )
    return Counter(chain.from_iterable(spelt))


def sentence_tokens(vocabulary: Vocabulary, sentences: Iterable[str]) -> SentenceTokens:
    """Tokenize the sentences, and keep the ordinary tokens that contain a letter or some of its bytes."""
    tokenizer, remaining = vocabulary.tokenizer, iter(sentences)
    found, ends = array("i"), [0]
    while batch := list(islice(remaining, _SENTENCES_AT_ONCE)):
        for sentence, encoding in zip(
            batch, tokenizer.encode_batch(batch, add_special_tokens=False), strict=True
        ):
            # The same byte may be part of a letter here, and of a quotation mark there.
            spans = zip(encoding.ids, encoding.offsets, strict=True)
            found.extend(token for token, (start, stop) in spans if _has_letter(sentence[start:stop]))
            ends.append(len(found))
    tokens = np.array(found, dtype=np.int32)
    # A space that the tokenizer inserts gets the offsets of the next letter, so check the decoded text too.
    distinct = np.setdiff1d(tokens[tokens < vocabulary.ids.size], vocabulary.ids.reserved).tolist()
    decoded = zip(distinct, (tokenizer.decode([token]) for token in distinct), strict=True)
    kept = np.isin(tokens, [token for token, text in decoded if _has_letter(text) or "\ufffd" in text])
    return SentenceTokens(tokens[kept], np.diff(np.concatenate([[0], kept.cumsum()])[ends]))


def count_text(vocabulary: Vocabulary, sentences: Iterable[str]) -> Counts:
    return sentence_tokens(vocabulary, sentences).counts()
