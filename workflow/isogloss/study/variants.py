"""Builds the settings of a variant: the study's own, with the variant's changes."""

from typing import Any

from isogloss.study.settings import Settings

_MERGED = ("generation", "steering", "figures")  # a variant changes these key by key
_CHANGING_DIRECTIONS = {
    "cognates",
    "covariance_rows",
    "homographs",
    "lexicon",
    "min_pairs",
    "words",
    "text_sentences",
}
_LOADING_WEIGHTS = {"contexts", "contexts_per_language", "generation", "models", "seed"}


def variant_settings(study: Settings, variant: str) -> dict[str, Any]:
    """Return the variant's whole config, ready to be validated as a study of its own."""
    settings, changes = study.model_dump(exclude={"variants", "series"}), study.variants[variant]
    settings["slurm"] = study.slurm.model_dump(exclude_unset=True)  # the site file gives the rest
    # New directions would load the weights again for generation alone, so such a variant leaves it out.
    if changes.keys() & _CHANGING_DIRECTIONS and not changes.keys() & _LOADING_WEIGHTS:
        settings["analyses"] = [name for name in study.analyses if name != "generation"] or study.analyses
    # The variant may lack the languages or models that the study chose to draw.
    if changes.keys() & {"languages", "models", "contrasts"}:
        settings["figures"] |= {"languages": None, "models": None, "colours": {}}
    merged = {key: settings[key] | changes[key] for key in _MERGED if isinstance(changes.get(key), dict)}
    return settings | changes | merged
