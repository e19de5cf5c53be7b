"""Where each of a study's models, lexicons and contexts comes from."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from isogloss import bundle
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
)
from isogloss.store.pins import is_lost_folder
from isogloss.study.config import Study
from isogloss.study.sections import Base, Encoder, Model, Tokenizer
from isogloss.study.series import SavedCheckpoint

Role = Literal["lexicon", "contexts"]
ROLES: tuple[Role, ...] = ("lexicon", "contexts")
SOURCES = {"lexicon": (BUNDLED, WIKTIONARY), "contexts": (BUNDLED, NTREX, WIKIPEDIA)}
FALLBACKS = {"lexicon": (WIKTIONARY,), "contexts": (NTREX, WIKIPEDIA)}


@dataclass(frozen=True)
class Origin:
    source: str
    path: Path | None = None
    pin: Pin | None = None


def user_path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # which, unlike Path's own, allows `~name` of a user who has left


def reused_studies(study: Study) -> list[str]:
    return [str(user_path(text)) for text in study.reuse]


def local_folder(model: Model | Encoder | Tokenizer | Base) -> Path | None:
    folder = user_path(model.source)
    if isinstance(model, SavedCheckpoint):  # which stays a folder when the Trainer has deleted it
        return folder
    return folder if os.path.isdir(folder) else None  # also where it is in a home that others may not enter


def _in_source(source: str, role: Role, code: str) -> Origin | None:
    if source == WIKIPEDIA:
        return Origin(source) if find_entry(source, code) else None
    if source == BUNDLED:
        path = bundle.lexicon(code) if role == "lexicon" else bundle.contexts(code)
        return Origin(source, path) if path.is_file() else None
    pin = find_pin(source, code)
    return Origin(source, pin=pin) if pin else None


def sources_tried(study: Study, role: Role, code: str) -> list[str]:
    own: str | None = getattr(study.language(code), role)
    return [own] if own else list(dict.fromkeys([getattr(study, role), *FALLBACKS[role]]))


def find_origin(study: Study, role: Role, code: str) -> Origin | None:
    """Return where a language's lexicon or contexts come from, or None if they are needed and missing.

    The language's own key wins. Otherwise the study's source is tried, and then `FALLBACKS`. The source is
    `NONE` where the study can do without this data.
    """
    own: str | None = getattr(study.language(code), role)
    if role == "lexicon" and own is None and not study.contrasts:
        return Origin(NONE)
    if role == "contexts" and own is None and not study.reads_contexts:
        return Origin(NONE)
    if own and own not in SOURCES[role]:
        return Origin(FILE, user_path(own)) if os.path.isfile(user_path(own)) else None
    found = next(
        filter(None, (_in_source(each, role, code) for each in sources_tried(study, role, code))), None
    )
    does_without = role == "lexicon" and own is None and not study.needs_lexicons
    return found or (Origin(NONE) if does_without else None)


def origin(study: Study, role: Role, code: str) -> Origin:
    """Return the origin in a validated study, where `find_origin` always finds one."""
    found = find_origin(study, role, code)
    if found is None:
        raise FileNotFoundError(f"{code} has no {role}")
    return found


def used_roles(study: Study) -> tuple[Role, ...]:
    """Return the kinds of data that the target `all` reads."""
    return ROLES if not study.is_atlas else ("contexts",) if study.reads_contexts else ()


def is_folder(model: Model | Encoder | Tokenizer | Base) -> bool:
    """Return whether the source is a local folder, even one that no longer exists."""
    return bool(local_folder(model)) or is_lost_folder(model.source, model.revision)


def model_folders(study: Study) -> dict[str, str]:
    """Return a name for each folder of a model or a tokenizer, as the config or a variant spells it."""
    found: dict[str, str] = {}
    for each in (study, *study.varied.values()):
        tokenizers = ((f"{name}-tokenizer", model.tokenizer) for name, model in each.models.items())
        for name, model in (*each.models.items(), ("encoder", each.generation.encoder), *tokenizers):
            if model and is_folder(model):
                found.setdefault(model.source, name)
    for name, series in study.series.items():
        if not series.revisions:
            found.setdefault(series.source, name)
        for role, part in (("base", series.base), ("tokenizer", series.tokenizer)):
            if part and is_folder(part):
                found.setdefault(part.source, f"{name}-{role}")
    return found


def own_files(study: Study) -> dict[str, Path]:
    """Return the user's data files in the config and its variants, by their paths as written there."""
    named = [getattr(each, role) for each in study.languages.values() for role in ROLES]
    named = [text for text in named if text and not any(text in each for each in SOURCES.values())]
    named += [entry.file for entry in study.relations if not entry.is_bundled]
    named += [entry.file for entry in study.similarity]
    named += [entry.file for entry in study.generation.questions]
    named += [text for monitor in study.monitors.values() for text in monitor.own_files]
    named += [text for variant in study.varied.values() for text in own_files(variant)]
    return {text: user_path(text) for text in sorted(named)}
