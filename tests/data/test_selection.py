from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.analyses.relations.triples import find_triples, seen_by
from isogloss.data.exclusive import exclusive_tokens
from isogloss.data.pairs import Pair
from isogloss.data.selection import meanings_by_outcome, select_pairs
from isogloss.data.words import FLAGGED, Word
from isogloss.seeds import fold


def words(*synonyms):
    return [
        Word(f"m{meaning}", f"w{token}", place, token=token)
        for meaning, each in enumerate(synonyms)
        for place, token in enumerate(each)
    ]


sides = st.lists(st.lists(st.integers(0, 7), min_size=1, max_size=2, unique=True), min_size=4, max_size=4)


@given(sides, sides, st.randoms())
def test_the_choice_is_the_best_one_whatever_the_order(first, second, random):
    source, target = words(*first), words(*second)
    weights = {
        (a.meaning, a.token, b.token): Fraction(1, 1 + a.place + b.place)
        for a in source
        for b in target
        if a.meaning == b.meaning and a.token != b.token
    }

    def allowed(choice):
        return len({claim for pair in choice for claim in pair}) == 3 * len(choice)

    best = max(
        sum(map(weights.get, each))
        for size in range(5)
        for each in combinations(weights, size)
        if allowed(each)
    )
    pairs = select_pairs(source, target, "keep", 0).pairs
    chosen = [(pair.meaning, pair.source_id, pair.target_id) for pair in pairs]
    assert allowed(chosen)
    assert sum(map(weights.get, chosen)) == best
    random.shuffle(source)
    random.shuffle(target)
    assert select_pairs(source, target, "keep", 0).pairs == pairs


def test_every_candidate_has_its_reason():
    source, target = words([1], [2], [3], [4], [4], [7]), words([1], [12], [13, 14], [15], [99, 16], [17])
    target[1] = target[1]._replace(homograph=FLAGGED)
    target[5] = target[5]._replace(loss="not_single_token")
    target[7] = target[7]._replace(loss="unknown_token")
    outcomes = [
        (each.source.meaning, outcome) for each, outcome in select_pairs(source, target, "drop", 0).outcomes
    ]
    assert [outcome for _, outcome in outcomes] == [
        "same_token",
        "homograph",
        "kept",
        "meaning_taken",
        "kept",
        "token_taken",
        "not_single_token",
        "unknown_token",
    ]
    assert meanings_by_outcome(outcomes) == {
        "same_token": 1,
        "homograph": 1,
        "kept": 2,
        "token_taken": 1,
        "unknown_token": 1,
    }
    assert select_pairs(source, target, "keep", 0).pairs[0].homograph == FLAGGED


def test_a_capitalised_word_pairs_only_with_itself():
    lower, upper = words([1, 2]), words([3, 4])
    upper[0] = upper[0]._replace(loss="not_single_token")
    (pair,) = select_pairs(lower, upper, "keep", 0, same_word=True).pairs
    assert (pair.source_id, pair.target_id) == (2, 4)


def test_folds_hold_seven_tenths_and_follow_the_seed():
    folds = [[fold(seed, f"m{index}") for index in range(3000)] for seed in (0, 1)]
    assert folds[0].count("train") / 3000 == pytest.approx(0.7, abs=0.03)
    assert folds[0] != folds[1]


def test_a_token_is_held_out_only_if_it_is_one_languages_and_no_training_meaning_has_it():
    train, held = (
        next(m for m in map(str, range(99)) if fold(0, m) == wanted) for wanted in ("train", "heldout")
    )
    one = [
        Word(meaning, str(token), 0, token=token)
        for meaning, token in [(held, 1), (held, 2), (train, 2), (held, 3)]
    ]
    found = exclusive_tokens({"one": one, "other": [Word(train, "3", 0, FLAGGED, 3)]}, "drop", 0)
    assert found == {"one": [(1, "1", True), (2, "2", False)], "other": []}


def test_a_triple_has_three_tokens_and_leaves_out_the_pairs_that_saw_it():
    pair = Pair("m0", "train", "king", "queen", 1, 2, "false")
    assert [triple.ids for triple in find_triples([pair], words([1, 5, 6]))] == [(1, 5, 2)]
    assert find_triples([pair], words([1, 2])) == []
    assert seen_by([pair], [("m0", [8]), ("m1", [2]), ("m1", [8])]).tolist() == [[True], [True], [False]]
