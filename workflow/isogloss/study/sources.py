"""Works out the settings and input files of the rules that read a study's data."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from isogloss import bundle
from isogloss.concepts import COGNATES, ENGLISH
from isogloss.data.public.sources import (
    BUNDLED,
    FILE,
    NTREX,
    WIKTIONARY,
    Pin,
    find_pin,
    mirrored_shards,
    wikipedia_edition,
)
from isogloss.languages import english_name, table_names
from isogloss.study.config import Study
from isogloss.study.origins import Role, origin, user_path
from isogloss.study.sections import Questions


def mirror(study: Study) -> str | None:
    return study.mirror and str(user_path(study.mirror))


def if_own_file(study: Study, role: Role, code: str, setting: Any) -> Any:
    return setting if origin(study, role, code).source == FILE else None


def encoding(study: Study, role: Role, code: str) -> Any:
    return if_own_file(study, role, code, getattr(study.language(code).encoding, role))


def columns(study: Study, role: Role, code: str) -> Any:
    return if_own_file(study, role, code, getattr(study.language(code).columns, role))


def are_parallel(study: Study, codes: Iterable[str]) -> bool:
    """Return whether these languages' sentences are known to translate each other, line by line."""
    return {origin(study, "contexts", code).source for code in codes} in ({BUNDLED}, {NTREX})


def english_pin(study: Study) -> Pin | None:
    """Return Wiktionary's English file if the study's `lexicon` is Wiktionary.

    The languages' own sources play no part, so that adding a language changes no other's results.
    """
    return find_pin(WIKTIONARY, ENGLISH) if study.lexicon == WIKTIONARY else None


def wikipedia_files(study: Study, code: str) -> dict[str, Path]:
    """Return the mirror's Wikipedia files. They have no pinned checksum, so they count as inputs."""
    return {path.name: path for path in mirrored_shards(wikipedia_edition(code), mirror(study)) or []}


def lexicon_files(study: Study, code: str) -> dict[str, Path]:
    files, found = {"meanings": bundle.lexicon(ENGLISH)}, origin(study, "lexicon", code)
    if code != ENGLISH and bundle.lexicon(code).is_file():
        files["bundled"] = bundle.lexicon(code)
    return files | ({"file": found.path} if found.source == FILE and found.path else {})


def context_files(study: Study, code: str) -> dict[str, Path]:
    path = origin(study, "contexts", code).path
    return {"file": path} if path else {}


def relation_options(study: Study, name: str) -> dict[str, Any]:
    """Return a relation job's options. If no language is named, it checks that the words are English."""
    entry = study.named_relations[name]
    is_assumed = not entry.is_bundled and "language" not in entry.model_fields_set
    return {"mirror": mirror(study), "assumes_english": is_assumed}


def relation_files(study: Study, name: str) -> dict[str, Path]:
    entry = study.named_relations[name]
    path = bundle.relation(entry.file) if entry.is_bundled else user_path(entry.file)
    files = {"file": path, "meanings": bundle.lexicon(ENGLISH)}
    if entry.language != ENGLISH and bundle.lexicon(entry.language).is_file():
        files["bundled"] = bundle.lexicon(entry.language)
    return files


def similarity_files(study: Study) -> dict[str, Path]:
    own = {f"table/{name}": user_path(table.file) for name, table in study.named_similarities.items()}
    return {f"table/{COGNATES}": bundle.COGNATES} | own


def named_languages(study: Study) -> dict[str, dict[str, str]]:
    return {
        code: {"name": language.name or english_name(code), "family": language.family}
        for code, language in sorted(study.languages.items())
    }


def codes_by_name(study: Study) -> dict[str, str]:
    """Map each name that a similarity table may use to its code, or to all codes that it fits equally."""
    # `pt` means `pt-BR` unless the study has `pt` itself, for which it is a closer name.
    fitting: dict[tuple[int, str], list[str]] = {}
    for code in study.codes:
        for place, name in enumerate(table_names(code)):
            fitting.setdefault((place, name), []).append(code)
    codes = {name: " ".join(each) for (_, name), each in sorted(fitting.items(), reverse=True)}
    return codes | {language["name"].casefold(): code for code, language in named_languages(study).items()}


def own_questions(study: Study, code: str) -> Questions | None:
    return next((each for each in study.generation.questions if each.language == code), None)


def question_files(study: Study, code: str) -> dict[str, Path]:
    own = own_questions(study, code)
    path = user_path(own.file) if own else bundle.questions(code)
    return {"questions": path} if own or path.is_file() else {}
