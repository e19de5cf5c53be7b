"""The data behind the atlas's interactive views: a card for each language, and the matrix of cosines."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from numpy import format_float_positional

from isogloss.analyses.atlas.look import ESTIMATOR_TITLES, colours, tree_order
from isogloss.analyses.atlas.names import CROSSFIT, SHUFFLED, TOKEN_COUNTS
from isogloss.concepts import OK
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.lettering import isolated
from isogloss.geometry.resampling import LEVEL
from isogloss.geometry.spelling import LEAST_RATIO
from isogloss.languages import script_name

MANY_UNKNOWN = 0.05  # of a language's tokens
_FEW_TOKENS = 100
_NARROW_MARGIN = 0.01  # in cosine
_NEIGHBOURS = 8


def caveats(row: Any) -> Iterator[str]:
    """Yield what weakens the result for one language, given its row of `atlas_languages`."""
    if row.n_tokens < _FEW_TOKENS:
        yield f"from only {row.n_tokens} distinct tokens"
    if row.unknown_share > MANY_UNKNOWN:
        yield f"{row.unknown_share:.0%} of its tokens are unknown to the tokenizer"
    if row.known_apart == 1 and (margin := row.split_cosine - row.nearest_cosine) < _NARROW_MARGIN:
        yield f"by a margin of only {format_float_positional(margin, 1, fractional=False)} in cosine"


def confused_with(row: Any) -> str:
    """Return what a language that fails the tests is not distinguished from."""
    if row.beyond_spelling == 0:
        return "gibberish in the same letters"
    return "the nearest other language" if row.q < LEVEL else "noise"


def _verdict(row: Any) -> str:
    if row.status != OK:
        return f"not measured: {row.status.replace('_', ' ')}"
    return "yes" if row.known_apart == 1 else f"not shown: it is not distinguished from {confused_with(row)}"


def _facts(row: Any) -> list[list[str]]:
    numbers = (
        ("Agreement of its two halves (cosine)", row.split_cosine, ".2f"),
        ("The same with shuffled rows (control)", row.split_cosine_shuffled, ".2f"),
        ("Distance from its enciphered text", row.distance, ".2f"),
        (
            f"The same between enciphered texts, which it must exceed {LEAST_RATIO} times",
            row.enciphered_distance,
            ".2f",
        ),
        ("Distinct tokens", row.n_tokens, ",.0f"),
        ("Tokens per sentence", row.tokens_per_sentence, ".1f"),
        ("Tokens per sentence, over English's", row.token_cost, ".2f"),
        ("Tokens unknown to the tokenizer", row.unknown_share, ".1%"),
    )
    return [[name, f"{value:z{form}}"] for name, value, form in numbers if pd.notna(value)]


def language_cards(atlas_languages: pd.DataFrame, atlas_similarity: pd.DataFrame) -> list[dict[str, Any]]:
    """Return each language's verdict, numbers and nearest neighbours, which are given by their places."""
    table = atlas_languages.sort_values("name", kind="stable")
    places = {code: place for place, code in enumerate(table.language)}
    others = atlas_similarity[atlas_similarity.language_a != atlas_similarity.language_b]
    nearest: dict[str, list[Any]] = {code: [] for code in places}
    if len(others):
        wide = others.pivot(index=["language_a", "language_b"], columns="estimator", values="cosine")
        ranked = wide.reset_index().sort_values(CROSSFIT, ascending=False, kind="stable")
        for pair in ranked.groupby("language_a").head(_NEIGHBOURS).to_dict("records"):
            cosines = [f"{pair[name]:z.2f}" for name in (CROSSFIT, SHUFFLED, TOKEN_COUNTS)]
            nearest[pair["language_a"]].append([places[pair["language_b"]], *cosines])
    return [
        {
            "code": row.language,
            "name": row.name,
            "groups": [row.family, script_name(row.script)],
            "verdict": [_verdict(row), *caveats(row)],
            "facts": _facts(row),
            "neighbours": nearest[row.language],
        }
        for row in table.itertuples()
    ]


def cosine_matrices(
    atlas_languages: pd.DataFrame, atlas_similarity: pd.DataFrame, atlas_tree: pd.DataFrame
) -> dict[str, Any] | None:
    """Return each estimator's cosines in the order of the model's tree, with the languages' labels."""
    if atlas_similarity.empty:
        return None
    catalogue = Catalogue.of(atlas_languages, None)
    order = tree_order(catalogue, atlas_tree, sorted(set(atlas_similarity.language_a)))
    wide = atlas_similarity.pivot(index="language_a", columns=["estimator", "language_b"], values="cosine")
    scripts = catalogue.languages.script
    return {
        "labels": [f"{isolated(catalogue.name(code))} · {script_name(scripts[code])}" for code in order],
        "colours": colours(catalogue, order),
        "matrices": [
            [title, wide[name].loc[order, order].round(3).to_numpy().tolist()]
            for name, title in ESTIMATOR_TITLES.items()
        ],
    }
