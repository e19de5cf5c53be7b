"""Estimates the unembedding's covariance, and the whitening that follows from it."""

import numpy as np

from isogloss.model.covariance import estimate_whitening
from isogloss.model.device import choose_device
from isogloss.model.token_ids import TokenIds
from isogloss.model.unembedding import read_unembedding
from isogloss.step import Step
from isogloss.storage.arrays import write_arrays
from isogloss.storage.tables import write_table


def run(step: Step) -> None:
    matrix = read_unembedding(step.inputs["unembedding"])
    every_row = step.settings["rows"] == "all"
    ids = np.arange(len(matrix)) if every_row else TokenIds.read(step.inputs["vocabulary"]).ordinary()
    device = choose_device(step.options, step.facts)
    whitening, step.facts["block_precision"] = estimate_whitening(matrix, ids, device)
    write_arrays(step.outputs["whitening"], **vars(whitening))
    width, rank = whitening.transform.shape
    summary = {"n_rows": len(ids), "width": width, "rank": rank, "n_dropped": width - rank}
    write_table(step.outputs["spectrum"], list(summary), [summary])
