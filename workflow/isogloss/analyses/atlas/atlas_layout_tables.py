"""Writes what the atlas's figures draw: the branches of the model's tree and Glottolog's, and a 2-D map."""

from collections.abc import Iterator, Mapping, Sequence

from isogloss.analyses.atlas.names import CROSSFIT, GLOTTOLOG
from isogloss.analyses.atlas.placing import Atlas
from isogloss.geometry.atlas import distances
from isogloss.geometry.embedding import flat_map
from isogloss.geometry.quartets import LEAST_LANGUAGES, lineage_clades
from isogloss.geometry.tree import neighbour_joining
from isogloss.step import Step
from isogloss.storage.tables import Row, write_table


def _branches(atlas: Atlas, lineages: Mapping[str, Sequence[str]]) -> Iterator[Row]:
    if len(atlas.codes) < LEAST_LANGUAGES:
        return
    everything, known = frozenset(atlas.codes), [code for code in atlas.codes if code in lineages]
    groups = {
        frozenset(known[leaf] for leaf in each) for each in lineage_clades([lineages[c] for c in known])
    }
    lengths = {}
    for leaves, length in neighbour_joining(distances(atlas.cosines[CROSSFIT])).items():
        named = frozenset(atlas.codes[leaf] for leaf in leaves)
        lengths[min(named, everything - named, key=len)] = length

    def split(side: frozenset[str]) -> frozenset[frozenset[str]]:
        """Return the split over Glottolog's languages, so that others count neither for nor against it."""
        return frozenset([side & frozenset(known), frozenset(known) - side])

    inner = {group for group in groups if len(group) < len(known) - 1}
    shared = set(map(split, inner)) & set(map(split, lengths))
    for tree, branches in ((CROSSFIT, lengths), (GLOTTOLOG, dict.fromkeys(groups))):
        for side in sorted(branches, key=lambda side: (len(side), sorted(side))):
            yield {
                "tree": tree,
                "clade": " ".join(sorted(side)),
                "length": branches[side],
                "in_both": int(split(side) in shared),
            }


def run(step: Step) -> None:
    atlas = Atlas.read(step)
    branches = _branches(atlas, step.settings["lineages"])
    write_table(step.outputs["atlas_tree"], ["tree", "clade", "length", "in_both"], branches)
    points = flat_map(distances(atlas.cosines[CROSSFIT])).tolist() if atlas.codes else []
    write_table(
        step.outputs["atlas_map"],
        ["language", "x", "y", "in_glottolog"],
        (
            {"language": code, "x": x, "y": y, "in_glottolog": int(code in step.settings["lineages"])}
            for code, (x, y) in zip(atlas.codes, points, strict=True)
        ),
    )
