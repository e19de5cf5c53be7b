"""How far a step's outputs are from the reference's, and how far they may be."""

import filecmp
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from isogloss.storage.arrays import read_arrays
from isogloss.storage.tables import read_table

Outputs = dict[str, Path]
Gaps = Iterator[tuple[str, float, float]]  # what was compared, the difference, and its tolerance

# bfloat16 keeps eight bits, and a random model's likeliest tokens are nearly tied.
_NUMBERS = {"float32": 1e-3, "bfloat16": 5e-2}
_TOKENS = {"float32": 0.03, "bfloat16": 0.3}
_MATCHES = {"float32": 0.02, "bfloat16": 0.1}


def _relative(ours: Any, theirs: Any) -> float:
    """Of the largest value."""
    one, other = np.asarray(ours, dtype=float), np.asarray(theirs, dtype=float)
    if one.shape != other.shape:
        return np.inf
    return 0 if np.array_equal(one, other) else float(np.abs(one - other).max() / np.abs(other).max())


def _arrays(ours: Path, theirs: Path, tolerance: float) -> Gaps:
    found = read_arrays(ours)
    for name, expected in read_arrays(theirs).items():
        if name in ("held_out", "means"):  # by layer, or the largest would hide the others
            yield name, float(np.max(list(map(_relative, found[name], expected)))), tolerance
        else:
            yield name, _relative(found[name], expected), tolerance


def _columns(ours: Path, theirs: Path, *names: str) -> Gaps:
    tables = read_table(ours), read_table(theirs)
    for name in names:
        yield name, _relative(*([row[name] for row in table] for table in tables)), _NUMBERS["float32"]


def _texts(ours: Path, theirs: Path, precision: str) -> Gaps:
    """Texts part for good at their first other word, so the words after it are not counted."""
    for method in sorted({row["method"] for row in read_table(theirs)}):
        rows = list(zip(read_table(ours, method=method), read_table(theirs, method=method), strict=True))
        parted = [
            (one["text"].split(), other["text"].split())
            for one, other in rows
            if one["text"] != other["text"]
        ]
        same = [(one, other) for one, other in rows if one["text"] == other["text"] and other["text"]]
        agreed = sum(len(other["text"].split()) for _, other in same)
        agreed += sum(
            next((n for n, (a, b) in enumerate(zip(*each, strict=False)) if a != b), 0) for each in parted
        )
        yield f"{method} words", len(parted) / (len(parted) + agreed), _TOKENS[precision]
        if same:
            scores = ([pair[side]["log_likelihood"] for pair in same] for side in (0, 1))
            yield f"{method} likelihood", _relative(*scores), _NUMBERS[precision]


def _matches(ours: Path, theirs: Path, precision: str) -> Gaps:
    """The share of sentences and layers where one finds the translation and the other does not."""
    found, expected = read_arrays(ours), read_arrays(theirs)
    for name in ("to_english", "from_english", "centred"):
        yield name, float(np.mean(found[name] != expected[name])), _MATCHES[precision]


def gaps(rule: str, ours: Outputs, theirs: Outputs, precision: str) -> Gaps:
    match rule:
        case "unembedding":
            yield "bytes", float(not filecmp.cmp(ours[rule], theirs[rule], shallow=False)), 0
        case "covariance":
            yield from _arrays(ours["whitening"], theirs["whitening"], 1e-4)
        case "states" | "english_states":
            for name in theirs:
                yield from _arrays(ours[name], theirs[name], _NUMBERS[precision])
        case "sweep":
            yield from _arrays(ours["normalisers"], theirs["normalisers"], 1e-6)
            means = ("log_odds_shift", "rank_change", "kl", "median_rank")
            yield from _columns(ours["steering"], theirs["steering"], *means)
            yield from _columns(ours["top_tokens"], theirs["top_tokens"], "probability")
            one, other = ([row["token_id"] for row in read_table(of["top_tokens"])] for of in (ours, theirs))
            yield "top tokens", float(np.mean(np.not_equal(one, other))), _TOKENS["float32"]
        case "matches":
            yield from _matches(ours[rule], theirs[rule], precision)
        case _:
            yield from _texts(ours["texts"], theirs["texts"], precision)
