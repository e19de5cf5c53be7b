"""Steers contexts along a concept's training direction, and measures its held-out word pairs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from isogloss.analyses.steering.columns import STEERING_COLUMNS, TOP_TOKEN_COLUMNS
from isogloss.concepts import ENGLISH, ends, is_contrast
from isogloss.data.pairs import read_pairs
from isogloss.geometry.arrays import Floats, Ints
from isogloss.model.estimates import read_training_direction
from isogloss.model.token_ids import TokenIds
from isogloss.seeds import TRAINING
from isogloss.step import Step
from isogloss.storage.arrays import read_whitening, write_arrays
from isogloss.storage.states import States
from isogloss.storage.tables import Row, write_table


@dataclass(frozen=True)
class _Way:
    source: str
    target: str
    language: str  # of the contexts
    sign: int
    ids: Ints  # (2, held-out pairs): the source tokens, and then the target tokens


def _ways(concept: str, written_in: str, ids: Ints) -> list[_Way]:
    first, second = ends(concept)
    if is_contrast(concept):
        return [_Way(first, second, first, 1, ids), _Way(second, first, second, -1, ids[::-1].copy())]
    return [_Way(first, second, written_in, 1, ids)]


def _push(step: Step, direction: Floats, ways: list[_Way]) -> Iterator[tuple[list[Row], list[Row], Floats]]:
    """Yield each direction's steering rows, top tokens and log growth of the softmax normaliser."""
    # Imported here, so that a concept with too few pairs does not wait for torch.
    with step.importing():
        from isogloss.model.device import choose_device
        from isogloss.model.steering import base_logits, measure_push, push_products

    push = read_whitening(step.inputs["whitening"]).push(direction)
    size, device = TokenIds.read(step.inputs["vocabulary"]).size, choose_device(step.options, step.facts)
    products = push_products(step.inputs["unembedding"], size, push, device)
    asked = {name: step.settings[name] for name in ("alphas", "ranked_contexts", "top_k")}
    for way in ways:
        states = States.read(step.inputs[f"states/{way.language}"])
        logits = base_logits(step.inputs["unembedding"], states, step.settings["steered_contexts"], device)
        effects = measure_push(logits, states.head, way.sign * products, way.ids, **asked)
        named = {"concept": step.settings["concept"], "source": way.source, "target": way.target}
        labels = [{**named, "alpha": alpha} for alpha in step.settings["alphas"]]
        counts = {"n_pairs": way.ids.shape[1], "n_contexts": effects.log_ratios.shape[1]}
        steering: list[Row] = [
            {**label, **counts, **{name: values[index] for name, values in effects.means.items()}}
            for index, label in enumerate(labels)
        ]
        top: list[Row] = [
            {
                **labels[index],
                "context": states.numbers[context],
                "rank": place + 1,
                "token_id": token,
                "probability": effects.top_probabilities[index, context, place],
            }
            for (index, context, place), token in np.ndenumerate(effects.top_tokens)
        ]
        yield steering, top, effects.log_ratios


def run(step: Step) -> None:
    direction = read_training_direction(
        *(step.inputs[name] for name in ("direction", "pairs", "differences"))
    )
    held_out = [(p.source_id, p.target_id) for p in read_pairs(step.inputs["pairs"]) if p.fold != TRAINING]
    steering: list[Row] = []
    top: list[Row] = []
    kept: dict[str, Floats] = {}
    if direction is not None and held_out:
        ways = _ways(
            step.settings["concept"],
            step.settings["written_in"] or ENGLISH,
            np.ascontiguousarray(np.array(held_out).T),
        )
        kept = {"direction": direction, "alphas": np.array(step.settings["alphas"], dtype=np.float64)}
        for way, (rows, tokens, normalisers) in zip(ways, _push(step, direction, ways), strict=True):
            steering += rows
            top += tokens
            kept[f"from/{way.language}"] = normalisers
    write_table(step.outputs["steering"], STEERING_COLUMNS, steering)
    write_table(step.outputs["top_tokens"], TOP_TOKEN_COLUMNS, top)
    write_arrays(step.outputs["normalisers"], **kept)
