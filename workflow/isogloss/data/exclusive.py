"""Y(language): the tokens that no other language of the study has, or has nearly as often."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from isogloss.data.cognates import look_alike
from isogloss.data.counts import MOST_TOKENS, BestWord, Counts, count_table
from isogloss.data.words import Word, apply_homograph_policy, by_meaning, token_ids
from isogloss.geometry.weighting import commonest, owned
from isogloss.seeds import HELD_OUT, fold, token_fold


class OwnToken(NamedTuple):
    token: int
    text: str
    held_out: bool  # true only if all the word's meanings are held out, so that no training set has it


def _cognate_tokens(words: Mapping[str, Sequence[Word]], language: str) -> set[int]:
    """Return the tokens spelt like another language's word for the same meaning, whether a token or not."""
    others = by_meaning(word for code, each in words.items() if code != language for word in each)
    return {
        word.token
        for word in words[language]
        if not word.loss and any(look_alike(word.text, other.text) for other in others.get(word.meaning, ()))
    }


def exclusive_tokens(
    words: Mapping[str, Sequence[Word]], homographs: str, seed: int, drop_cognates: bool = False
) -> dict[str, list[OwnToken]]:
    owners = Counter(token for each in words.values() for token in token_ids(each))
    exclusive = {}
    for language, each in words.items():
        served: dict[int, list[Word]] = {}
        dropped = _cognate_tokens(words, language) if drop_cognates else set()
        for word in apply_homograph_policy(each, homographs):
            if not word.loss and owners[word.token] == 1 and word.token not in dropped:
                served.setdefault(word.token, []).append(word)
        exclusive[language] = [
            OwnToken(token, uses[0].text, all(fold(seed, word.meaning) == HELD_OUT for word in uses))
            for token, uses in sorted(served.items())
        ]
    return exclusive


def without_cognates(words: Mapping[str, Sequence[BestWord]]) -> dict[str, list[BestWord]]:
    """Drop the words that are spelt like another language's word for the same meaning."""
    everyone = by_meaning(word for each in words.values() for word in each)
    return {
        code: [
            word
            for word in each
            if not any(
                other is not word and look_alike(word.text, other.text) for other in everyone[word.meaning]
            )
        ]
        for code, each in words.items()
    }


def leaning_tokens(
    counts: Mapping[str, Counts], spellings: Mapping[int, str], seed: int
) -> dict[str, list[OwnToken]]:
    """Return each language's commonest tokens among those far more frequent there than in any other."""
    ids, table = count_table(list(counts.values()))
    return {
        code: [
            OwnToken(token, spellings[token], token_fold(seed, token) == HELD_OUT)
            for token in sorted(ids[commonest(own, leans)[:MOST_TOKENS]].tolist())
        ]
        for code, own, leans in zip(counts, table, owned(table), strict=True)
    }
