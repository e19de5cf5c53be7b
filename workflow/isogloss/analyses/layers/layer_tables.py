"""Measures, at each layer, how well languages separate and whether their overlap follows similarity.

Both also hold for gibberish, because related languages share tokens, and so do held-out and training
contexts. The baseline is therefore each context's token counts, with no model, and p tests for an effect
beyond that baseline.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from isogloss.analyses.inference import AGREEMENT_COLUMNS, UNTESTED, agreement_cells, language_orders, with_q
from isogloss.concepts import chosen_pairs, contrast_name
from isogloss.data.contexts import read_contexts
from isogloss.geometry.arrays import Floats
from isogloss.geometry.auc import auc
from isogloss.geometry.overlap import crossfit_cosines
from isogloss.geometry.similarity import Agreement, similarity_test, unexplained_cosines
from isogloss.model.vocabulary import Vocabulary
from isogloss.seeds import HELD_OUT
from isogloss.step import Step
from isogloss.storage.layers import read_held_out, read_training_means
from isogloss.storage.matrices import Reference, contrast_ends, read_references
from isogloss.storage.tables import Row, write_table


class _LayerFolds(NamedTuple):
    mean: Floats  # of the training contexts
    held_out: Floats  # (contexts, width)


def _token_shares(step: Step, codes: list[str]) -> dict[str, _LayerFolds]:
    """Return the baseline's vectors by language, which hold each token's share of each context."""
    vocabulary = Vocabulary.read(step.inputs["tokenizer"], step.inputs["vocabulary"])
    contexts = {
        code: read_contexts(step.inputs[f"contexts/{code}"])[: step.settings["layer_contexts"]]
        for code in codes
    }
    ids = {each.text: vocabulary.encode(each.text) for own in contexts.values() for each in own}
    tokens, folds = np.unique([token for each in ids.values() for token in each]), {}
    for code, own in contexts.items():
        shares = np.zeros((len(own), len(tokens)), dtype=np.float32)
        for row, each in zip(shares, own, strict=True):
            np.add.at(row, np.searchsorted(tokens, ids[each.text]), 1 / max(len(ids[each.text]), 1))
        held_out = np.array([each.fold == HELD_OUT for each in own])
        folds[code] = _LayerFolds(shares[~held_out].mean(axis=0), shares[held_out])
    return folds


def _auc(a: _LayerFolds, b: _LayerFolds) -> float:
    return auc(a.held_out @ (b.mean - a.mean), b.held_out @ (b.mean - a.mean))


def _cosines(folds: Mapping[str, _LayerFolds], reference: Reference) -> Floats:
    ends = contrast_ends(reference.contrasts, reference.codes)
    means = np.array([(folds[code].mean, folds[code].held_out.mean(axis=0)) for code in reference.codes])
    return crossfit_cosines(*(means[ends[:, 1]] - means[ends[:, 0]]).swapaxes(0, 1))


def _test(
    step: Step, folds: Mapping[str, _LayerFolds], tokens: Floats | None, reference: Reference
) -> dict[str, Any]:
    if step.settings.get("lacks_pairs"):
        return UNTESTED | {"tokens_r": None}
    if tokens is None:
        return agreement_cells(Agreement(None, None, 0), len(reference.codes)) | {"tokens_r": None}
    ends = contrast_ends(reference.contrasts, reference.codes)
    orders = language_orders(step, len(reference.codes))
    states = _cosines(folds, reference)
    found, counted, beyond = (
        similarity_test(each, ends, reference.similarity, orders)
        for each in (states, tokens, unexplained_cosines(states, tokens, ends))
    )
    if found.p is not None:
        found = replace(found, p=max(found.p, beyond.p or 1))
    return agreement_cells(found, len(reference.codes)) | {"tokens_r": counted.r}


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
    scores: list[Row] = []
    tests: list[Row] = []
    by_tokens = {name: _cosines(control, each) for name, each in references.items() if each.contrasts}
    for layer in range(min(map(len, trained.values()), default=0)):
        folds = {
            code: _LayerFolds(trained[code][layer], read_held_out(paths[code], layer)) for code in trained
        }
        scores += [
            {"contrast": contrast_name(a, b), "layer": layer, "auc": _auc(folds[a], folds[b])}
            | {"tokens_auc": control_auc[a, b], "n_heldout": len(folds[a].held_out) + len(folds[b].held_out)}
            for a, b in contrasts
        ]
        tests += [
            {"reference": name, "layer": layer} | _test(step, folds, by_tokens.get(name), reference)
            for name, reference in references.items()
        ]
    write_table(step.outputs["layers"], ["contrast", "layer", "auc", "tokens_auc", "n_heldout"], scores)
    write_table(
        step.outputs["layer_similarity"],
        ["reference", "layer", *AGREEMENT_COLUMNS, "tokens_r"],
        with_q(tests),
    )
