"""Finds the sources in a config that are missing, which are errors, or misleading, which are warnings."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

from isogloss.concepts import BUNDLED_RELATIONS
from isogloss.data.public.sources import (
    BUNDLED,
    NTREX,
    WIKIPEDIA,
    WIKTIONARY,
    find_entry,
    scripts_held,
)
from isogloss.languages import script_name, script_of
from isogloss.store.pins import is_lost_folder, lost_folder
from isogloss.study.config import Study
from isogloss.study.origins import (
    FALLBACKS,
    ROLES,
    SOURCES,
    Role,
    find_origin,
    local_folder,
    origin,
    sources_tried,
    used_roles,
    user_path,
)
from isogloss.study.sections import Base, Encoder, Model, Tokenizer
from isogloss.study.series_review import series_faults

SOURCE_NAMES = {BUNDLED: "the bundled data", WIKTIONARY: "Wiktionary", NTREX: "NTREX", WIKIPEDIA: "Wikipedia"}


def _missing_file(text: str) -> str:
    return f"there is no file {text}. Paths are relative to the study, {Path.cwd()}."


def other_scripts(study: Study, role: Role, code: str) -> list[str]:
    """Return a sentence for each source that has this language only in another script."""
    held = {each: scripts_held(each, code) for each in sources_tried(study, role, code) if each != BUNDLED}
    return [
        f"{SOURCE_NAMES[source]} has it only in {' and '.join(map(script_name, scripts))} script, "
        f"not {script_name(script_of(code))}."
        for source, scripts in held.items()
        if scripts
    ]


def _lacking(study: Study, role: Role, code: str) -> str:
    fault = f"`{code}` has no {role} in {' or '.join(sources_tried(study, role, code))}."
    text_would_do = role == "lexicon" and study.language(code).lexicon is None
    remedy = f"Give it `{role}: FILE`" + (", or set `words: text`." if text_would_do else ".")
    return " ".join([fault, *other_scripts(study, role, code), remedy])


def _script_warning(source: str, role: Role, code: str) -> str | None:
    entry = find_entry(source, code) if source in FALLBACKS[role] else None
    if entry is None or script_of(code) in (scripts := entry["scripts"].split()):
        return None
    fault = f"{code}: {SOURCE_NAMES[source]} has it in {script_name(scripts[0])} script, "
    fault += f"not {script_name(script_of(code))}. "
    if source == WIKTIONARY:
        return fault + (
            "Only the words that both write alike are kept, and a few of those may be wrong. "
            "Give it `lexicon: FILE` for its own words."
        )
    has_better = script_of(code) in scripts_held(WIKIPEDIA, code)
    remedy = "`contexts: wikipedia` or `contexts: FILE`" if has_better else "`contexts: FILE`"
    return fault + f"If that is not what you mean to measure, give it {remedy}."


def _shared_words(study: Study, one: str, other: str) -> str | None:
    pin = origin(study, "lexicon", one).pin
    if pin is None or pin != origin(study, "lexicon", other).pin:
        return None
    scripts = {script_of(one), script_of(other)}
    if len(scripts) == 2 and scripts <= set(scripts_held(WIKTIONARY, one)):
        return f"{one} and {other} share one Wiktionary file, so they differ in script alone."
    return (
        f"{one} and {other} share one Wiktionary file. Their word pairs are only synonyms, and "
        "neither has tokens of its own for a vertex. Give one `lexicon: FILE`, or remove it."
    )


def origin_warnings(study: Study) -> list[str]:
    """Return a warning for public data that is in the wrong script, or that serves two languages."""
    scripts = [
        _script_warning(origin(study, role, code).source, role, code)
        for code in study.codes
        for role in used_roles(study)
    ]
    pairs = () if study.is_atlas else combinations(study.codes, 2)
    shared = [_shared_words(study, *pair) for pair in pairs]
    return [warning for warning in scripts + shared if warning]


def origin_faults(study: Study) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """Yield an error for each source that the config names but that is missing, with its location."""
    models: dict[tuple[str, ...], Model | Encoder | Tokenizer | Base] = {}
    for name, entry in study.models.items():
        models["models", name] = entry
        if entry.tokenizer:
            models["models", name, "tokenizer"] = entry.tokenizer
    yield from series_faults(study)
    for name, series in study.series.items():
        parts = {"base": series.base, "tokenizer": series.tokenizer}
        models |= {("series", name, role): part for role, part in parts.items() if part}
    if study.generation.encoder:
        models["generation", "encoder"] = study.generation.encoder
    for place, model in models.items():
        if local_folder(model) is None and is_lost_folder(model.source, model.revision):
            yield place, lost_folder(model.source)
        if local_folder(model) and model.revision:
            yield place, f"{model.source} is a folder, which has no revisions. Remove `revision`."
    for index, questions in enumerate(study.generation.questions):
        if not user_path(questions.file).is_file():
            yield ("generation", "questions", index), _missing_file(questions.file)
    for name, monitor in study.monitors.items():
        for text in monitor.own_files:
            if not user_path(text).is_file():
                yield ("monitors", name), _missing_file(text)
        for source in (monitor.source, NTREX if monitor.parallel == NTREX else None):
            if source and not find_entry(source, monitor.train):
                yield ("monitors", name), f"{source} has no `{monitor.train}`. Give another `train`."
    for code, language in study.languages.items():
        for role in ROLES:
            own = getattr(language, role)
            if find_origin(study, role, code):
                continue
            if own and own not in SOURCES[role]:
                yield (
                    ("languages", code, role),
                    f"{_missing_file(own)} The sources are {', '.join(SOURCES[role])}.",
                )
            else:
                yield ("languages", code), _lacking(study, role, code)
    for index, table in enumerate(study.similarity):
        if not user_path(table.file).is_file():
            yield ("similarity", index), _missing_file(table.file)
    for index, relation in enumerate(study.relations):
        if not relation.is_bundled and not user_path(relation.file).is_file():
            yield (
                ("relations", index),
                f"{_missing_file(relation.file)} Bundled are {', '.join(BUNDLED_RELATIONS)}.",
            )
