"""`isogloss add-language`."""

import io
import shlex
import shutil
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml.comments import CommentedMap

from isogloss import layout
from isogloss.cli.cost import show_cost
from isogloss.cli.findings import show_findings
from isogloss.cli.preview import show_preview
from isogloss.cli.terminal import console
from isogloss.data.public.sources import FILE, NONE
from isogloss.engine.dag import Jobs
from isogloss.engine.preview import preview
from isogloss.engine.staleness import Plan
from isogloss.errors import UserError
from isogloss.glottolog import family_of, group_names, lineage
from isogloss.languages import english_name, standard_code
from isogloss.names import slug
from isogloss.review.data import review_data
from isogloss.study.config import Study
from isogloss.study.loading import read_document, validate, yaml
from isogloss.study.origin_review import SOURCE_NAMES, other_scripts
from isogloss.study.origins import ROLES, Role, find_origin, origin
from isogloss.study.sections import Language

_TO_BRING = {
    "lexicon": "--lexicon FILE   two columns: an English word and its translation",
    "contexts": "--contexts FILE  one sentence a line, about 100 of them",
}


def relative_file(text: str, study: Path) -> str:
    """Return a file's path as the config needs it: relative to the study, if the file is inside it.

    `text` may be relative to the working folder or to the study. A source's name is returned unchanged.
    """
    if text in SOURCE_NAMES:
        return text
    path = next((path for path in (Path(text).expanduser(), study / text) if path.is_file()), None)
    if path is None:
        raise UserError(f"There is no file {text}, here or in the study. Check its path.")
    path = path.parent.resolve() / path.name
    return str(path.relative_to(study.resolve()) if path.is_relative_to(study.resolve()) else path)


def listed_columns(text: str) -> list[int | str]:
    """Parse `--columns English,German` or `--columns 2,3` into a list of headers or numbers."""
    return [int(part) if part.isdecimal() else part for part in map(str.strip, text.split(","))]


def _with_language(study: Study, code: str, entry: dict[str, Any]) -> Study:
    try:
        language = Language.model_validate(entry)
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"--{fault['loc'][0]}: {fault['msg'].removeprefix('Value error, ')}") from None
    return Study.model_validate(study.model_dump() | {"languages": study.languages | {code: language}})


def _usual_family(study: Study, code: str) -> str:
    """Return the default family for a language that is being added.

    That is Glottolog's family, unless the study already uses one of the language's Glottolog groups as a
    family, or has its own name for that family.
    """
    family = family_of(code)
    if family is None:
        raise UserError(f"Glottolog has no family for {english_name(code)} ({code}). Give --family NAME.")
    known = {key.casefold(): name for key, name in study.families.items()}
    for group in (family, *reversed(lineage(code))):
        if slug(group).casefold() in known:
            return known[slug(group).casefold()]
    kin = {other for other in study.codes if family_of(other) == family}
    names = {study.languages[other].family for other in kin}
    members = {other for other in study.codes if study.languages[other].family in names}
    # A Glottolog group such as `West Germanic` does not count as the study's own name for Germanic, even if
    # the study has no other Germanic language.
    groups = {slug(name).casefold() for name in group_names()}
    is_renamed = len(names) == 1 and members == kin and slug(min(names)).casefold() not in groups
    return min(names) if is_renamed else family


def _nothing_found(study: Study, code: str, lacking: list[Role]) -> UserError:
    fault = f"No source has {' or '.join(lacking)} for {english_name(code)} ({code})."
    scripts = [each for role in lacking for each in other_scripts(study, role, code)]
    lines = [" ".join([fault, *scripts, "Nothing was changed. Bring:"])]
    lines += [f"  {_TO_BRING[role]}" for role in lacking]
    if "lexicon" in lacking and study.languages[code].lexicon is None:
        lines.append(f"Or set `words: text` in {layout.CONFIG}, which needs no lexicon.")
    return UserError("\n".join(lines))


