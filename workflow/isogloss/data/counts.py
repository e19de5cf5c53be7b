"""The token counts behind `words: pieces` and `words: text`, and a contrast's weighting from them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from isogloss.data.cognates import look_alike
from isogloss.data.pairs import Pair
from isogloss.data.selection import COGNATE, KEPT, OUTCOMES, SAME_TOKEN
from isogloss.data.words import UNKNOWN
from isogloss.geometry.arrays import Ints
from isogloss.geometry.weighting import Weighting
from isogloss.seeds import HELD_OUT, TRAINING, TRAINING_SHARE, token_fold
from isogloss.storage.tables import read_table, write_table

SINGLE, PIECES, TEXT = "single", "pieces", "text"
MOST_TOKENS = 1000  # the most tokens that represent a language, in a pair's table or at its vertex

Counts = Mapping[int, int]


class BestWord(NamedTuple):
    """The word chosen for one meaning, with all its tokens."""

    meaning: str
    text: str
    tokens: tuple[int, ...]
    loss: str = ""  # the reason, if none of the meaning's words can be used


class WordPair(NamedTuple):
    source: BestWord
    target: BestWord
    outcome: str


def write_best_words(path: Path, words: Iterable[BestWord]) -> None:
    rows = (word._asdict() | {"tokens": " ".join(map(str, word.tokens))} for word in words)
    write_table(path, BestWord._fields, rows)


def read_best_words(path: Path) -> list[BestWord]:
    return [
        BestWord(row["meaning"], row["text"], tuple(map(int, row["tokens"].split())), row["loss"])
        for row in read_table(path)
    ]


def write_counts(path: Path, counts: Counts, spellings: Mapping[int, str]) -> None:
    rows = (
        {"token_id": token, "token": spellings[token], "count": counts.get(token, 0)}
        for token in sorted(spellings)
    )
    write_table(path, ["token_id", "token", "count"], rows)


def read_counts(path: Path) -> tuple[Counts, dict[int, str]]:
    """Return each token's count, and each token's spelling."""
    rows = read_table(path)
    counts = {int(row["token_id"]): int(row["count"]) for row in rows if int(row["count"])}
    return counts, {int(row["token_id"]): row["token"] for row in rows}


def count_pieces(words: Iterable[BestWord]) -> Counts:
    return Counter(token for word in words if not word.loss for token in word.tokens)


def _outcome(source: BestWord, target: BestWord, drop_cognates: bool) -> str:
    if losses := [word.loss for word in (source, target) if word.loss]:
        return min(losses, key=OUTCOMES.index)
    if source.tokens == target.tokens:
        return SAME_TOKEN
    return COGNATE if drop_cognates and look_alike(source.text, target.text) else KEPT


def pair_words(source: Sequence[BestWord], target: Sequence[BestWord], drop_cognates: bool) -> list[WordPair]:
    """Return one word pair for each meaning that both languages have."""
    targets = {word.meaning: word for word in target}
    shared = ((word, targets[word.meaning]) for word in sorted(source) if word.meaning in targets)
    return [WordPair(one, other, _outcome(one, other, drop_cognates)) for one, other in shared]


def count_kept(pairs: Sequence[WordPair]) -> tuple[Counts, Counts]:
    kept = [pair for pair in pairs if pair.outcome == KEPT]
    return count_pieces(pair.source for pair in kept), count_pieces(pair.target for pair in kept)


def count_table(languages: Sequence[Counts]) -> tuple[Ints, Ints]:
    """Return the ids of all tokens that any language has, and their counts as (languages, tokens)."""
    ids = sorted({token for counts in languages for token in counts})
    table = [[counts.get(token, 0) for token in ids] for counts in languages]
    return np.array(ids, dtype=np.int64), np.array(table, dtype=np.int64)


def weigh(source: Counts, target: Counts, seed: int) -> Weighting:
    ids, counts = count_table([source, target])
    return Weighting(
        ids, counts, np.array([token_fold(seed, token) == HELD_OUT for token in ids.tolist()], dtype=bool)
    )


def weigh_pairs(pairs: Sequence[Pair], seed: int) -> Weighting:
    """Return the weighting of single-token word pairs, with folds assigned by token."""
    return weigh(Counter(pair.source_id for pair in pairs), Counter(pair.target_id for pair in pairs), seed)


def weigh_pairs_in_their_folds(pairs: Sequence[Pair]) -> Weighting:
    """Return the weighting with each word pair's two tokens in that pair's fold.

    Translations share a meaning, so putting them in opposite folds would lower the cosine between folds.
    """
    whole = weigh_pairs(pairs, seed=0)
    held_out = [
        token for pair in pairs if pair.fold == HELD_OUT for token in (pair.source_id, pair.target_id)
    ]
    return replace(whole, held_out=np.isin(whole.ids, held_out))


def token_pair_places(weighting: Weighting) -> Ints:
    """Return the token pairs' indices as (2, pairs), training pairs first. A pair is never split by folds."""
    training = round(TRAINING_SHARE * MOST_TOKENS)
    folds = (~weighting.held_out, training), (weighting.held_out, MOST_TOKENS - training)
    return np.concatenate([weighting.token_pairs(*fold) for fold in folds], axis=1)


def token_pairs(weighting: Weighting, spellings: Mapping[int, str]) -> list[Pair]:
    """Return token pairs that replace translations wherever a statistic needs pairs.

    Their meaning is empty.
    """
    places = token_pair_places(weighting)
    return [
        Pair(
            "",
            HELD_OUT if held_out else TRAINING,
            spellings[source],
            spellings[target],
            source,
            target,
            UNKNOWN,
        )
        for held_out, (source, target) in zip(
            weighting.held_out[places[0]], weighting.ids[places].T.tolist(), strict=True
        )
    ]
