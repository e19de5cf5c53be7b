"""How contrasts and relations are named."""

ENGLISH = "en"
LOWER_UPPER = "lower-upper"
BUNDLED_RELATIONS = ("male-female", LOWER_UPPER, "country-capital")
COGNATES, EDIT = BUNDLED_REFERENCES = ("cognates", "edit")

OK = "ok"
TOO_FEW_PAIRS = "too_few_pairs"
TOO_FEW_LANGUAGES = "too_few_languages"


def contrast_name(one: str, other: str) -> str:
    return "_".join(sorted((one, other)))


def is_contrast(concept: str) -> bool:
    """Neither a language code nor a relation's name holds an underscore."""
    return "_" in concept


def ends(concept: str) -> tuple[str, str]:
    """What a concept points from and toward: two languages, or the two sides of a relation."""
    if is_contrast(concept):
        source, target = concept.split("_")
    elif concept in BUNDLED_RELATIONS:
        source, target = concept.split("-")
    else:
        source, target = "first", "second"
    return source, target


def kinship(one: str, other: str) -> str:
    """What two concepts have in common. Contrasts that share a language overlap by construction."""
    if one == other:
        return "same"
    if not (is_contrast(one) and is_contrast(other)):
        return "relation"
    return "shared_language" if set(ends(one)) & set(ends(other)) else "disjoint"
