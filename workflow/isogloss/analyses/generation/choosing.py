"""Chooses a steering vector's layer and strength from the scores on a study's training prompts."""

from statistics import fmean
from typing import NamedTuple

from isogloss.analyses.generation.continuations import BY_LAYER, RESIDUAL, TRUE
from isogloss.analyses.generation.pushes import Setting
from isogloss.analyses.measures import Rows, where


class Choice(NamedTuple):
    setting: Setting
    is_own: bool  # false if this language pair has no scores, so the study's other pairs decided


def best_setting(
    generation: Rows,
    source: str,
    target: str,
    method: str,
    layer: int | None = None,
    alpha: float | None = None,
) -> Choice | None:
    """Return a method's best setting for a source and target, from the table `generation`, or None.

    If `layer` or `alpha` is given, it is kept and the other is chosen to suit it. A layer-wise method that
    the study has not tried uses the scores of the plain difference of means.
    """
    scored = [row for row in generation if row["training_share"]]
    tried = where(scored, method=method) or (where(scored, method=RESIDUAL) if method in BY_LAYER else [])
    fitting = [
        row
        for row in tried
        if (layer is None or row["layer"] == str(layer))
        and (alpha is None or float(row["alpha"]) == alpha or row["best"] == TRUE)
    ]
    own = where(fitting, source=source, target=target)
    merits: dict[Setting, list[tuple[float, float]]] = {}
    for row in own or fitting:
        share, is_best = float(row["training_success_share"] or row["training_share"]), row["best"] == TRUE
        setting = Setting(method, int(row["layer"]) if row["layer"] else None, float(row["alpha"]))
        merits.setdefault(setting, []).append((is_best, share) if own else (share, is_best))
    if not merits:
        return None
    best = max(merits, key=lambda setting: tuple(map(fmean, zip(*merits[setting], strict=True))))
    return Choice(best if alpha is None else best._replace(alpha=alpha), bool(own))
