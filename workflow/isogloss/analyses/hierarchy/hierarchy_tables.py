"""Measures each family's simplex, for the real tokens, permuted labels and random token sets."""

from collections.abc import Iterator, Mapping

import numpy as np

from isogloss.analyses.hierarchy.language_sets import LanguageSets, read_language_sets
from isogloss.analyses.inference import with_q
from isogloss.concepts import OK, TOO_FEW_TOKENS
from isogloss.geometry.arrays import Ints
from isogloss.geometry.hierarchy import (
    Hierarchy,
    TokenSet,
    deal,
    measure_hierarchy,
    permute_labels,
    shuffled_hits,
)
from isogloss.geometry.resampling import p_value, share_draws, share_interval
from isogloss.geometry.vertices import ESTIMATORS
from isogloss.model.token_ids import TokenIds
from isogloss.seeds import generator
from isogloss.step import Step
from isogloss.storage.arrays import read_rows, read_whitening
from isogloss.storage.tables import Row, write_table

_DRAWS = 5  # of each control, averaged


def _token_sets(step: Step, real: Mapping[str, TokenSet]) -> Iterator[tuple[str, Mapping[str, TokenSet]]]:
    yield "real", real
    rng = generator(step.settings["seed"], "hierarchy")
    ordinary = TokenIds.read(step.inputs["vocabulary"]).ordinary()
    whitening = read_whitening(step.inputs["whitening"])
    total = sum(len(each.tokens) for each in real.values())
    for _ in range(_DRAWS):
        yield "permuted", permute_labels(real, rng)
        ids = rng.choice(ordinary, total, replace=False)
        yield "random", deal(real, whitening.whiten(read_rows(step.inputs["unembedding"], ids)))


def _accuracy(draws: list[Hierarchy], languages: list[str]) -> float | None:
    hits = [hit for draw in draws for language in languages for hit in draw.hits[language]]
    # With one vertex in all, every token is nearest to it.
    return float(np.mean(hits)) if hits and len(draws[0].hits) > 1 else None


def _chance(draws: list[Hierarchy], languages: list[str]) -> float | None:
    """Return the accuracy expected if predictions were shuffled among tokens. Large sets raise it."""
    chances = [draw.pull[language] for draw in draws for language in languages for _ in draw.hits[language]]
    return float(np.mean(chances)) if chances else None


def _uncertainty(step: Step, draws: list[Hierarchy], languages: list[str], null: Mapping[str, Ints]) -> Row:
    """Return the accuracy's interval and p. Only the real tokens have a `null`, so controls get none."""
    accuracy = _accuracy(draws, languages) if null and languages else None
    if accuracy is None:
        return dict.fromkeys(("low", "high", "p"))
    hits = np.concatenate([draws[0].hits[code] for code in languages]).astype(float)
    rng = generator(step.settings["seed"], "accuracy", *languages)
    low, high = share_interval(accuracy, share_draws(hits, step.settings["resamples"], rng))
    return {
        "low": low,
        "high": high,
        "p": p_value(hits.sum(), np.sum([null[code] for code in languages], axis=0)),
    }


def _family_row(languages: LanguageSets, family: str, draws: list[Hierarchy]) -> Row:
    members = languages.families[family]
    simplices = [draw.simplices[family] for draw in draws if family in draw.simplices]
    return {
        "family": family,
        "status": OK if members else TOO_FEW_TOKENS,
        "n_languages": len(members),
        "n_tokens": sum(len(languages.own[code]) for code in members),
        "n_heldout": sum(token.held_out for code in members for token in languages.own[code]),
        "volume": np.mean([each.volume for each in simplices]) if simplices else None,
        "edge_family_cosine": np.abs([each.family_cosines for each in simplices]).mean()
        if simplices
        else None,
        "heldout_accuracy": _accuracy(draws, members),
        "chance": _chance(draws, members),
    }


def _language_row(languages: LanguageSets, code: str, draws: list[Hierarchy]) -> Row:
    return {
        "language": code,
        "status": OK if code in languages.sets else TOO_FEW_TOKENS,
        "n_tokens": len(languages.own[code]),
        "n_heldout": sum(token.held_out for token in languages.own[code]),
        "heldout_accuracy": _accuracy(draws, [code]) if code in languages.sets else None,
    }


def _edge_rows(languages: LanguageSets, real: Hierarchy) -> Iterator[Row]:
    for family, simplex in real.simplices.items():
        members = languages.families[family]
        for (a, b), length, cosine in zip(
            simplex.edges, simplex.lengths, simplex.family_cosines, strict=True
        ):
            yield {
                "family": family,
                "source": members[a],
                "target": members[b],
                "length": length,
                "family_cosine": cosine,
            }


def run(step: Step) -> None:
    languages = read_language_sets(step)
    measured: dict[tuple[str, str], list[Hierarchy]] = {}
    for tokens, sets in _token_sets(step, languages.sets):
        for estimator, vertex in ESTIMATORS.items():
            measured.setdefault((tokens, estimator), []).append(
                measure_hierarchy(sets, languages.families, vertex)
            )
    families: list[Row] = []
    vertices: list[Row] = []
    edges: list[Row] = []
    for (tokens, estimator), draws in measured.items():
        label = {"tokens": tokens, "estimator": estimator}
        rng = generator(step.settings["seed"], "shuffled answers")
        null = (
            shuffled_hits(draws[0], step.settings["resamples"], rng)
            if tokens == "real" and languages.sets
            else {}
        )
        families += with_q(
            {**label, **_family_row(languages, family, draws), **_uncertainty(step, draws, members, null)}
            for family, members in languages.families.items()
        )
        vertices += with_q(
            {
                **label,
                **_language_row(languages, code, draws),
                **_uncertainty(step, draws, [code] * (code in null), null),
            }
            for code in languages.own
        )
        if tokens == "real":
            edges += [{**label, **row} for row in _edge_rows(languages, draws[0])]
    write_table(step.outputs["hierarchy"], list(dict.fromkeys(["family", *families[0]])), families)
    write_table(step.outputs["vertices"], list(dict.fromkeys(["language", *vertices[0]])), vertices)
    write_table(
        step.outputs["edges"], ["family", "estimator", "source", "target", "length", "family_cosine"], edges
    )
