"""Checks that a config's keys agree with each other. `fields.py` checks each value alone."""

import re
from typing import TYPE_CHECKING

from isogloss.concepts import BUNDLED_REFERENCES, ENGLISH, ends
from isogloss.names import slug
from isogloss.study.fields import EVERY_PUSH, contrast_of

if TYPE_CHECKING:
    from isogloss.study.config import Study


def check_consistency(study: "Study") -> None:
    """Raise a ValueError that names the first disagreement between keys, and its remedy."""
    _check_monitors(study)
    _check_names(study)
    _check_models(study)
    _check_contrasts(study)
    _check_data(study)
    _check_figures(study)


def _check_monitors(study: "Study") -> None:
    if "monitors" in study.analyses and not study.monitors:
        raise ValueError(
            "`analyses` lists `monitors`, but the study has none. Add `monitors: {topic: sib200}`."
        )
    for name, monitor in study.monitors.items():
        for kind, named, known in (
            ("languages", monitor.named_languages, study.languages),
            ("models", monitor.models or (), study.models),
        ):
            if absent := set(named) - set(known):
                raise ValueError(
                    f"the monitor `{name}` needs `{min(absent)}`, which the study lacks. Add it to "
                    f"`{kind}`, or remove it from the monitor."
                )


def _check_names(study: "Study") -> None:
    families = {language.family for language in study.languages.values()}
    for what, names in (
        ("families", [slug(family) for family in families]),
        ("relations", [relation.slug for relation in study.relations]),
        ("models", list(study.models)),
        ("series", list(study.series)),
        ("monitors", list(study.monitors)),
        ("variants", [slug(name) for name in study.variants]),
        ("similarity tables", [*BUNDLED_REFERENCES, *(table.slug for table in study.similarity)]),
    ):
        folded = sorted(name.casefold() for name in names)
        if twice := [name for name in folded if folded.count(name) > 1 or not name]:
            raise ValueError(f"two {what} are called `{twice[0]}`, or nearly so. Merge them, or rename one.")
        # Snakemake mistakes such a wildcard value for a rule that calls itself without end.
        if endless := [name for name in names if re.search(r"(.+)\1{19}$", name)]:
            raise ValueError(
                f"the name `{endless[0][:40]}` of one of the {what} ends in the same letters twenty "
                "times over, which Snakemake refuses. Give a shorter one."
            )
    for relation in study.relations:
        if relation.is_bundled and relation.name:
            raise ValueError(f"the bundled relation {relation.file} cannot be renamed. Remove its `name`.")


def _check_models(study: "Study") -> None:
    if not (study.models or study.series):
        raise ValueError("`models` is missing or empty. Add a model, or a training run under `series`.")
    if study.variants and not study.models:
        raise ValueError("`variants` apply to `models`, and not to a series. Add a model, or remove them.")
    for name, series in study.series.items():
        if absent := set(series.analyses or ()) - set(study.analyses):
            raise ValueError(
                f"the series {name} asks for `{min(absent)}`, which the study's `analyses` lack. "
                "Add it there."
            )
        for model in study.models:
            if re.fullmatch(rf"{re.escape(name)}-\d+", model, re.IGNORECASE):
                raise ValueError(f"the model {model} is named like a step of the series {name}. Rename it.")


def _check_contrasts(study: "Study") -> None:
    named = {code for contrast in study.contrasts for code in ends(contrast)}
    if absent := named - set(study.languages):
        raise ValueError(
            f"`contrasts` names `{min(absent)}`, which the study lacks. Add it, or remove it there."
        )
    pushes = {contrast_of(push) for push in study.generation.contrasts or () if push != EVERY_PUSH}
    for key, listed in (("probe_figures", set(study.probe_figures or ())), ("generation", pushes)):
        if study.contrasts and (absent := listed - set(study.contrasts)):
            remedy = ", or add it to `contrasts`" if study.limited_contrasts else ""
            raise ValueError(
                f"`{key}` lists {min(absent)}, which is not a language pair of this study. Remove it{remedy}."
            )


def _check_data(study: "Study") -> None:
    for relation in study.relations:
        if relation.is_bundled and (relation.language != ENGLISH or relation.columns):
            raise ValueError(
                f"the bundled relation {relation.file} takes no `language` or `columns`. Remove it."
            )
        if relation.language not in (ENGLISH, *study.languages):
            raise ValueError(
                f"{relation.file} is in `{relation.language}`, which the study lacks. Add that language."
            )
    for questions in study.generation.questions:
        if questions.language not in study.languages:
            raise ValueError(
                f"{questions.file} is in `{questions.language}`, which the study lacks. Add that "
                "language, or give the questions their `language`."
            )
    for key in ("cognates", "homographs"):
        if getattr(study, key) == "drop" and study.counts_text:
            raise ValueError(
                f"`{key}: drop` removes words from a lexicon, and `words: text` uses none. "
                f"Use `words: pieces`, or `{key}: keep`."
            )


def _check_figures(study: "Study") -> None:
    asked, families = study.figures, {each.family for each in study.languages.values()}
    for key, known in (("languages", study.languages), ("models", study.models), ("colours", families)):
        if absent := set(getattr(asked, key) or ()) - set(known):
            raise ValueError(
                f"`figures.{key}` names `{min(absent)}`. Give any of {', '.join(sorted(known))}."
            )
    if asked.languages is not None:
        shown = set(asked.languages)
        if len(shown) < 2 or (study.contrasts and not any(shown >= {*ends(c)} for c in study.contrasts)):
            raise ValueError("`figures.languages` leaves no two languages to compare. Add some.")
