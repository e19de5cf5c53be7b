"""A concept's direction, and steering with it or with any other vector."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from isogloss.concepts import is_contrast
from isogloss.errors import UserError
from isogloss.geometry.arrays import Floats
from isogloss.geometry.whitening import Whitening
from isogloss.model.estimates import read_estimate
from isogloss.study.config import Study
from isogloss.study.size import needs_contrasts


@dataclass(frozen=True)
class Direction:
    """The direction of a concept (a language pair or a relation), estimated from all of its word pairs.

    Both attributes are NumPy vectors with the length of the model's hidden states. `unembedding` is γ̄, the
    mean difference of the pairs' unembedding rows, scaled to a causal norm of 1. Project hidden states onto
    it to use it as a probe. `push` is the paper's steering vector, Σ⁻¹γ̄, where Σ is the covariance of the
    unembedding rows. Add it to the last hidden state to steer the model.
    """

    unembedding: Floats  # γ̄
    push: Floats  # λ̄ = Σ⁻¹γ̄


def require_name(given: object, kind: str, example: str) -> None:
    if not isinstance(given, str):
        raise UserError(f"Give the {kind} by its name, {example}, and not as a {type(given).__name__}.")


def signed(study: Study, concept: str) -> tuple[str, int]:
    """Return the study's name for the concept, and a sign: -1 if it was given as `fr_en` for `en_fr`."""
    require_name(concept, "concept", "such as en_de or male-female")
    backwards = "_".join(reversed(concept.split("_")))
    if not {concept, backwards} & set(study.concepts):
        if not study.concepts:
            raise UserError(needs_contrasts(study, concept))
        is_left_out = is_contrast(concept) and len(set(concept.split("_")) & set(study.codes)) == 2
        raise UserError(
            f"The study has no concept {concept}. Give one such as {study.concepts[0]}: see `.concepts`."
            + (" Or add it to `contrasts:`." if is_left_out else "")
        )
    return (concept, 1) if concept in study.concepts else (backwards, -1)


def read_direction(path: Path, whitening: Whitening) -> Direction | None:
    """Read the output of the step `direction`. Return None if the concept has too few word pairs."""
    estimate = read_estimate(path)
    return Direction(estimate.unembedding, whitening.push(estimate.whitened)) if estimate else None


def oriented(found: Direction | None, sign: int, concept: str, model: str) -> Direction:
    if found is None:
        raise UserError(f"{concept} has too few word pairs in {model}. Add words, or lower `min_pairs`.")
    return Direction(sign * found.unembedding, sign * found.push)


def steering(
    network: Any,
    concept: Any,
    alpha: float,
    layer: float | None,
    fine_tuned: bool,
    look_up: Callable[[int | None], tuple[Floats, Mapping[str, Any]]],
) -> AbstractContextManager[None]:
    """Return a context manager that steers `network`. `concept` is a concept's name or a vector.

    For a name, `look_up(layer)` returns the steering vector and a sample of the unembedding rows of the model
    that it came from. The sample is used to refuse a `network` that is a different model.
    """
    from isogloss.model.loaded import unwrapped
    from isogloss.model.notebook import require_same_space, steered

    network = unwrapped(network)
    if not (isinstance(alpha, Real) and np.isfinite(alpha) and isinstance(layer, Real | None)):
        raise UserError("Give `alpha` as one number, and `layer` as one number or None.")
    layer = None if pd.isna(layer) else layer  # the `generation` table has NaN for the last hidden state
    if layer is not None and not float(layer).is_integer():
        raise UserError("Give `layer` as a whole number.")
    whole = None if layer is None else int(layer)
    vector = concept.push if isinstance(concept, Direction) else concept
    if isinstance(concept, str):
        vector, sample = look_up(whole)
        require_same_space(network, sample["ids"], sample["raw"], fine_tuned)
    return steered(network, whole, vector, alpha)
