"""The settings that a paper's files state. As part of their keys, these cannot fall behind the study."""

from typing import Any

from isogloss.glottolog import family_of
from isogloss.languages import english_name
from isogloss.study.config import Study
from isogloss.study.origins import is_folder
from isogloss.study.sections import Model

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


def _runs_models(study: Study) -> bool:
    return not set(study.analyses) <= _WITHOUT_FORWARD_PASS


def _roles(study: Study) -> list[str]:
    """The kinds of data that the results rest on."""
    has_words = study.contrasts and any(study.words_of(model) != "text" for model in shown_models(study))
    return ["lexicon"] * bool(has_words) + ["contexts"] * bool(_runs_models(study) or study.text_codes)


def stated_settings(study: Study) -> dict[str, Any]:
    return {name: getattr(study, name) for name in _STATED} | {
        "roles": _roles(study),
        "analyses": study.chosen_analyses,
        "contrasts": len(study.contrasts),
        "steered": min(study.contexts_per_language, study.steering.contexts),
        "alpha": f"{max(study.steering.alphas):g}",
        "new_tokens": study.generation.new_tokens,
    }


def hub_source(model: Model) -> list[str | None] | None:
    """None for a folder, whose path is no part of what a paper or a report states."""
    return None if is_folder(model) else [model.source, model.revision]


def stated_models(study: Study) -> dict[str, dict[str, Any]]:
    return {
        name: {
            "named": hub_source(model),
            "words": study.words_of(name),
            "precision": _runs_models(study) and model.precision,
        }
        for name in shown_models(study)
        for model in [study.models[name]]
    }


def in_english(study: Study) -> dict[str, dict[str, str]]:
    """For names in a script that pdfLaTeX lacks."""
    return {code: {"name": english_name(code), "family": family_of(code) or "other"} for code in study.codes}
