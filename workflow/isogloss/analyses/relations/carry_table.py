"""Tests whether each relation has one direction in all the study's languages, beside sign flips."""

from collections.abc import Iterator
from statistics import median

import numpy as np

from isogloss.analyses.inference import with_q
from isogloss.analyses.relations.relation_tables import TRANSFER
from isogloss.analyses.relations.triples import seen_by
from isogloss.concepts import OK, ends
from isogloss.data.pairs import read_pairs
from isogloss.geometry.arrays import unit
from isogloss.geometry.resampling import LEVEL, p_value, sign_flips
from isogloss.geometry.transfer import flipped_agreement
from isogloss.model.token_rows import TokenRows
from isogloss.seeds import generator
from isogloss.step import Step
from isogloss.storage.tables import Row, read_table, write_table

_COLUMNS = ("relation", "n_cases", "n_meanings", "median_auc", "cosine", "flipped_cosine", "p", "q")


def _tested(step: Step, relation: str, contrasts: list[str]) -> Row:
    """Test one relation. A flip negates a meaning's pair in all languages, as translations are dependent."""
    codes = sorted({code for contrast in contrasts for code in ends(contrast)})
    pairs = {code: read_pairs(step.inputs[f"pairs/{code}/{relation}"]) for code in codes}
    meanings = sorted({pair.meaning for own in pairs.values() for pair in own})
    flips = sign_flips(len(meanings), step.settings["resamples"], generator(step.settings["seed"], relation))
    signs = np.vstack([np.ones(len(meanings)), flips])
    languages = {
        code: (
            unit(TokenRows.read(step.inputs[f"rows/{code}/{relation}"]).differences(own)[1]),
            signs[:, np.searchsorted(meanings, [pair.meaning for pair in own])],
        )
        for code, own in pairs.items()
    }
    claims = {code: [(p.meaning, (p.source_id, p.target_id)) for p in own] for code, own in pairs.items()}
    cells = ((a, b, seen_by(pairs[b], claims[a])) for a, b in map(ends, contrasts))
    observed, *null = flipped_agreement(languages, cells)
    return {
        "n_meanings": len(meanings),
        "cosine": observed,
        "flipped_cosine": np.quantile(null, 1 - LEVEL),
        # Flipping every pair changes nothing, so p can fall below 0.05 only with six or more meanings.
        "p": p_value(observed, np.array(null)) if 2.0 ** (1 - len(meanings)) < LEVEL else None,
    }


def _rows(step: Step) -> Iterator[Row]:
    for relation in step.settings["relations"]:
        cells = read_table(step.inputs["relations"], relation=relation, status=OK)
        scores = [float(cell[name]) for cell in cells for name in TRANSFER[1:] if cell[name]]
        row = {**dict.fromkeys(_COLUMNS), "relation": relation, "n_cases": len(scores)}
        if scores:
            row |= {"median_auc": median(scores), **_tested(step, relation, [c["contrast"] for c in cells])}
        yield row


def run(step: Step) -> None:
    write_table(step.outputs["carry"], _COLUMNS, with_q(_rows(step)))