def _complete(study: Study, code: str, given: dict[str, Any]) -> dict[str, Any]:
    """Return the language's config entry, completed with its family and any fallback data sources.

    The family is spelt as the study spells it. A source is named only if the study's own lacks the language.
    """
    known = {key.casefold(): family for key, family in study.families.items()}
    family = given["family"] if "family" in given else _usual_family(study, code)
    entry = {"family": family} | given | {"family": known.get(slug(family).casefold(), family)}
    after = _with_language(study, code, entry)
    found = {role: find_origin(after, role, code) for role in ROLES}
    if lacking := [role for role, each in found.items() if each is None]:
        raise _nothing_found(after, code, lacking)
    fallen_back = {
        role: each.source
        for role, each in found.items()
        if each and each.source not in (getattr(study, role), NONE)
    }
    return entry | {role: source for role, source in fallen_back.items() if role not in entry}


def _insert(document: Any, code: str, entry: dict[str, Any]) -> str:
    """Return the config's text with the language added. Other lines are kept, if the YAML style allows."""
    languages, flow = document["languages"], CommentedMap(entry)
    flow.fa.set_flow_style()
    written = io.StringIO()
    original = layout.CONFIG.read_bytes()
    if languages.fa.flow_style() or original.startswith((b"\xff\xfe", b"\xfe\xff")):
        languages[code] = flow
        yaml().dump(document, written)
        return written.getvalue()
    yaml().dump({code: flow}, written)
    lines = original.decode().splitlines(keepends=True)
    ending = "\r\n" if lines[0].endswith("\r\n") else "\n"
    last, indent = languages.lc.key(list(languages)[-1])
    for number, line in enumerate(lines[last + 1 :], start=last + 1):
        if line.strip() and not line.lstrip().startswith("#"):
            if not line.startswith(" " * (indent + 1)):
                break
            last = number
    lines[last] = lines[last].rstrip("\r\n") + ending + " " * indent + written.getvalue().strip() + ending
    return "".join(lines)


def _describe(study: Study, role: Role, code: str, asked: bool) -> str:
    found, usual = origin(study, role, code), getattr(study, role)
    if found.source == FILE:
        return str(found.path)
    if found.source == NONE:
        if not study.contrasts:
            return "none is needed"
        return "none, so it is measured only by models with `words: text`"
    text = SOURCE_NAMES[found.source]
    if found.pin:
        text += f" ({found.pin['file']}" + (
            ")" if found.pin["language"] == code else f", for {found.pin['language']})"
        )
    return (
        text if asked or found.source == usual else f"{text}, since {SOURCE_NAMES[usual]} lacks this language"
    )


def add_to_study(typed: str, given: dict[str, Any]) -> None:
    code, document = standard_code(typed), read_document()
    before = validate(document)
    if code in before.languages:
        raise UserError(
            f"{english_name(code)} ({code}) is in the study already. Edit its line in {layout.CONFIG}."
        )
    entry = _complete(before, code, given)
    text = _insert(document, code, entry)
    study = validate(yaml().load(text))
    jobs = Jobs.read(study)
    show_findings(review_data(jobs))

    config = layout.CONFIG.resolve()
    layout.partial(config).write_bytes(text.encode())
    shutil.copymode(config, layout.partial(config))
    layout.partial(config).replace(config)
    family = study.languages[code].family
    joined = family if family in before.families.values() else f"a new family, {family}"
    console.print(f"Added {english_name(code)} ({code}) to {joined}.")
    if "family" not in given:
        console.print(f"  family: {family_of(code)} in Glottolog. To change it, edit {layout.CONFIG}.")
    for role in ROLES:
        console.print(f"  {role}: {_describe(study, role, code, role in given)}")
    show_preview(jobs, found := preview(plan := Plan(jobs.maker), jobs.targets["all"]))
    show_cost(jobs, plan, found)
    console.print(f"Next: isogloss run -d {shlex.quote(str(Path.cwd()))}")
