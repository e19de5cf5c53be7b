"""Where each of a study's models, lexicons and contexts comes from, and what is amiss with its sources."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Literal

from isogloss import bundle
from isogloss.concepts import BUNDLED_RELATIONS, ENGLISH
from isogloss.data.public.sources import (
    BUNDLED,
    FILE,
    NONE,
    NTREX,
    WIKIPEDIA,
    WIKTIONARY,
    Pin,
    find_entry,
    find_pin,
    scripts_held,
)
from isogloss.languages import script_name, script_of
from isogloss.study.config import Study
from isogloss.study.sections import Encoder, Model

Role = Literal["lexicon", "contexts"]
ROLES: tuple[Role, ...] = ("lexicon", "contexts")
_SOURCES = {"lexicon": (BUNDLED, WIKTIONARY), "contexts": (BUNDLED, NTREX, WIKIPEDIA)}
_FALLBACKS = {"lexicon": (WIKTIONARY,), "contexts": (NTREX, WIKIPEDIA)}
SOURCE_NAMES = {BUNDLED: "the bundled data", WIKTIONARY: "Wiktionary", NTREX: "NTREX", WIKIPEDIA: "Wikipedia"}


@dataclass(frozen=True)
class Origin:
    source: str
    path: Path | None = None
    pin: Pin | None = None


def user_path(text: str) -> Path:
    return Path(text).expanduser()


def local_folder(model: Model | Encoder) -> Path | None:
    folder = user_path(model.source)
    return folder if folder.is_dir() else None


def _in_source(source: str, role: Role, code: str) -> Origin | None:
    if source == WIKIPEDIA:
        return Origin(source) if find_entry(source, code) else None
    if source == BUNDLED:
        path = bundle.lexicon(code) if role == "lexicon" else bundle.contexts(code)
        return Origin(source, path) if path.is_file() else None
    pin = find_pin(source, code)
    return Origin(source, pin=pin) if pin else None


def _sources_tried(study: Study, role: Role, code: str) -> list[str]:
    own: str | None = getattr(study.language(code), role)
    return [own] if own else list(dict.fromkeys([getattr(study, role), *_FALLBACKS[role]]))


def find_origin(study: Study, role: Role, code: str) -> Origin | None:
    """The language's own choice; else the study's source; else Wiktionary, or NTREX and then Wikipedia.

    Where none has a lexicon, the language does without if the study can. Without contrasts, none is sought.
    """
    own: str | None = getattr(study.language(code), role)
    if role == "lexicon" and own is None and not study.contrasts:
        return Origin(NONE)
    if own and own not in _SOURCES[role]:
        return Origin(FILE, user_path(own)) if user_path(own).is_file() else None
    found = next(
        filter(None, (_in_source(each, role, code) for each in _sources_tried(study, role, code))), None
    )
    does_without = role == "lexicon" and own is None and not study.needs_lexicons
    return found or (Origin(NONE) if does_without else None)


def origin(study: Study, role: Role, code: str) -> Origin:
    """For a study that has been validated."""
    found = find_origin(study, role, code)
    if found is None:
        raise FileNotFoundError(f"{code} has no {role}")
    return found


def used_roles(study: Study) -> tuple[Role, ...]:
    """By the target `all`."""
    return ("contexts",) if study.is_atlas else ROLES


def needed_languages(study: Study) -> list[str]:
    return sorted({*study.codes, ENGLISH})


def steered_languages(study: Study) -> list[str]:
    """Those whose contexts some concept is pushed in."""
    written_in = {relation.language for relation in study.named_relations.values()}
    return sorted({*study.paired_codes, *written_in, *([ENGLISH] if written_in else [])})


def wildcard_values(study: Study) -> dict[str, Sequence[str]]:
    """The values that each wildcard of the rules may take."""
    return {
        "model": sorted(study.models),
        "language": needed_languages(study),
        "relation": list(study.named_relations),
        "contrast": study.contrasts,
        "concept": study.concepts,
        "family": list(study.families),
        "metric": ("causal", "euclidean", "crossfit"),
    }


def own_files(study: Study) -> dict[str, Path]:
    """The word lists, sentences and tables that the config names, its variants' too, as it spells them."""
    named = [getattr(each, role) for each in study.languages.values() for role in ROLES]
    named = [text for text in named if text and not any(text in each for each in _SOURCES.values())]
    named += [entry.file for entry in study.relations if not entry.is_bundled]
    named += [entry.file for entry in study.similarity]
    named += [entry.file for entry in study.generation.questions]
    named += [text for variant in study.varied.values() for text in own_files(variant)]
    return {text: user_path(text) for text in sorted(named)}


def _missing_file(text: str) -> str:
    return f"there is no file {text}. Paths are relative to the study, {Path.cwd()}."


def other_scripts(study: Study, role: Role, code: str) -> list[str]:
    """For a language that was not found: a sentence for each source that has it, but not in its script."""
    held = {each: scripts_held(each, code) for each in _sources_tried(study, role, code) if each != BUNDLED}
    return [
        f"{SOURCE_NAMES[source]} has it only in {' and '.join(map(script_name, scripts))} script, "
        f"not {script_name(script_of(code))}."
        for source, scripts in held.items()
        if scripts
    ]


def _lacking(study: Study, role: Role, code: str) -> str:
    fault = f"`{code}` has no {role} in {' or '.join(_sources_tried(study, role, code))}."
    text_would_do = role == "lexicon" and study.language(code).lexicon is None
    remedy = f"Give it `{role}: FILE`" + (", or set `words: text`." if text_would_do else ".")
    return " ".join([fault, *other_scripts(study, role, code), remedy])


def _script_warning(source: str, role: Role, code: str) -> str | None:
    entry = find_entry(source, code) if source in _FALLBACKS[role] else None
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
        return f"{one} and {other} share one Wiktionary file, so their contrast is one of script alone."
    return (
        f"{one} and {other} share one Wiktionary file. Their contrast pairs mere synonyms, and "
        "neither has tokens of its own for a vertex. Give one `lexicon: FILE`, or remove it."
    )


def origin_warnings(study: Study) -> list[str]:
    """Where public data is in another script than its language's, or serves two languages."""
    scripts = [
        _script_warning(origin(study, role, code).source, role, code)
        for code in study.codes
        for role in used_roles(study)
    ]
    pairs = () if study.is_atlas else combinations(study.codes, 2)
    shared = [_shared_words(study, *pair) for pair in pairs]
    return [warning for warning in scripts + shared if warning]


def origin_faults(study: Study) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """What the config names but is not there, each with its place in the config."""
    models: dict[tuple[str, ...], Model | Encoder] = {("models", n): each for n, each in study.models.items()}
    if study.generation.encoder:
        models["generation", "encoder"] = study.generation.encoder
    for place, model in models.items():
        is_path = model.source.startswith((".", "/", "~")) or model.source.count("/") > 1
        if local_folder(model) is None and is_path:
            yield place, f"there is no folder {model.source}. Paths are relative to the study."
        if local_folder(model) and model.revision:
            yield place, f"{model.source} is a folder, which has no revisions. Remove `revision`."
    for index, questions in enumerate(study.generation.questions):
        if not user_path(questions.file).is_file():
            yield ("generation", "questions", index), _missing_file(questions.file)
    for code, language in study.languages.items():
        for role in ROLES:
            own = getattr(language, role)
            if find_origin(study, role, code):
                continue
            if own and own not in _SOURCES[role]:
                yield (
                    ("languages", code, role),
                    f"{_missing_file(own)} The sources are {', '.join(_SOURCES[role])}.",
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
