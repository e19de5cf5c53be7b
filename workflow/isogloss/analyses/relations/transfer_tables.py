"""Maps how each relation carries over between languages, and tests the map against each similarity."""

from collections.abc import Iterator

import numpy as np

from isogloss.analyses.inference import AGREEMENT_COLUMNS, UNTESTED, agreement_cells, language_orders, with_q
from isogloss.concepts import ends
from isogloss.geometry.similarity import mantel_test
from isogloss.step import Step
from isogloss.storage.matrices import read_references, to_matrix
from isogloss.storage.tables import Row, read_table, write_table

_COLUMNS = ("relation", "source", "target", "n_source_pairs", "n_target_pairs", "auc")


def _both_ways(cell: dict[str, str]) -> Iterator[dict[str, str]]:
    codes = dict(zip("ab", ends(cell["contrast"]), strict=True))
    for known, tested in (("a", "b"), ("b", "a")):
        counts = cell[f"n_pairs_{known}"], cell[f"n_pairs_{tested}"]
        values = (
            cell["relation"],
            codes[known],
            codes[tested],
            *counts,
            cell[f"transfer_auc_{known}_to_{tested}"],
        )
        yield dict(zip(_COLUMNS, values, strict=True))


def run(step: Step) -> None:
    transfer = [row for cell in read_table(step.inputs["relations"]) for row in _both_ways(cell)]
    transfer.sort(key=lambda row: (row["relation"], row["source"], row["target"]))
    references = read_references(step.inputs["references"])
    tests: list[Row] = []
    for relation in dict.fromkeys(row["relation"] for row in transfer):
        own = [row for row in transfer if row["relation"] == relation]
        for name, reference in references.items():
            if step.settings.get("lacks_pairs"):
                tests.append({"relation": relation, "reference": name, **UNTESTED})
                continue
            scores = to_matrix(own, reference.codes, "source", "target", "auc")
            scored = np.unique(np.nonzero(~np.isnan(scores)))
            among = np.ix_(scored, scored)
            result = mantel_test(
                scores[among], reference.similarity[among], language_orders(step, len(scored))
            )
            tests.append({"relation": relation, "reference": name, **agreement_cells(result, len(scored))})
    similarities = {
        (name, a, b): reference.similarity[i, j]
        for name, reference in references.items()
        for i, a in enumerate(reference.codes)
        for j, b in enumerate(reference.codes)
    }
    write_table(
        step.outputs["transfer"],
        [*_COLUMNS, "reference", "similarity"],
        (
            {**row, "reference": name, "similarity": similarities.get((name, row["source"], row["target"]))}
            for name in references
            for row in transfer
        ),
    )
    write_table(
        step.outputs["transfer_similarity"], ["relation", "reference", *AGREEMENT_COLUMNS], with_q(tests)
    )
