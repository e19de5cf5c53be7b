"""The planes and spaces in which a family is drawn."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats
from isogloss.geometry.simplex import orthonormal_axes, principal_axes


@dataclass(frozen=True)
class View:
    kind: str
    languages: list[str]  # those drawn
    labels: list[str]  # one for each axis
    axes: Floats  # (2 or 3, rank), orthonormal


def family_views(
    family: str,
    members: Mapping[str, list[str]],
    family_vertices: Mapping[str, Floats],
    vertices: Mapping[str, Floats],
    names: Mapping[str, str],
) -> Iterator[View]:
    languages, own = members[family], family_vertices[family]
    if len(languages) > 1:
        for language in languages:
            axes = orthonormal_axes(own, vertices[language])
            yield View("family_language", languages, [family, names[language]], axes)
        first, second = languages[:2]
        axes = orthonormal_axes(own, vertices[second] - vertices[first])
        yield View("family_difference", languages, [family, f"{names[second]} − {names[first]}"], axes)
    for other, theirs in family_vertices.items():
        if other != family:
            axes = orthonormal_axes(own, theirs)
            yield View("family_family", languages + members[other], [family, other], axes)
    yield from _simplex_views(family, languages, own, vertices)


def _simplex_views(
    family: str, languages: list[str], own: Floats, vertices: Mapping[str, Floats]
) -> Iterator[View]:
    corners = np.stack([vertices[language] for language in languages])
    if len(languages) == 2:
        yield View("segment", languages, ["edge", family], orthonormal_axes(corners[1] - corners[0], own))
    if len(languages) >= 3:
        axes = orthonormal_axes(*principal_axes(corners[:3], 2), own)
        yield View("triangle", languages[:3], ["axis 1", "axis 2", family], axes)
    if len(languages) >= 4:
        kind = "tetrahedron" if len(languages) == 4 else "simplex"
        yield View(kind, languages, ["axis 1", "axis 2", "axis 3"], principal_axes(corners, 3))
