"""Drafts a config from the models and languages that `isogloss init` was given."""

import io
import os
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from isogloss import bundle
from isogloss.concepts import ENGLISH
from isogloss.data.public.sources import BUNDLED, NTREX, WIKIPEDIA, WIKTIONARY, find_entry
from isogloss.errors import UserError
from isogloss.languages import english_name
from isogloss.store.pins import is_path
from isogloss.study.config import DEFAULT_PUSHES
from isogloss.study.fields import EVERY_PUSH
from isogloss.study.origins import user_path

_HUB_PAGE = re.compile(r"^(https?://)?(huggingface\.co|hf\.co)/([^/]+/[^/]+|[^/]+)/?$")
_SAYS_LITTLE = re.compile(r"checkpoint.*|final.*|best.*|last|model|output|[0-9a-f]{40}")  # as a folder's name
_HEADING = "An isogloss study. Paths are relative to the study's folder. docs/config.md lists every key."


def for_study(path: Path, study: Path) -> str:
    """Return a path for the config: relative if it is inside the study, and otherwise absolute."""
    whole, top = Path(os.path.abspath(path)), Path(os.path.abspath(study))
    return f"./{whole.relative_to(top)}" if whole.is_relative_to(top) else str(whole)


def typed_source(typed: str, study: Path) -> str:
    """Return the config's `source` for a folder that was given from here, or for a Hub id or its page."""
    if not (typed := typed.strip()):
        raise UserError("A model's name is empty. Give a Hub id or a folder.")
    for path in (user_path(typed), study / typed):
        if os.path.isdir(path):
            return for_study(path, study)
    if page := _HUB_PAGE.match(typed):
        return page[3]
    if os.path.isfile(user_path(typed)):
        raise UserError(f"{typed} is a file. Give the folder that `save_pretrained` wrote.")
    # A mistyped folder's name is not sent to the Hub, where another model might have that name.
    if is_path(typed) or os.path.isdir(os.path.dirname(typed)):
        on_hub = "" if is_path(typed) else f" For a model on the Hub, give hf.co/{typed}."
        raise UserError(f"There is no folder {typed}. Check its path.{on_hub}")
    return typed


def _name(source: str, parts: int) -> str:
    path = [part for part in Path(source).parts if part != "/"] or ["model"]
    parts += bool(_SAYS_LITTLE.fullmatch(path[-1]))
    return re.sub(r"[^\w.+-]+", "-", "-".join(path[-parts:]))[-100:].strip("-.+") or "model"


def _told_apart(names: list[str], longer: list[str]) -> list[str]:
    folded = [name.casefold() for name in names]
    return [longer[place] if folded.count(name) > 1 else names[place] for place, name in enumerate(folded)]


def model_entries(sources: Sequence[str], tokenizer: str | None) -> dict[str, dict[str, str]]:
    """Return the config's `models`, each named by the shortest end of its source that is unique."""
    sources = list(dict.fromkeys(sources))
    names = _told_apart([_name(source, 1) for source in sources], [_name(source, 2) for source in sources])
    names = _told_apart(names, [f"{name}-{place}" for place, name in enumerate(names, start=1)])
    named = {"tokenizer": tokenizer} if tokenizer else {}
    return {name: {"source": source} | named for name, source in zip(names, sources, strict=True)}


def require_text(codes: Sequence[str]) -> None:
    for code in codes:
        if not (bundle.contexts(code).is_file() or find_entry(NTREX, code) or find_entry(WIKIPEDIA, code)):
            raise UserError(
                f"Neither NTREX nor Wikipedia has text in {english_name(code)} ({code}). Leave it out here, "
                f"and then bring your own: isogloss add-language {code} --contexts FILE --lexicon FILE"
            )


def data_sources(codes: Sequence[str], words: str) -> dict[str, tuple[str, str]]:
    """Return the `lexicon` and `contexts` for these languages, each with the reason.

    Where it can be, one source serves them all, so that two languages do not differ by their source.
    """
    lacking = ", ".join(english_name(code) for code in codes if not bundle.lexicon(code).is_file())
    if not lacking:
        found = dict.fromkeys(
            ("lexicon", "contexts"), (BUNDLED, "it has all these languages, with no download")
        )
        return found | ({"contexts": (NTREX, "it has more text than is bundled")} if words == "text" else {})
    reason = f"the bundled data lacks {lacking}"
    others = ", ".join(english_name(code) for code in codes if not find_entry(NTREX, code))
    return {
        "lexicon": (WIKTIONARY, reason),
        "contexts": (NTREX, reason + (f"; Wikipedia is used for {others}" if others else "")),
    }


def starting_settings(template: str) -> dict[str, Any]:
    """Return a template's settings, without its comments. Keys that only repeat a default are left out."""
    settings = YAML(typ="safe", pure=True).load(bundle.TEMPLATES[template].read_bytes())
    kept = ("models", "languages", "generation") if template == "default" else settings
    return {key: settings[key] for key in kept}


def with_pushes_among(generation: Mapping[str, Any], codes: Collection[str]) -> dict[str, Any]:
    """Return a template's `generation`, without the `contrasts` that name a language outside `codes`."""
    listed = generation.get("contrasts") or ()
    kept = [push for push in listed if push == EVERY_PUSH or {*push.split("_")} <= {*codes}]
    others = {key: value for key, value in generation.items() if key != "contrasts"}
    if not kept and not any({*push.split("_")} <= {*codes} for push in DEFAULT_PUSHES):
        source, target, *_ = sorted(codes, key=lambda code: code != ENGLISH)
        kept = [f"{source}_{target}"]
    return ({"contrasts": kept} if kept else {}) | others


def config_line(key: str, value: Any, comment: str | None = None) -> str:
    writer = YAML(typ="safe", pure=True)
    writer.default_flow_style, writer.width, writer.allow_unicode = True, 4096, True
    writer.representer.sort_base_mapping_type_on_output = False
    writer.dump({key: value}, written := io.StringIO())
    return written.getvalue().strip()[1:-1] + (f"  # {comment}" if comment else "")


def config_text(settings: Mapping[str, Any], reasons: Mapping[str, str]) -> str:
    """Return the config, with each language's name and each setting's reason as a comment."""
    models = [f"  {config_line(*each)}" for each in settings["models"].items()]
    languages = [f"  {config_line(c, each, english_name(c))}" for c, each in settings["languages"].items()]
    keys = (key for key in dict.fromkeys([*reasons, *settings]) if key not in ("models", "languages"))
    others = [config_line(key, settings[key], reasons.get(key)) for key in keys]
    return "\n".join([f"# {_HEADING}", "", "models:", *models, "", "languages:", *languages, "", *others, ""])
