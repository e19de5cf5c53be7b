"""The report on vertices and simplices."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from isogloss.analyses.hierarchy.panels import SIMPLEX_TITLES
from isogloss.concepts import OK
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.style import stated
from isogloss.geometry.resampling import LEVEL
from isogloss.report.sections import (
    PARTLY,
    UNMEASURED,
    UNTESTABLE,
    YES,
    Answer,
    Section,
    Widget,
    by_share,
    listed,
)
from isogloss.seeds import HELD_OUT

_RANDOM_SHOWN = 200


def simplices(vertices: pd.DataFrame, families: pd.DataFrame) -> Answer:
    scored = vertices[vertices.estimator == "lda"].dropna(subset="heldout_accuracy")
    real, test = scored[scored.tokens == "real"], families.iloc[0]
    if real.empty:
        return Answer(UNMEASURED, "Fewer than two languages have enough tokens of their own.")
    shares = (scored.heldout_accuracy * scored.n_heldout).groupby(scored.tokens).sum() / real.n_heldout.sum()
    passed = int((real.q < LEVEL).sum())
    sentence = (
        f"{shares['real']:.0%} of held-out tokens are nearest their own vertex, against "
        f"{shares['permuted']:.0%} "
        f"with permuted labels, and {passed} of {len(real)} languages pass at q < {LEVEL}; "
    )
    if pd.isna(test.p) or test.least_p >= LEVEL:
        sentence += "with so few languages, no control can tell whether the families are real."
    else:
        sentence += (
            f"cosines within families exceed those between by {test.gap:z.2f} ({stated('p', test.p)})."
        )
    distinct = by_share(passed, vertices.language.nunique())
    return Answer(PARTLY if distinct == YES and not test.p < LEVEL else distinct, sentence)


def orthogonal(hierarchy: pd.DataFrame) -> Answer:
    cosines = hierarchy[hierarchy.estimator == "lda"].groupby("tokens").edge_family_cosine.mean().dropna()
    if cosines.empty:
        return Answer(UNMEASURED, "No family has two languages with enough tokens.")
    return Answer(
        UNTESTABLE,
        f"Edges have a mean |cos| of {cosines['real']:z.2f} with their family's vector, but permuted "
        "labels give "
        f"{cosines['permuted']:z.2f} and random tokens {cosines['random']:z.2f}: noise is orthogonal too.",
    )


def _warnings(vertices: pd.DataFrame) -> Iterator[str]:
    languages = vertices.drop_duplicates("language")
    if len(lacking := languages.language[languages.status != OK]):
        yield f"Too few tokens of their own for a vertex: {listed(lacking)}."


def _turnable(catalogue: Catalogue, views: pd.DataFrame, view_points: pd.DataFrame) -> list[dict[str, Any]]:
    shown = []
    # The largest simplex of each family comes first, and the controls last.
    order = {"simplex": 0, "tetrahedron": 0, "triangle": 1, "segment": 1, "permuted": 2}
    for view in sorted(
        (view for view in views.itertuples() if view.view in order), key=lambda view: order[view.view]
    ):
        own = view_points[(view_points.family == view.family) & (view_points.panel == view.panel)]
        own = own.fillna({"z": 0}).round(2)
        own = pd.concat([own[own.kind == "random"][:_RANDOM_SHOWN], own[own.kind.isin([HELD_OUT, "vertex"])]])
        codes = own.language[own.kind == "vertex"]
        shown.append(
            {
                "title": f"{view.family}: {SIMPLEX_TITLES[view.view]}",
                "languages": {code: [catalogue.name(code), catalogue.shade(code)] for code in codes},
                "points": own[["kind", "language", "word", *"xyz"]].to_numpy().tolist(),
            }
        )
    return shown


SECTION = Section(
    {"Do families form simplices?": simplices, "Is a simplex orthogonal to its family?": orthogonal},
    _warnings,
    [Widget("simplex", "Families", "Drag to turn, and point at a held-out word", _turnable)],
)
