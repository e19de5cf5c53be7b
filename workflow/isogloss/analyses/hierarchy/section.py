"""The report on vertices and simplices."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from isogloss.analyses.hierarchy.panels import SIMPLEX_TITLES, language_hues
from isogloss.analyses.hierarchy.splits import WELL_SUPPORTED, splits_of
from isogloss.concepts import OK, ends
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.style import stated
from isogloss.geometry.resampling import LEVEL
from isogloss.report.sections import (
    GEOMETRY,
    NO,
    PARTLY,
    UNMEASURED,
    UNTESTABLE,
    YES,
    Answer,
    Bar,
    Highlight,
    Section,
    Summary,
    Widget,
    by_share,
    listed,
    of_contrasts,
    resting_on,
)
from isogloss.seeds import HELD_OUT

_RANDOM_SHOWN, _SPLITS = 200, 6
_MOST = 0.8  # of a language's tokens, for a plain Yes


def simplices(vertices: pd.DataFrame, spelling: pd.DataFrame, linearity: pd.DataFrame) -> Answer:
    scored = vertices[vertices.estimator == "lda"].dropna(subset="heldout_accuracy")
    if (real := scored[scored.tokens == "real"]).empty:
        return Answer(UNMEASURED, "Fewer than two languages have enough tokens of their own.")
    shares, passed = scored.groupby("tokens").heldout_accuracy.mean(), int((real.q < LEVEL).sum())
    known = int(real.language[real.q < LEVEL].isin(spelling.language[spelling.beyond_spelling == 1]).sum())
    verdict = by_share(known, vertices.language.nunique())
    hits = (scored.heldout_accuracy * scored.n_heldout).groupby(scored.tokens).sum()
    by_token = hits / scored.groupby("tokens").n_heldout.sum()
    answer = Answer(
        PARTLY if verdict == YES and shares["real"] < _MOST else verdict,
        f"In the average language, {shares['real']:.0%} of held-out tokens are nearest their own vertex, "
        f"against {shares['permuted']:.0%} with permuted labels. {passed} of {len(real)} languages beat "
        f"chance (q < {LEVEL}), and {known} of those are distinguished from gibberish. Over all tokens, "
        f"which favours languages that have many, the share is {by_token['real']:.0%} against "
        f"{by_token['permuted']:.0%}.",
        f"{shares['real']:.0%} of tokens, chance {shares['permuted']:.0%}",
    )
    return resting_on(linearity, answer)


def _stated_splits(catalogue: Catalogue, tree: pd.DataFrame) -> str:
    firm = [split for split in splits_of(tree) if split.support >= WELL_SUPPORTED]
    families = {
        frozenset(codes): name for name, codes in catalogue.languages.groupby("family").groups.items()
    }
    named = (
        f"{', '.join(map(catalogue.name, split.group))} ({split.support:.0%}"
        + (f", the {family} family)" if (family := families.get(frozenset(split.group))) else ")")
        for split in firm[:_SPLITS]
    )
    if not firm:
        return " No branch of the tree is well supported." if len(tree) else ""
    which = (
        f"Its {_SPLITS} most even well-supported branches"
        if firm[_SPLITS:]
        else "Its well-supported branches"
    )
    return (
        f" The tree below is a picture and not a test. {which} each separate one group from the rest, in "
        f"this share of resampled trees: {'; '.join(named)}."
    )


def kindred(
    catalogue: Catalogue, families: pd.DataFrame, tree: pd.DataFrame, linearity: pd.DataFrame
) -> Answer:
    test, splits = families.iloc[0], _stated_splits(catalogue, tree)
    if pd.isna(test.p):
        return Answer(
            UNMEASURED, f"It needs two families, one with two languages that have enough tokens.{splits}"
        )
    sentence = (
        f"Two languages of one family have a mean cosine of {test.within:z.2f}, and two of different "
        f"families {test['between']:z.2f}: a gap of {test.gap:z.3f}"
    )
    if test.least_p >= LEVEL:
        sentence += f". With so few languages, any grouping might give that.{splits}"
        return Answer(UNTESTABLE, sentence, f"gap {test.gap:z.3f}", "too few languages to test")
    least = ", the least possible" if test.p == test.least_p else ""
    sentence += f" ({stated('p', test.p)} against other groupings{least}). "
    sentence += f"Without the {1 - test.distinct_share:.0%} of tokens that are words of other languages too, "
    if pd.isna(test.distinct_p):
        sentence += "too few are left to test."
    else:
        sentence += f"the gap is {test.distinct_gap:z.3f} ({stated('p', test.distinct_p)})."
    verdict = YES if test.p < LEVEL and test.distinct_p < LEVEL else NO
    caveat = "not significant without shared words" if verdict == NO and test.p < LEVEL else ""
    sentence += f" Both tests must reach p < {LEVEL}." * (verdict == NO)
    answer = resting_on(linearity, Answer(verdict, sentence + splits, f"gap {test.gap:z.3f}", caveat))
    contrasts, family = of_contrasts(linearity), catalogue.languages.family
    siblings = contrasts[[family[a] == family[b] for a, b in map(ends, contrasts.concept)]]
    return resting_on(siblings, answer, "language pairs within a family") if len(siblings) else answer


def orthogonal(hierarchy: pd.DataFrame) -> Answer:
    cosines = hierarchy[hierarchy.estimator == "lda"].groupby("tokens").edge_family_cosine.mean().dropna()
    if cosines.empty:
        return Answer(UNMEASURED, "No family has two languages with enough tokens.")
    return Answer(
        UNTESTABLE,
        f"The simplex's edges have a mean absolute cosine of {cosines['real']:z.2f} with their family's "
        f"vector, where 0 is a right angle. But permuted labels give {cosines['permuted']:z.2f} and random "
        f"tokens {cosines['random']:z.2f}. Noise is near a right angle too, so this is no evidence.",
        f"cosine {cosines['real']:z.2f}, random tokens {cosines['random']:z.2f}",
    )


def _family_summary(families: pd.DataFrame) -> Iterator[Summary]:
    if pd.notna((test := families.iloc[0]).p):
        distinct = (
            "too few are left to test"
            if pd.isna(test.distinct_p)
            else f"it is {test.distinct_gap:z.3f} ({stated('p', test.distinct_p)})"
        )
        yield Summary(
            f"The gap in cosine between related and unrelated languages is {test.gap:z.3f} "
            f"({stated('p', test.p)}). Without the words that languages share, {distinct}. Yes needs "
            f"p < {LEVEL} in both.",
            "How much closer related languages are",
            [
                Bar("All words", test.gap),
                Bar("All words, by chance (1 in 20)", test.permuted_gap, is_control=True),
                Bar("Without shared words", test.distinct_gap),
            ],
            ".3f",
            reach=0.1,
        )


def _vertex_summary(vertices: pd.DataFrame) -> Iterator[Summary]:
    shares = vertices[vertices.estimator == "lda"].groupby("tokens").heldout_accuracy.mean().dropna()
    if "real" in shares:
        yield Summary(
            f"In the average language, {shares['real']:.0%} of held-out tokens lie nearest to the point that "
            "represents their own language.",
            "Tokens nearest their own language",
            [Bar("The model", shares["real"]), Bar("Random labels", shares["permuted"], is_control=True)],
            ".0%",
        )


def _warnings(catalogue: Catalogue, vertices: pd.DataFrame) -> Iterator[str]:
    languages = vertices.drop_duplicates("language")
    if len(lacking := languages.language[languages.status != OK]):
        yield f"Too few tokens of their own for a vertex: {listed(lacking.map(catalogue.name))}."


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
        codes, hues = own.language[own.kind == "vertex"], language_hues(catalogue, view.family)
        shown.append(
            {
                "title": f"{view.family}: {SIMPLEX_TITLES[view.view]}",
                "languages": {code: [catalogue.name(code), hues[code]] for code in codes},
                "points": own[["kind", "language", "word", *"xyz"]].to_numpy().tolist(),
            }
        )
    return shown


_METHOD = """
In this section each language is a point, where before each language pair was a direction. A language's vertex
is the point that represents the tokens that only it has. The vertices of a family are the corners of a
simplex: a triangle for three languages, or a tetrahedron for four.

Any points form a simplex, so the picture proves nothing. The first question tests whether held-out tokens,
which were not used to place the vertices, lie nearest to their own language's. The control is permuted
labels: the same tokens, assigned to the languages at random.

The second question takes the cosine between two languages' mean tokens, and asks whether the study's families
fit those cosines better than other ways of grouping the same languages. Related languages also share words
that only one of their lexicons happens to list. So the test is repeated without the tokens that are common in
another of the study's languages, and both must pass. The third question is the paper's claim that the edges
of a simplex are at right angles to the vector of the whole family.
"""
_CLUSTERS = "Do a language's words cluster in a place of their own?"
_FAMILIES = "Are languages of one family closer to each other than to the rest?"

SECTION = Section(
    {
        _CLUSTERS: simplices,
        _FAMILIES: kindred,
        "Are the differences within a family at right angles to the family itself?": orthogonal,
    },
    _warnings,
    [Widget("simplex", "A simplex that you can turn", _turnable)],
    _METHOD,
    [Highlight(30, _FAMILIES, _family_summary), Highlight(32, _CLUSTERS, _vertex_summary)],
    GEOMETRY,
)
