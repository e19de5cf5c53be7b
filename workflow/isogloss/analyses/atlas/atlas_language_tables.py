"""Tests whether the model distinguishes each language, and where it puts two forms of one language."""

from collections.abc import Iterator, Mapping
from itertools import permutations
from typing import Any

import numpy as np

from isogloss.analyses.atlas.names import CROSSFIT, SHUFFLED, TOKEN_COUNTS
from isogloss.analyses.atlas.placing import Atlas, Vector
from isogloss.analyses.inference import with_q
from isogloss.analyses.placebos import Placebos, topic_cells
from isogloss.analyses.spelling import beyond_spelling
from isogloss.concepts import OK, TOO_FEW_LANGUAGES, TOO_FEW_TOKENS
from isogloss.data.sentence_tokens import SentenceTokens, read_text
from isogloss.geometry.arrays import Floats
from isogloss.geometry.atlas import neighbours, own_half_is_nearest
from isogloss.geometry.resampling import LEVEL
from isogloss.geometry.significance import benjamini_hochberg, normal_p_value
from isogloss.step import Step
from isogloss.storage.arrays import read_arrays
from isogloss.storage.tables import Row, read_table, write_table

_COLUMNS = (
    *("language", "name", "family", "script", "status", "n_sentences", "n_tokens"),
    *("tokens_per_sentence", "token_cost", "unknown_share"),
    *("split_cosine", "split_cosine_shuffled", "p", "q"),
    *("own_nearest", "own_nearest_shuffled", "known_apart", "nearest", "nearest_cosine", "nearest_by_counts"),
    *(
        "n_counted",
        "distance",
        "enciphered_distance",
        "beyond_spelling",
    ),
    *("p_swapped", "q_swapped", "unshared_share"),
)
_TWIN_COLUMNS = ("language", "twin", "differs_in", "estimator", "cosine", "rank", "n_others", "nearest")


def _length(vector: Vector) -> float | None:
    return int(vector["n_running"]) / int(vector["n_sentences"]) if vector["n_running"] else None


def _text_cells(vector: Vector, english: Vector | None, is_usable: bool) -> Row:
    own, usual = _length(vector), _length(english) if english else None
    return {
        "status": TOO_FEW_LANGUAGES if is_usable else TOO_FEW_TOKENS,
        "n_sentences": int(vector["n_sentences"]),
        "n_tokens": len(vector["ids"]),
        "n_counted": len(vector["lengths"]),
        "tokens_per_sentence": own,
        "token_cost": own / usual if own and usual else None,
        "unknown_share": int(vector["n_unknown"]) / int(vector["n_running"]) if own else None,
    }


def _above(observed: float, null: Floats) -> float:
    """Return the one-sided p of `observed` against `null`.

    If all texts are equal, the null is 0 and p is 1.
    """
    tail = normal_p_value(observed, null) / 2 if null.any() else 0.0
    return tail if observed > 0 and null.any() else 1 - tail


def _place_cells(atlas: Atlas, noise: Floats) -> dict[str, Row]:
    if not atlas.codes:
        return {}
    real, shuffled = atlas.cosines[CROSSFIT], atlas.cosines[SHUFFLED]
    nearest, by_counts = neighbours(real)[:, 0], neighbours(atlas.cosines[TOKEN_COUNTS])[:, 0]
    own, own_shuffled = own_half_is_nearest(real), own_half_is_nearest(shuffled)
    return {
        code: {
            "status": OK,
            "split_cosine": real[i, i],
            "split_cosine_shuffled": shuffled[i, i],
            "p": _above(real[i, i], noise[:, i, i]),
            "own_nearest": int(own[i]),
            "own_nearest_shuffled": int(own_shuffled[i]),
            "nearest": atlas.codes[nearest[i]],
            "nearest_cosine": real[i, nearest[i]],
            "nearest_by_counts": atlas.codes[by_counts[i]]
            if atlas.cosines[TOKEN_COUNTS][i, by_counts[i]]
            else None,
        }
        for i, code in enumerate(atlas.codes)
    }


def _placebo_cells(step: Step, atlas: Atlas, nearest: Mapping[str, str]) -> dict[str, Row]:
    """Test that each language differs from its enciphered text, and from `nearest` by more than sampling."""
    spelling = beyond_spelling({code: read_table(step.inputs[f"placebo/{code}"])[0] for code in nearest})
    placebos, pairs = Placebos(step), {code: tuple(sorted((code, other))) for code, other in nearest.items()}
    tests = {
        pair: {
            "p_swapped": placebos.swapped_p(
                [SentenceTokens.of(atlas.vectors[code]) for code in pair], step.settings["shuffles"]
            ),
            **topic_cells(
                [read_text(step.inputs[f"text/{code}"]) for code in pair],
                any({*pair} <= {*codes} for codes in step.settings["translations"]),
            ),
        }
        for pair in set(pairs.values())
    }
    corrected = benjamini_hochberg([tests[pair]["p_swapped"] for pair in pairs.values()])
    return {
        code: {**tests[pair], "q_swapped": q}
        | {name: spelling[code][name] for name in ("distance", "enciphered_distance", "beyond_spelling")}
        for (code, pair), q in zip(pairs.items(), corrected, strict=True)
    }


def _twins(atlas: Atlas, languages: Mapping[str, Any]) -> Iterator[Row]:
    """Compare two tags of one language, such as `sr` and `sr-Latn`, which differ only in script or region."""
    for (i, code), (j, twin) in permutations(enumerate(atlas.codes), 2):
        if code.partition("-")[0] == twin.partition("-")[0]:
            differs = "region" if languages[code]["script"] == languages[twin]["script"] else "script"
            for estimator, cosines in atlas.cosines.items():
                rank = int((np.delete(cosines[i], i) >= cosines[i, j]).sum())  # a tie counts against the twin
                nearest = atlas.codes[neighbours(cosines)[i, 0]]
                cells = (code, twin, differs, estimator, cosines[i, j], rank, len(cosines) - 1, nearest)
                yield dict(zip(_TWIN_COLUMNS, cells, strict=True))


def run(step: Step) -> None:
    atlas, languages = Atlas.read(step), step.settings["languages"]
    english = read_arrays(step.inputs["english"]) if step.settings["parallel"] else None
    placed = _place_cells(atlas, atlas.noise(step.settings["seed"], step.settings["shuffles"]))
    placebos = _placebo_cells(step, atlas, {code: str(row["nearest"]) for code, row in placed.items()})
    rows = with_q(
        {
            **dict.fromkeys(_COLUMNS),
            "language": code,
            **languages[code],
            **_text_cells(
                vector, english if code in step.settings["parallel"] else None, code in atlas.usable
            ),
            **placed.get(code, {}),
            **placebos.get(code, {}),
        }
        for code, vector in atlas.vectors.items()
    )
    for row in rows:
        if row["status"] == OK:
            passed = all(q is not None and q < LEVEL for q in (row["q"], row["q_swapped"]))
            row["known_apart"] = int(
                passed and row["own_nearest"] and row["beyond_spelling"] and row["beyond_topic"]
            )
    write_table(step.outputs["atlas_languages"], _COLUMNS, rows)
    write_table(step.outputs["atlas_twins"], _TWIN_COLUMNS, _twins(atlas, languages))
