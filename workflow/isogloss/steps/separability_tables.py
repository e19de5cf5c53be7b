"""Takes the cosines between all concepts' directions."""

import numpy as np

from isogloss.concepts import kinship
from isogloss.geometry.directions import cosine_matrix
from isogloss.steps.runner import Step, run_step
from isogloss.storage.estimates import read_estimates
from isogloss.storage.tables import write_table


def run(step: Step) -> None:
    estimates = read_estimates(step.each("direction"))
    concepts = list(estimates)
    directions = {
        "causal": [estimate.whitened for estimate in estimates.values()],
        "euclidean": [estimate.unembedding for estimate in estimates.values()],
    }
    write_table(
        step.outputs["inner_products"],
        ["concept_a", "concept_b", "metric", "cosine", "kinship"],
        (
            {"concept_a": concepts[a], "concept_b": concepts[b], "metric": metric, "cosine": value}
            | {"kinship": kinship(concepts[a], concepts[b])}
            for metric, vectors in directions.items()
            if vectors
            for (a, b), value in np.ndenumerate(cosine_matrix(np.stack(vectors)))
        ),
    )


if __name__ == "__main__":
    run_step(run)
