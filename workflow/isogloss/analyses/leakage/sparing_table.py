"""Measures the push that spares the bystanders beside the paper's, on held-out words."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from isogloss.analyses.own_tokens import read_own_rows, read_own_tokens
from isogloss.concepts import ends
from isogloss.data.crossfit import training_tokens
from isogloss.data.pairs import read_pairs
from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.head import soft_cap
from isogloss.geometry.leakage import log_growth, sparing_direction
from isogloss.geometry.whitening import Whitening
from isogloss.step import Step
from isogloss.storage.arrays import read_array, read_arrays, row_blocks
from isogloss.storage.states import States
from isogloss.storage.tables import write_table

PAPER, SPARED, WEAKENED = PUSHES = ("paper", "spared", "weakened")
_LEAST_WORDS = 3
_COLUMNS = (
    *("concept", "source", "target", "alpha", "push", "n_bystanders", "cosine", "target_change"),
    *("top_bystander", "top_bystander_change", "mean_bystander_change", "bystander_share"),
)


class _Way(NamedTuple):
    concept: str
    source: str
    target: str
    alpha: float
    directions: Floats  # (pushes, rank), in the order of PUSHES
    words: dict[str, Ints]  # the held-out tokens of the target and of each bystander


def _ways(step: Step) -> Iterator[_Way]:
    tokens = read_own_tokens(step)
    training = {code: [each for each in own if not each.held_out] for code, own in tokens.items()}
    means = {
        code: read_own_rows(step, code, own).whitened.mean(axis=0) for code, own in training.items() if own
    }
    for concept, path in step.each("normalisers").items():
        if not (sweep := read_arrays(path)) or not (alpha := sweep["alphas"].max()):
            continue
        seen = set(training_tokens(read_pairs(step.inputs[f"pairs/{concept}"])))
        unseen = {
            code: [t.token for t in tokens[code] if t.held_out and t.token not in seen] for code in means
        }
        words = {code: np.array(ids) for code, ids in unseen.items() if len(ids) >= _LEAST_WORDS}
        aside = [code for code in words if code not in ends(concept)]
        if (
            not aside
            or (spared := sparing_direction(sweep["direction"], np.stack([means[c] for c in aside]))) is None
        ):
            continue
        for sign in (1, -1):
            source, target = ends(concept)[::sign]
            paper = sign * sweep["direction"]
            if target in words and (gain := paper @ means[target]) > 0:
                # The control: any weaker push leaks less. This one raises the target's training mean as far.
                weakened = paper * (sign * spared @ means[target]) / gain
                directions = np.stack([paper, sign * spared, weakened])
                yield _Way(
                    concept, source, target, alpha, directions, {c: words[c] for c in (target, *aside)}
                )


def _rows(
    way: _Way, base: Floats, chances: Floats, changes: Floats, log_ratios: Floats, cap: float
) -> Iterator[Any]:
    """`base` and `chances` are (contexts, vocabulary), `changes` is (pushes, vocabulary)."""
    growth = np.stack(
        [log_growth(base[:, ids], changes[:, ids], cap) - log_ratios for ids in way.words.values()]
    )
    masses = np.stack([chances[:, ids].sum(axis=1) for ids in way.words.values()])
    moved = growth.mean(axis=2)  # (languages, pushes), the target first
    gained = (masses[:, None] * np.expm1(growth)).mean(axis=2).clip(min=0)
    top = 1 + int(moved[1:, 0].argmax())
    for place, push in enumerate(PUSHES):
        total = gained[:, place].sum()
        values = (
            *(
                *way[:4],
                push,
                len(way.words) - 1,
                way.directions[0] @ way.directions[1] if push == SPARED else 1.0,
            ),
            *(moved[0, place], list(way.words)[top], moved[top, place], moved[1:, place].mean()),
            gained[1:, place].sum() / total if total else None,
        )
        yield dict(zip(_COLUMNS, values, strict=True))


def _from_language(step: Step, code: str, ways: list[_Way], whitening: Whitening) -> Iterator[Any]:
    head = States.read(step.inputs[f"states/{code}"]).head
    base = read_array(step.inputs[f"logits/{code}"], "logits").astype(np.float64)
    pushes = whitening.push(np.concatenate([way.alpha * way.directions for way in ways]).T)
    blocks = row_blocks(step.inputs["unembedding"], base.shape[1])
    changes = head.scale * np.concatenate([block @ pushes for block in blocks]).T
    log_ratios, chances = log_growth(base, changes, head.cap), softmax(soft_cap(base, head.cap), axis=1)
    parts = (np.split(each, len(ways)) for each in (changes, log_ratios))
    for way, own_changes, own_ratios in zip(ways, *parts, strict=True):
        yield from _rows(way, base, chances, own_changes, own_ratios, head.cap)


def run(step: Step) -> None:
    ways, whitening = list(_ways(step)), Whitening(**read_arrays(step.inputs["whitening"]))
    rows = [
        row
        for code in sorted({way.source for way in ways})
        for row in _from_language(step, code, [way for way in ways if way.source == code], whitening)
    ]
    write_table(
        step.outputs["sparing"], _COLUMNS, sorted(rows, key=lambda row: (row["concept"], row["source"]))
    )
