"""Estimates the unembedding's covariance, and the whitening that follows from it."""

import numpy as np

from isogloss.geometry.whitening import from_covariance
from isogloss.model.covariance import mean_and_covariance
from isogloss.model.device import choose_device
from isogloss.model.token_ids import TokenIds
from isogloss.model.unembedding import read_unembedding, storage_epsilon
from isogloss.steps.runner import Step, run_step
from isogloss.storage.arrays import write_arrays
from isogloss.storage.tables import write_table


def run(step: Step) -> None:
    matrix = read_unembedding(step.inputs["unembedding"])
    every_row = step.settings["rows"] == "all"
    ids = np.arange(len(matrix)) if every_row else TokenIds.read(step.inputs["vocabulary"]).ordinary()
    mean, covariance = mean_and_covariance(matrix, ids, choose_device(step.options, step.facts))
    whitening = from_covariance(mean, covariance, storage_epsilon(matrix))
    write_arrays(step.outputs["whitening"], **vars(whitening))
    width, rank = whitening.transform.shape
    summary = {"n_rows": len(ids), "width": width, "rank": rank, "n_dropped": width - rank}
    write_table(step.outputs["spectrum"], list(summary), [summary])


if __name__ == "__main__":
    run_step(run)
