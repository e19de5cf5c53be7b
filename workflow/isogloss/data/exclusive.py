"""Y(language): the single-token words that no other language of the study has."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from isogloss.data.words import Word, apply_homograph_policy, token_ids
from isogloss.seeds import HELD_OUT, fold


class OwnToken(NamedTuple):
    token: int
    text: str
    held_out: bool  # only where every meaning that it serves is, so that no training set has seen it


def exclusive_tokens(
    words: Mapping[str, Sequence[Word]], homographs: str, seed: int
) -> dict[str, list[OwnToken]]:
    owners = Counter(token for each in words.values() for token in token_ids(each))
    exclusive = {}
    for language, each in words.items():
        served: dict[int, list[Word]] = {}
        for word in apply_homograph_policy(each, homographs):
            if not word.loss and owners[word.token] == 1:
                served.setdefault(word.token, []).append(word)
        exclusive[language] = [
            OwnToken(token, uses[0].text, all(fold(seed, word.meaning) == HELD_OUT for word in uses))
            for token, uses in sorted(served.items())
        ]
    return exclusive
