"""Chooses a concept's pairs among its candidates, with an integer program."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from isogloss.data.cognates import look_alike
from isogloss.data.pairs import Pair
from isogloss.data.words import (
    CLEAR,
    FLAGGED,
    HOMOGRAPH,
    NOT_SINGLE_TOKEN,
    UNKNOWN,
    UNKNOWN_TOKEN,
    Word,
    apply_homograph_policy,
    by_meaning,
)
from isogloss.seeds import fold, stable_hash
from isogloss.storage.tables import read_cells, unescape, write_table

KEPT = "kept"
SAME_TOKEN = "same_token"
COGNATE = "cognate"
TOKEN_TAKEN = "token_taken"
MEANING_TAKEN = "meaning_taken"
# Ordered from the earliest loss to success. A meaning gets the outcome of its most successful candidate.
OUTCOMES = (
    NOT_SINGLE_TOKEN,
    UNKNOWN_TOKEN,
    HOMOGRAPH,
    SAME_TOKEN,
    COGNATE,
    TOKEN_TAKEN,
    MEANING_TAKEN,
    KEPT,
)

# 27,720 is divisible by 1 to 12, so the weights are integers, and far larger than the tie-breaks.
_FULL_WEIGHT = 27_720 * 100_000
_TIE_BREAK = 10_007


class Candidate(NamedTuple):
    source: Word
    target: Word

    @property
    def weight(self) -> int:
        """1 / (1 + i + j) as an integer, plus a hash of the words that settles ties."""
        tie_break = stable_hash(self.source.meaning, self.source.text, self.target.text) % _TIE_BREAK
        return _FULL_WEIGHT // (1 + self.source.place + self.target.place) + tie_break

    @property
    def claims(self) -> tuple[str, int, int]:
        """Return the meaning and tokens that no other pair may use. Reuse would leak into leave-one-out."""
        return self.source.meaning, self.source.token, self.target.token


@dataclass(frozen=True)
class Selection:
    pairs: list[Pair]
    outcomes: list[tuple[Candidate, str]]


def _forced(candidates: list[Candidate]) -> set[Candidate]:
    """Return the candidates that are best for their meaning, and whose tokens no other meaning can use.

    Every optimum contains them, and leaving them out makes the integer program several times smaller.
    """
    wanted_by = Counter(token for _, token in {(c.claims[0], t) for c in candidates for t in c.claims[1:]})
    best = {c.source.meaning: c for c in sorted(candidates, key=lambda candidate: candidate.weight)}
    return {c for c in best.values() if wanted_by[c.source.token] == wanted_by[c.target.token] == 1}


def _solve(candidates: list[Candidate]) -> set[Candidate]:
    if not candidates:
        return set()
    import pulp

    program = pulp.LpProblem("pairs", pulp.LpMaximize)
    taken = [program.add_variable(f"x{index:07d}", cat=pulp.LpBinary) for index in range(len(candidates))]
    program += pulp.LpAffineExpression([(x, c.weight) for x, c in zip(taken, candidates, strict=True)])
    claimants: dict[str | int, list[pulp.LpVariable]] = {}
    for variable, candidate in zip(taken, candidates, strict=True):
        for claim in candidate.claims:
            claimants.setdefault(claim, []).append(variable)
    for rivals in claimants.values():
        if len(rivals) > 1:
            program += pulp.lpSum(rivals) <= 1
    # PyPI's PuLP carries a CBC of its own; conda-forge's uses the one on the path.
    program.solve(pulp.COIN_CMD(path=getattr(pulp.LpSolverDefault, "path", None), msg=False, gapRel=0))
    if program.sol_status != pulp.LpSolutionOptimal:
        raise RuntimeError(f"the solver found no optimum: {pulp.LpStatus[program.status]}")
    return {
        candidate for variable, candidate in zip(taken, candidates, strict=True) if variable.value() > 0.5
    }


def _early_loss(candidate: Candidate, drop_cognates: bool) -> str:
    if losses := [word.loss for word in candidate if word.loss]:
        return min(losses, key=OUTCOMES.index)
    if candidate.source.token == candidate.target.token:
        return SAME_TOKEN
    return COGNATE if drop_cognates and look_alike(candidate.source.text, candidate.target.text) else ""


def _pair(candidate: Candidate, seed: int) -> Pair:
    source, target = candidate
    flag = next((flag for flag in (FLAGGED, UNKNOWN) if flag in (source.homograph, target.homograph)), CLEAR)
    return Pair(
        source.meaning, fold(seed, source.meaning), source.text, target.text, source.token, target.token, flag
    )


def select_pairs(
    source: Sequence[Word],
    target: Sequence[Word],
    homographs: str,
    seed: int,
    same_word: bool = False,
    drop_cognates: bool = False,
) -> Selection:
    """Return the maximum-weight set of word pairs in which no meaning and no token occurs twice.

    With `same_word`, the sides are two forms of the same words, and a word does not pair with its synonyms.
    """
    targets = by_meaning(apply_homograph_policy(target, homographs))
    sources = apply_homograph_policy(source, homographs)
    candidates = sorted(
        Candidate(word, other)
        for word in sources
        for other in targets.get(word.meaning, ())
        if word.place == other.place or not same_word
    )
    losses = [_early_loss(candidate, drop_cognates) for candidate in candidates]
    viable = [candidate for candidate, loss in zip(candidates, losses, strict=True) if not loss]
    chosen = _forced(viable)
    served = {candidate.source.meaning for candidate in chosen}
    chosen |= _solve([candidate for candidate in viable if candidate.source.meaning not in served])
    served = {candidate.source.meaning for candidate in chosen}

    def late_outcome(candidate: Candidate) -> str:
        if candidate in chosen:
            return KEPT
        return MEANING_TAKEN if candidate.source.meaning in served else TOKEN_TAKEN

    return Selection(
        [_pair(candidate, seed) for candidate in sorted(chosen)],
        [
            (candidate, loss or late_outcome(candidate))
            for candidate, loss in zip(candidates, losses, strict=True)
        ],
    )


def write_candidates(path: Path, candidates: Iterable[tuple[str, str, str, str]]) -> None:
    columns = "meaning", "source_word", "target_word", "outcome"
    write_table(path, columns, (dict(zip(columns, each, strict=True)) for each in candidates))


def read_outcomes(path: Path) -> list[tuple[str, str]]:
    """Return the meaning and outcome of each candidate that `write_candidates` wrote."""
    return [(unescape(meaning), outcome) for meaning, _, _, outcome in read_cells(path)]


def meanings_by_outcome(outcomes: Sequence[tuple[str, str]]) -> Counter[str]:
    """Count the meanings that ended in each outcome, from each candidate's (meaning, outcome)."""
    return Counter(dict(sorted(outcomes, key=lambda entry: OUTCOMES.index(entry[1]))).values())
