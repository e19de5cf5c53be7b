"""Lists the values that the wildcards of a study's rules may take."""

from collections.abc import Sequence

from isogloss.concepts import ENGLISH
from isogloss.data.public.sources import BUNDLED, NTREX
from isogloss.study.config import Study
from isogloss.study.monitors import PARTS

PARALLEL_SOURCES = (BUNDLED, NTREX)  # whose sentences translate each other, line by line


def needed_languages(study: Study) -> list[str]:
    return sorted({*study.codes, ENGLISH})


def steered_languages(study: Study) -> list[str]:
    """Return the languages whose contexts are steered along some concept."""
    written_in = {relation.language for relation in study.named_relations.values()}
    return sorted({*study.paired_codes, *written_in, *([ENGLISH] if written_in else [])})


def wildcard_values(study: Study) -> dict[str, Sequence[str]]:
    """Return the values that each wildcard of the rules may take, besides the series' steps."""
    return {
        "model": sorted(study.models),
        "series": sorted(study.series),
        "language": needed_languages(study),
        "relation": list(study.named_relations),
        "contrast": study.contrasts,
        "concept": study.concepts,
        "family": list(study.families),
        "corpus": PARALLEL_SOURCES,
        "monitor": sorted(study.monitors),
        "part": PARTS,
        "metric": ("causal", "euclidean", "crossfit"),
    }
