"""The data behind the page's simplex, heatmap and generated texts, as its script reads them."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.generation import setting_name
from isogloss.figures.hierarchy import SIMPLEX_TITLES
from isogloss.seeds import HELD_OUT

_RANDOM_SHOWN = 200
_METRICS = {
    "causal": "causal",
    "euclidean": "Euclidean",
    "crossfit": "cross-fitted",
    "shuffled_causal": "control: shuffled rows",
}


def _simplices(catalogue: Catalogue, views: pd.DataFrame, points: pd.DataFrame) -> list[dict[str, Any]]:
    shown = []
    # The largest simplex of each family comes first, and the controls last.
    order = {"simplex": 0, "tetrahedron": 0, "triangle": 1, "segment": 1, "permuted": 2}
    for view in sorted(
        (view for view in views.itertuples() if view.view in order), key=lambda view: order[view.view]
    ):
        own = points[(points.family == view.family) & (points.panel == view.panel)].fillna({"z": 0}).round(2)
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


def _heatmap(catalogue: Catalogue, cosines: pd.DataFrame) -> dict[str, Any]:
    order = catalogue.concepts.index
    matrices = {
        title: cosines[cosines.metric == metric]
        .pivot(index="concept_a", columns="concept_b", values="cosine")
        .reindex(index=order, columns=order)
        .round(3)
        for metric, title in _METRICS.items()
    }
    return {
        "labels": list(catalogue.concepts.label),
        "colours": list(map(catalogue.colour, order)),
        "metrics": [
            [title, each.astype(object).where(each.notna(), None).to_numpy().tolist()]
            for title, each in matrices.items()
        ],
    }


def _generations(catalogue: Catalogue, scores: pd.DataFrame, texts: pd.DataFrame) -> list[dict[str, Any]]:
    shown = []
    best = {
        (row.source, row.target, setting_name(row.method, row.layer, row.alpha))
        for row in scores.itertuples()
        if row.best is True
    }
    for (source, target), push in (
        texts[texts.fold == HELD_OUT].fillna({"outcome": ""}).groupby(["source", "target"])
    ):
        settings = [
            {
                "method": method,
                "title": (title := setting_name(method, layer, alpha)),
                "best": (source, target, title) in best,
                "texts": rows[["text", "outcome"]].to_numpy().tolist(),
            }
            for (method, layer, alpha), rows in push.groupby(
                ["method", "layer", "alpha"], sort=False, dropna=False
            )
        ]
        prompts = list(push.drop_duplicates("context").prompt)
        shown.append(
            {
                "title": f"{catalogue.name(source)} → {catalogue.name(target)}",
                "prompts": prompts,
                "settings": settings,
            }
        )
    return shown


def widget_data(tables: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
    """Whichever of the three the model has the tables for."""
    if "languages" not in tables:
        return {}
    catalogue = Catalogue(tables["languages"].set_index("language"), tables["concepts"].set_index("concept"))
    data: dict[str, Any] = {}
    if "views" in tables:
        data["simplex"] = _simplices(catalogue, tables["views"], tables["view_points"])
    if "inner_products" in tables:
        data["heatmap"] = _heatmap(catalogue, tables["inner_products"])
    if "generation" in tables:
        data["texts"] = _generations(catalogue, tables["generation"], tables["generated_texts"])
    return data
