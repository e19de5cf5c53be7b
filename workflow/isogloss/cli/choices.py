"""Validates the languages, model and steering strength that a command was given."""

import math

from isogloss.errors import UserError
from isogloss.languages import english_name, standard_code
from isogloss.study.config import Study
from isogloss.study.series_review import require_model


def _code(study: Study, typed: str) -> str:
    named = {language.name.casefold(): code for code, language in study.languages.items() if language.name}
    code = named.get(typed.casefold()) or standard_code(typed)
    if code not in study.languages:
        raise UserError(
            f"The study has no {english_name(code)}. Give one of {', '.join(study.codes)}, or add it."
        )
    return code


def chosen_push(
    study: Study, typed: tuple[str, str], model: str | None, alpha: float | None
) -> tuple[str, str]:
    """Check the languages, model and strength against the study. Return the source and target codes."""
    source, target = (_code(study, each) for each in typed)
    if source == target:
        raise UserError("Give two different languages.")
    if model:
        require_model(study, model)
    if alpha is not None and not 0 <= alpha < math.inf:
        raise UserError("Give an α of 0 or more. To steer the other way, swap the languages.")
    return source, target
