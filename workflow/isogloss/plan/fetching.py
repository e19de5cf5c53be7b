"""What the jobs that fetch and normalise read. Each function has the name of its rule."""

from pathlib import Path
from typing import Any

from isogloss import bundle
from isogloss.concepts import ENGLISH
from isogloss.data.sources import FILE, WIKIPEDIA, WIKTIONARY, find_pin, mirrored_shards, wikipedia_edition
from isogloss.errors import UserError
from isogloss.languages import column_names
from isogloss.model.checkpoint import local_files
from isogloss.origins import local_folder, origin, user_path
from isogloss.plan.jobs import Recipe, job
from isogloss.study import Study


def _mirror(study: Study) -> dict[str, str | None]:
    return {"mirror": study.mirror and str(user_path(study.mirror))}


def _english_senses(study: Study) -> dict[str, Any]:
    """Decided by the study's `lexicon` key, not by its languages, so that adding one changes no other."""
    return {"english_pin": find_pin(WIKTIONARY, ENGLISH)} if study.lexicon == WIKTIONARY else {}


def fetch_model(study: Study, model: str) -> Recipe:
    entry = study.models[model]
    folder = local_folder(entry)
    if folder is None:
        return Recipe(settings={"source": entry.source, "revision": entry.revision, "local": False})
    try:
        files = {name: folder / name for name in local_files(folder)}
    except UserError:  # the job fails with this message, and the other models go on
        files = {}
    return Recipe(settings={"source": str(folder), "local": True}, raw=files)


def refetch_model(study: Study, model: str) -> Recipe:
    return Recipe(job("fetch_model", model=model).pick("checkpoint"))


def fetch_wikipedia(study: Study, language: str) -> Recipe:
    edition, options = wikipedia_edition(language), _mirror(study)
    settings = {"edition": edition, "count": study.contexts_per_language, "seed": study.seed}
    # No checksum is pinned for these, so a mirror's files count as inputs.
    shards = mirrored_shards(edition, options["mirror"]) or []
    return Recipe(settings=settings, raw={path.name: path for path in shards}, options=options)


def lexicon(study: Study, language: str) -> Recipe:
    found = origin(study, "lexicon", language)
    settings: dict[str, Any] = {"source": found.source, "pin": found.pin}
    raw: dict[str, Path] = {"meanings": bundle.lexicon(ENGLISH)}
    if language != ENGLISH and bundle.lexicon(language).is_file():
        raw["bundled"] = bundle.lexicon(language)
    if found.source == FILE and found.path:
        raw["file"] = found.path
        settings |= _english_senses(study)
        settings |= {
            "encoding": study.language(language).encoding.lexicon,
            "column_names": column_names(language),
        }
    return Recipe(settings=settings, raw=raw, options=_mirror(study))


def contexts(study: Study, language: str) -> Recipe:
    found = origin(study, "contexts", language)
    settings = {
        "source": found.source,
        "pin": found.pin,
        "count": study.contexts_per_language,
        "seed": study.seed,
    }
    if found.source == WIKIPEDIA:
        sample = job("fetch_wikipedia", language=language).output("wikipedia")
        return Recipe({"file": sample}, settings, options=_mirror(study))
    if found.source == FILE:
        settings["encoding"] = study.language(language).encoding.contexts
    return Recipe(settings=settings, raw={"file": found.path} if found.path else {}, options=_mirror(study))


def relation(study: Study, relation: str) -> Recipe:
    entry = study.named_relations[relation]
    path = bundle.relation(entry.file) if entry.is_bundled else user_path(entry.file)
    return Recipe(
        settings={"encoding": entry.encoding} | ({} if entry.is_bundled else _english_senses(study)),
        raw={"file": path, "meanings": bundle.lexicon(ENGLISH)},
        options=_mirror(study),
    )
