"""The settings that a paper's files state. As part of their keys, these cannot fall behind the study."""

from typing import Any

from isogloss.glottolog import family_of
from isogloss.languages import english_name
from isogloss.study.config import Study

_STATED = (
    "covariance_rows",
    "homographs",
    "cognates",
    "min_pairs",
    "alignment_sentences",
    "seed",
    "resamples",
    "shuffles",
)
_WITHOUT_FORWARD_PASS = {"linearity", "separability", "similarity", "hierarchy", "relations", "atlas"}


def shown_models(study: Study) -> list[str]:
    return sorted(study.figures.models or study.models)


def stated_settings(study: Study) -> dict[str, Any]:
    return {name: getattr(study, name) for name in _STATED} | {
        "analyses": study.chosen_analyses,
        "contrasts": len(study.contrasts),
        "steered": min(study.contexts_per_language, study.steering.contexts),
        "alpha": f"{max(study.steering.alphas):g}",
        "new_tokens": study.generation.new_tokens,
    }


def stated_models(study: Study) -> dict[str, dict[str, Any]]:
    is_run = not set(study.analyses) <= _WITHOUT_FORWARD_PASS
    return {
        name: {
            "named": [model.source, model.revision],
            "words": study.words_of(name),
            "precision": is_run and model.precision,
        }
        for name in shown_models(study)
        for model in [study.models[name]]
    }


def in_english(study: Study) -> dict[str, dict[str, str]]:
    """For names in a script that pdfLaTeX lacks."""
    return {code: {"name": english_name(code), "family": family_of(code) or "other"} for code in study.codes}
