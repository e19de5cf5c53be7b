"""Names of concepts, and the statuses that tables give them.

A concept is a contrast or a relation. A contrast is a language pair, such as `de_en`. A relation is a set of
word pairs within one language, such as `male-female`.
"""

from collections.abc import Collection
from itertools import combinations

ENGLISH = "en"
LOWER_UPPER = "lower-upper"
BUNDLED_RELATIONS = ("male-female", LOWER_UPPER, "country-capital")
COGNATES, EDIT = BUNDLED_REFERENCES = ("cognates", "edit")

OK = "ok"
TOO_FEW_PAIRS = "too_few_pairs"
TOO_FEW_TOKENS = "too_few_tokens"
TOO_FEW_LANGUAGES = "too_few_languages"
NEEDS_ALL_PAIRS = "needs_all_pairs"  # a permutation test needs pairs that `contrasts` leaves out
IS_ENGLISH, NOT_PARALLEL = "english", "not_parallel"  # why a language is not compared with English


def contrast_name(one: str, other: str) -> str:
    return "_".join(sorted((one, other)))


def is_contrast(concept: str) -> bool:
    """Return whether the concept is a language pair. Only their names contain an underscore."""
    return "_" in concept


def ends(concept: str) -> tuple[str, str]:
    """Return a concept's source and target: two language codes, or the two sides of a relation."""
    if is_contrast(concept):
        source, target = concept.split("_")
    elif concept in BUNDLED_RELATIONS:
        source, target = concept.split("-")
    else:
        source, target = "first", "second"
    return source, target


def chosen_pairs(codes: Collection[str], contrasts: list[str] | None) -> list[tuple[str, str]]:
    """Return the language pairs of `contrasts` whose codes are both in `codes`. None means every pair."""
    if contrasts is None:
        return list(combinations(sorted(codes), 2))
    return [(a, b) for a, b in map(ends, contrasts) if a in codes and b in codes]


def kinship(one: str, other: str) -> str:
    """Classify two concepts as `same`, `relation`, `shared_language` or `disjoint`.

    Language pairs that share a language overlap by construction, so they are reported separately.
    """
    if one == other:
        return "same"
    if not (is_contrast(one) and is_contrast(other)):
        return "relation"
    return "shared_language" if set(ends(one)) & set(ends(other)) else "disjoint"
