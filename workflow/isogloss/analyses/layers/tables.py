"""Measures, at each layer, how well languages separate and whether their overlap follows similarity.

Both hold in some measure for random weights too, because related languages share tokens and held-out
contexts share them with training ones. So the control is each context's token counts, with no model.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from isogloss.analyses.inference import AGREEMENT_COLUMNS, UNTESTED, agreement_cells, language_orders, with_q
from isogloss.concepts import chosen_pairs, contrast_name
from isogloss.data.contexts import read_contexts
from isogloss.geometry.arrays import Floats
from isogloss.geometry.auc import auc
from isogloss.geometry.overlap import crossfit_cosines
from isogloss.geometry.similarity import Agreement, similarity_test
from isogloss.model.vocabulary import Vocabulary
from isogloss.seeds import HELD_OUT
from isogloss.step import Step
from isogloss.storage.layers import read_held_out, read_training_means
from isogloss.storage.matrices import Reference, contrast_ends, read_references
from isogloss.storage.tables import Row, write_table


class _Folds(NamedTuple):
    mean: Floats  # of the training contexts
    held_out: Floats  # (contexts, width)


def _token_shares(step: Step, codes: list[str]) -> dict[str, _Folds]:
    """Each context as the share that each token has in it."""
    tokenizer = Vocabulary.read(step.inputs["tokenizer"], step.inputs["vocabulary"]).tokenizer
    contexts = {
        code: read_contexts(step.inputs[f"contexts/{code}"])[: step.settings["layer_contexts"]]
        for code in codes
    }
    ids = {
        each.text: tokenizer.encode(each.text, add_special_tokens=False).ids
        for own in contexts.values()
        for each in own
    }
    tokens, folds = np.unique([token for each in ids.values() for token in each]), {}
    for code, own in contexts.items():
        shares = np.zeros((len(own), len(tokens)), dtype=np.float32)
        for row, each in zip(shares, own, strict=True):
            np.add.at(row, np.searchsorted(tokens, ids[each.text]), 1 / max(len(ids[each.text]), 1))
        held_out = np.array([each.fold == HELD_OUT for each in own])
        folds[code] = _Folds(shares[~held_out].mean(axis=0), shares[held_out])
    return folds


def _auc(a: _Folds, b: _Folds) -> float:
    return auc(a.held_out @ (b.mean - a.mean), b.held_out @ (b.mean - a.mean))


def _agreement(step: Step, folds: Mapping[str, _Folds], reference: Reference) -> Agreement:
    if not reference.contrasts:
        return Agreement(None, None, 0)
    ends = contrast_ends(reference.contrasts, reference.codes)
    means = np.array([(folds[code].mean, folds[code].held_out.mean(axis=0)) for code in reference.codes])
    cosines = crossfit_cosines(*(means[ends[:, 1]] - means[ends[:, 0]]).swapaxes(0, 1))
    return similarity_test(cosines, ends, reference.similarity, language_orders(step, len(reference.codes)))


def _test(step: Step, folds: Mapping[str, _Folds], reference: Reference) -> dict[str, Any]:
    if step.settings.get("lacks_pairs"):
        return UNTESTED
    return agreement_cells(_agreement(step, folds, reference), len(reference.codes))


def run(step: Step) -> None:
    paths = step.each("layers")
    trained = {
        code: means for code, path in paths.items() if (means := read_training_means(path)) is not None
    }
    references = {
        name: each.among(trained) for name, each in read_references(step.inputs["references"]).items()
    }
    control = _token_shares(step, list(trained))
    contrasts = chosen_pairs(trained, step.settings.get("contrasts"))
    control_auc = {(a, b): _auc(control[a], control[b]) for a, b in contrasts}
    control_r = {name: _test(step, control, reference)["r"] for name, reference in references.items()}
    scores: list[Row] = []
    tests: list[Row] = []
    for layer in range(min(map(len, trained.values()), default=0)):
        folds = {code: _Folds(trained[code][layer], read_held_out(paths[code], layer)) for code in trained}
        scores += [
            {"contrast": contrast_name(a, b), "layer": layer, "auc": _auc(folds[a], folds[b])}
            | {"tokens_auc": control_auc[a, b], "n_heldout": len(folds[a].held_out) + len(folds[b].held_out)}
            for a, b in contrasts
        ]
        tests += [
            {"reference": name, "layer": layer, "tokens_r": control_r[name]} | _test(step, folds, reference)
            for name, reference in references.items()
        ]
    write_table(step.outputs["layers"], ["contrast", "layer", "auc", "tokens_auc", "n_heldout"], scores)
    write_table(
        step.outputs["layer_similarity"],
        ["reference", "layer", *AGREEMENT_COLUMNS, "tokens_r"],
        with_q(tests),
    )
