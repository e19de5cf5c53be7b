"""Fits a direction and a threshold for each label, in the training language and from its sentences alone."""

from collections.abc import Iterator

import numpy as np

from isogloss.analyses.monitors.parts import Part
from isogloss.data.labelled import detected_labels, require_width
from isogloss.geometry.arrays import Floats, Ints, Mask
from isogloss.geometry.auc import auc
from isogloss.geometry.probe import ESTIMATORS, cross_validated_auc, midpoint, probe_direction
from isogloss.seeds import generator, stable_hash
from isogloss.step import Step
from isogloss.storage.arrays import read_array
from isogloss.storage.monitors import Probe, write_probes
from isogloss.storage.tables import Row, read_table, write_table

CHOICE_COLUMNS = ("monitor", "label", "layer", "estimator", "training_auc", "chosen")
GIVEN = "given"  # the estimator of a user's vector
_FOLDS, _PERMUTATIONS = 5, 9


def _folds(groups: list[str], is_positive: Mask, seed: int) -> Ints:
    """Assign the groups to the folds in turn, positive groups first, so that each fold has both labels."""
    positive = {group for group, each in zip(groups, is_positive, strict=True) if each}
    order = sorted(set(groups), key=lambda group: (group not in positive, stable_hash(seed, "folds", group)))
    places = {group: place % _FOLDS for place, group in enumerate(order)}
    return np.array([places[group] for group in groups])


def _threshold(step: Step, states: Floats, direction: Floats, is_positive: Mask) -> float:
    given: float | None = step.settings["threshold"]
    return midpoint(states @ direction.astype(np.float32), is_positive) if given is None else given


def _fitted(step: Step, part: Part, label: str) -> tuple[Probe, dict[tuple[int, str], float]]:
    """Return the label's probe, and the cross-validated AUC of each layer and estimator that was tried."""
    settings, is_positive = step.settings, part.column("label") == label
    folds = _folds(part.column("group").tolist(), is_positive, settings["seed"])
    tried = {
        (layer, estimator): cross_validated_auc(part.states[layer], is_positive, folds, estimator)
        for layer in sorted(part.states)[1:] or [0]  # layer 0 is the control, unless it is all there is
        for estimator in ESTIMATORS
        if settings["estimator"] in (estimator, "best")
    }
    layer, estimator = max(tried, key=tried.__getitem__)
    states, rng = part.states[layer], generator(settings["seed"], "permuted labels")
    direction = probe_direction(states, is_positive, estimator)
    permuted = [
        probe_direction(states, rng.permutation(is_positive), estimator) for _ in range(_PERMUTATIONS)
    ]
    controls = probe_direction(part.states[0], is_positive, estimator), np.array(permuted)
    return Probe(
        label, layer, estimator, _threshold(step, states, direction, is_positive), direction, *controls
    ), tried


def _given(step: Step, part: Part, labels: list[str]) -> tuple[Probe, dict[tuple[int, str], float]]:
    """Return the user's vector as a probe for the one of these labels that it scores highest."""
    direction, layer = read_array(step.inputs["vector"], "direction"), max(part.states)
    states, own = part.states[layer], part.column("label")
    require_width(step.settings["monitor"], len(direction), states.shape[1])
    scores = states @ direction
    label = max(labels, key=lambda label: auc(scores[own != label], scores[own == label]))
    rng = generator(step.settings["seed"], "permuted labels")
    shuffled = np.array([rng.permutation(direction) for _ in range(_PERMUTATIONS)])
    threshold = _threshold(step, states, direction, own == label)
    probe = Probe(label, layer, GIVEN, threshold, direction, direction, shuffled)
    return probe, {(layer, GIVEN): auc(scores[own != label], scores[own == label])}


def _choices(monitor: str, probe: Probe, tried: dict[tuple[int, str], float]) -> Iterator[Row]:
    for (layer, estimator), found in tried.items():
        is_chosen = (layer, estimator) == (probe.layer, probe.estimator)
        yield dict(
            zip(CHOICE_COLUMNS, (monitor, probe.label, layer, estimator, found, int(is_chosen)), strict=True)
        )


def run(step: Step) -> None:
    name, part = step.settings["monitor"], Part(step.inputs["labels"], step.inputs["states"])
    held_out = [row["label"] for row in read_table(step.inputs["held_out"])]
    counted = [held_out] if "vector" in step.inputs else [part.column("label").tolist(), held_out]
    labels, _ = detected_labels(name, step.settings["positive"], *counted)
    fits = (
        [_given(step, part, labels)]
        if "vector" in step.inputs
        else [_fitted(step, part, each) for each in labels]
    )
    reading = {
        "pooling": step.settings["pooling"],
        "start_ids": part.stored("start").tolist(),
        "end_ids": part.stored("end").tolist(),
        "most_tokens": part.stored("room").item(),
    }
    write_probes(step.outputs["probes"], [probe for probe, _ in fits], reading)
    write_table(
        step.outputs["choices"], CHOICE_COLUMNS, (row for each in fits for row in _choices(name, *each))
    )
