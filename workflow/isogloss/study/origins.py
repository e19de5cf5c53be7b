"""Where each of a study's models, lexicons, contexts and relations comes from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from isogloss import bundle
from isogloss.concepts import BUNDLED_RELATIONS, ENGLISH
from isogloss.data.public.sources import BUNDLED, FILE, NONE, NTREX, WIKIPEDIA, WIKTIONARY, Pin, find_pin
from isogloss.study.config import Model, Study

Role = Literal["lexicon", "contexts"]
ROLES: tuple[Role, ...] = ("lexicon", "contexts")
_SOURCES = {"lexicon": (BUNDLED, WIKTIONARY), "contexts": (BUNDLED, NTREX, WIKIPEDIA)}
_FALLBACK = {"lexicon": WIKTIONARY, "contexts": NTREX}


@dataclass(frozen=True)
class Origin:
    source: str
    path: Path | None = None
    pin: Pin | None = None


def user_path(text: str) -> Path:
    return Path(text).expanduser()


def local_folder(model: Model) -> Path | None:
    folder = user_path(model.source)
    return folder if folder.is_dir() else None


def _in_source(source: str, role: Role, code: str) -> Origin | None:
    if source == WIKIPEDIA:
        return Origin(source)
    if source == BUNDLED:
        path = bundle.lexicon(code) if role == "lexicon" else bundle.contexts(code)
        return Origin(source, path) if path.is_file() else None
    pin = find_pin(source, code)
    return Origin(source, pin=pin) if pin else None


def find_origin(study: Study, role: Role, code: str) -> Origin | None:
    """The language's own choice; else the study's source; else, if that lacks it, Wiktionary or NTREX.

    Where none has a lexicon, the language does without if the study can.
    """
    own: str | None = getattr(study.language(code), role)
    if own is None:
        found = _in_source(getattr(study, role), role, code) or _in_source(_FALLBACK[role], role, code)
        return found or (Origin(NONE) if role == "lexicon" and not study.needs_lexicons else None)
    if own in _SOURCES[role]:
        return _in_source(own, role, code)
    return Origin(FILE, user_path(own)) if user_path(own).is_file() else None


def origin(study: Study, role: Role, code: str) -> Origin:
    """For a study that has been validated."""
    found = find_origin(study, role, code)
    if found is None:
        raise FileNotFoundError(f"{code} has no {role}")
    return found


def needed_languages(study: Study) -> list[str]:
    return sorted({*study.codes, ENGLISH})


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
    named += [text for variant in study.varied.values() for text in own_files(variant)]
    return {text: user_path(text) for text in sorted(named)}


def _missing_file(text: str) -> str:
    return f"there is no file {text}. Paths are relative to the study, {Path.cwd()}."


def origin_faults(study: Study) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """What the config names but is not there, each with its place in the config."""
    for name, model in study.models.items():
        is_path = model.source.startswith((".", "/", "~")) or model.source.count("/") > 1
        if local_folder(model) is None and is_path:
            yield ("models", name), f"there is no folder {model.source}. Paths are relative to the study."
        if local_folder(model) and model.revision:
            yield ("models", name), f"{model.source} is a folder, which has no revisions. Remove `revision`."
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
                tried = own or " or ".join(dict.fromkeys([getattr(study, role), _FALLBACK[role]]))
                yield ("languages", code), f"`{code}` has no {role} in {tried}. Give it `{role}: FILE`."
    for index, table in enumerate(study.similarity):
        if not user_path(table.file).is_file():
            yield ("similarity", index), _missing_file(table.file)
    for index, relation in enumerate(study.relations):
        if not relation.is_bundled and not user_path(relation.file).is_file():
            yield (
                ("relations", index),
                f"{_missing_file(relation.file)} Bundled are {', '.join(BUNDLED_RELATIONS)}.",
            )
