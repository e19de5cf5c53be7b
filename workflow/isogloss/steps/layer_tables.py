"""Measures, at each layer, how well languages separate and whether their overlap follows similarity."""

from itertools import combinations

import numpy as np

from isogloss.concepts import contrast_name
from isogloss.geometry.auc import auc
from isogloss.geometry.overlap import crossfit_cosines
from isogloss.geometry.similarity import similarity_test
from isogloss.steps.runner import Step, run_step
from isogloss.steps.testing import AGREEMENT_COLUMNS, agreement_cells, language_orders, with_q
from isogloss.storage.layers import read_held_out, read_training_means
from isogloss.storage.matrices import contrast_ends, read_references
from isogloss.storage.tables import Row, write_table


def run(step: Step) -> None:
    paths = step.each("layers")
    trained = {
        code: means for code, path in paths.items() if (means := read_training_means(path)) is not None
    }
    references = {
        name: each.among(trained) for name, each in read_references(step.inputs["references"]).items()
    }
    orders = {name: language_orders(step, len(each.codes)) for name, each in references.items()}
    scores: list[Row] = []
    tests: list[Row] = []
    for layer in range(min(map(len, trained.values()), default=0)):
        held_out = {code: read_held_out(paths[code], layer) for code in trained}
        for a, b in combinations(sorted(trained), 2):
            direction = trained[b][layer] - trained[a][layer]
            score = auc(held_out[a] @ direction, held_out[b] @ direction)
            count = len(held_out[a]) + len(held_out[b])
            scores.append({"contrast": contrast_name(a, b), "layer": layer, "auc": score, "n_heldout": count})
        for name, reference in references.items():
            ends, width = (
                contrast_ends(reference.contrasts, reference.codes),
                next(iter(held_out.values())).shape[1],
            )
            means = np.array(
                [(trained[code][layer], held_out[code].mean(axis=0)) for code in reference.codes]
            )
            means = means.reshape(-1, 2, width)
            cosines = crossfit_cosines(*(means[ends[:, 1]] - means[ends[:, 0]]).swapaxes(0, 1))
            result = similarity_test(cosines, ends, reference.similarity, orders[name])
            tests.append({"reference": name, "layer": layer, **agreement_cells(result, len(reference.codes))})
    write_table(step.outputs["layers"], ["contrast", "layer", "auc", "n_heldout"], scores)
    write_table(step.outputs["layer_similarity"], ["reference", "layer", *AGREEMENT_COLUMNS], with_q(tests))


if __name__ == "__main__":
    run_step(run)
