"""The settings that the report and a paper's files state. They are part of those files' keys."""

import json
from typing import Any

from isogloss.glottolog import family_of
from isogloss.languages import english_name
from isogloss.study.config import Study
from isogloss.study.origins import is_folder, model_folders, own_files
from isogloss.study.renaming import renamed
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


def shown_models(study: Study) -> list[str]:
    return sorted(study.figures.models or study.models)


def _roles(study: Study, runs_models: bool) -> list[str]:
    """Return the kinds of data that the results use: `lexicon`, `contexts` or both."""
    has_words = study.contrasts and any(study.words_of(model) != "text" for model in shown_models(study))
    return ["lexicon"] * bool(has_words) + ["contexts"] * bool(runs_models or study.text_codes)


def stated_settings(study: Study, runs_models: bool) -> dict[str, Any]:
    return {name: getattr(study, name) for name in _STATED} | {
        "roles": _roles(study, runs_models),
        "analyses": study.chosen_analyses,
        "contrasts": len(study.contrasts),
        "steered": min(study.contexts_per_language, study.steering.contexts),
        "alpha": f"{max(study.steering.alphas):g}",
        "new_tokens": study.generation.new_tokens,
    }


def hub_source(model: Model) -> list[str | None] | None:
    """Return the Hub id and revision, or None for a folder, whose path a paper or report must not show."""
    return None if is_folder(model) else [model.source, model.revision]


def stated_models(study: Study, runs_models: bool) -> dict[str, dict[str, Any]]:
    return {
        name: {
            "named": hub_source(model),
            "words": study.words_of(name),
            "precision": runs_models and model.precision,
        }
        for name in shown_models(study)
        for model in [study.models[name]]
    }


def in_english(study: Study) -> dict[str, dict[str, str]]:
    """Return each language's English name and family, for use where pdfLaTeX lacks a name's script."""
    return {code: {"name": english_name(code), "family": family_of(code) or "other"} for code in study.codes}


def described_variants(study: Study) -> dict[str, str]:
    """Return each variant's settings as text for the report, without the name of any file or folder."""
    if not study.variants:
        return {}
    unnamed = dict.fromkeys(own_files(study), "<file>") | dict.fromkeys(model_folders(study), "<folder>")
    shown = {name: renamed(study.variants[name], unnamed) for name in study.varied}
    return {
        name: json.dumps(
            each | ({"mirror": "<folder>"} if "mirror" in each else {}), ensure_ascii=False, sort_keys=True
        ).replace('"', "")
        for name, each in shown.items()
    }
