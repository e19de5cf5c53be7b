"""What the atlas's figures share: families' colours, scripts' marks, and the order of the tree."""

from collections import Counter
from collections.abc import Iterable, Sequence

import pandas as pd
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from isogloss.analyses.atlas.names import CROSSFIT, SHUFFLED, TOKEN_COUNTS
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.style import INK
from isogloss.geometry.tree import Leaves
from isogloss.geometry.tree_layout import leaf_order
from isogloss.languages import script_name

OTHER = "#767676"
_MOST_HUES = 9  # that colour-blind readers can tell apart
_MARKERS, _OTHER_MARKER = "os^DvP", "X"
UNPLACED = "This needs two languages with tokens in both halves of the vocabulary."
ESTIMATOR_TITLES = {
    CROSSFIT: "The model, cross-fitted",
    TOKEN_COUNTS: "Baseline: token counts",
    SHUFFLED: "Control: shuffled rows",
}


def commonest(values: Iterable[str], most: int) -> list[str]:
    return [value for value, _ in Counter(sorted(values)).most_common(most)]


def _family_hues(catalogue: Catalogue) -> dict[str, str]:
    large = sorted(commonest(catalogue.languages.family, _MOST_HUES))
    return {name: catalogue.family_colours[name] for name in large}


def colours(catalogue: Catalogue, codes: Sequence[str]) -> list[str]:
    known = _family_hues(catalogue)
    return [known.get(catalogue.languages.family[code], OTHER) for code in codes]


def family_key(catalogue: Catalogue) -> dict[str, Patch]:
    others = {"other families": OTHER} if catalogue.languages.family.nunique() > _MOST_HUES else {}
    return {name: Patch(color=hue) for name, hue in (_family_hues(catalogue) | others).items()}


def _script_markers(catalogue: Catalogue) -> dict[str, str]:
    return dict(zip(commonest(catalogue.languages.script, len(_MARKERS)), _MARKERS, strict=False))


def markers(catalogue: Catalogue, codes: Sequence[str]) -> list[str]:
    """Return the marker of each language's script. The rarer scripts share one."""
    known = _script_markers(catalogue)
    return [known.get(catalogue.languages.script[code], _OTHER_MARKER) for code in codes]


def script_key(catalogue: Catalogue) -> dict[str, Line2D]:
    named = {f"{script_name(script)} script": mark for script, mark in _script_markers(catalogue).items()}
    named |= {"other scripts": _OTHER_MARKER} if catalogue.languages.script.nunique() > len(named) else {}
    return {name: Line2D([], [], marker=mark, ms=4.5, lw=0, color=INK) for name, mark in named.items()}


def branches(atlas_tree: pd.DataFrame, tree: str, codes: Sequence[str]) -> dict[Leaves, bool]:
    """Map each branch, as indices into `codes`, to whether the other tree has it too."""
    rows, places = atlas_tree[atlas_tree.tree == tree], {code: place for place, code in enumerate(codes)}
    sides = (frozenset(places[code] for code in clade.split() if code in places) for clade in rows.clade)
    found = zip(sides, rows.in_both == 1, strict=True)
    return {side: in_both for side, in_both in found if 1 < len(side) < len(codes) - 1}


def tree_order(catalogue: Catalogue, atlas_tree: pd.DataFrame, codes: Sequence[str]) -> list[str]:
    """Order the leaves for drawing.

    Arms are sorted by script, since by family the tree would look too good.
    """
    scripts = commonest(catalogue.languages.script, len(catalogue.languages))
    ranks = [scripts.index(catalogue.languages.script[code]) for code in codes]
    return [codes[leaf] for leaf in leaf_order(branches(atlas_tree, CROSSFIT, codes), ranks)]
