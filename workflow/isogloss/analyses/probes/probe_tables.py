"""Projects the contexts of each contrast's languages on every concept, γ̄ᵀλ(x), and on two baselines."""

from collections.abc import Sequence

import numpy as np

from isogloss.analyses.inference import with_q
from isogloss.concepts import chosen_pairs, contrast_name
from isogloss.data.counts import TEXT
from isogloss.data.pairs import read_pairs
from isogloss.geometry.arrays import Floats
from isogloss.geometry.auc import auc, separation
from isogloss.geometry.resampling import LEVEL, p_value
from isogloss.model.estimates import read_estimates
from isogloss.seeds import HELD_OUT, fold, generator
from isogloss.step import Step
from isogloss.storage.arrays import read_array, read_rows
from isogloss.storage.states import States
from isogloss.storage.tables import Row, write_table

_BASELINES = ("one_pair_auc", "random_auc", "random_auc_high", "p")
_MOST_PAIRS, _RANDOM_DIRECTIONS = 200, 999


def _probed(step: Step, states: States) -> States:
    """Return the states to probe. With `words: text`, training sentences made the direction, so drop them."""
    if step.settings["words"] != TEXT:
        return states
    held_out = [fold(step.settings["seed"], number) == HELD_OUT for number in states.numbers.tolist()]
    return States(states.numbers[held_out], states.last[held_out], states.head)


def _aucs(sides: list[Floats]) -> Floats:
    """Return each direction's AUC, from two sides of (contexts, directions)."""
    return np.array([auc(*pair) for pair in zip(*(side.T for side in sides), strict=True)])


def _baselines(
    step: Step, contrast: str, states: list[Floats], own: Sequence[Floats], random: list[Floats]
) -> Row:
    """Return the AUCs of single word pairs and of random directions, and the p against the latter.

    Each list has an entry for both languages: their states, their projections on the pair's own direction,
    and their projections on the random directions.
    """
    pairs = np.array([(p.source_id, p.target_id) for p in read_pairs(step.inputs[f"pairs/{contrast}"])])
    source, target = generator(step.settings["seed"], "one pair", contrast).permutation(pairs)[:_MOST_PAIRS].T
    single = read_rows(step.inputs["unembedding"], target) - read_rows(step.inputs["unembedding"], source)
    either_way = 0.5 + np.abs(_aucs(random) - 0.5)
    return {
        "one_pair_auc": np.median(_aucs([each @ single.T for each in states])),
        "random_auc": np.median(either_way),
        "random_auc_high": np.quantile(either_way, 1 - LEVEL),
        # Test the separation, because for distant languages random directions also reach an AUC of 1.
        "p": p_value(float(separation(*own)), np.abs(separation(*random))),
    }


def run(step: Step) -> None:
    directions = {
        concept: each.unembedding for concept, each in read_estimates(step.each("direction")).items()
    }
    states = {language: _probed(step, States.read(path)) for language, path in step.each("states").items()}
    projected = {
        (language, concept): states[language].last @ direction
        for language in states
        for concept, direction in directions.items()
    }
    tokens = read_array(step.inputs["random"], "raw")
    count = min(_RANDOM_DIRECTIONS, len(tokens) // 2)
    random = {code: each.last @ (tokens[:count] - tokens[-count:]).T for code, each in states.items()}
    rows = []
    for a, b in chosen_pairs(states, step.settings.get("contrasts")):
        contrast = contrast_name(a, b)
        for concept in directions if len(states[a].last) and len(states[b].last) else ():
            own = [projected[a, concept], projected[b, concept]]
            baselines = (
                _baselines(step, contrast, [states[a].last, states[b].last], own, [random[a], random[b]])
                if concept == contrast
                else dict.fromkeys(_BASELINES)
            )
            rows.append({"contrast": contrast, "concept": concept, "auc": auc(*own), **baselines})
    write_table(step.outputs["probes"], ["contrast", "concept", "auc", *_BASELINES, "q"], with_q(rows))
    write_table(
        step.outputs["probe_projections"],
        ["language", "context", "concept", "projection"],
        (
            {"language": language, "context": number, "concept": concept, "projection": value}
            for (language, concept), values in projected.items()
            for number, value in zip(states[language].numbers, values, strict=True)
        ),
    )
