"""Reads config/config.yaml and the site file, and reports each error with its line."""

import difflib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_origin

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from isogloss import layout
from isogloss.errors import UserError, file_error
from isogloss.study.config import Study
from isogloss.study.fields import ConfigSection, keys_of, section_in
from isogloss.study.origin_review import origin_faults
from isogloss.study.size import estimated_jobs, refuse_too_many
from isogloss.study.slurm import Slurm
from isogloss.study.variants import variant_settings

Location = Sequence[str | int]


def yaml() -> YAML:
    """Return a parser for YAML 1.2, in which `no` is Norwegian and not false."""
    parser = YAML()
    parser.preserve_quotes = True
    parser.width = 4096
    return parser


def read_config() -> bytes:
    if not layout.CONFIG.is_file():
        raise UserError(
            f"{Path.cwd()} has no {layout.CONFIG}. "
            "Give a study with -d, or make one with `isogloss init DIR`."
        )
    return layout.CONFIG.read_bytes()


def read_document(config: bytes | None = None, path: Path = layout.CONFIG) -> Any:
    try:
        document = yaml().load(read_config() if config is None else config)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "it is not UTF-8 text"
        remedy = "Correct the YAML there: indent with spaces, write `key: value`, and give each key once."
        raise file_error(
            path, mark and mark.line + 1, f"{problem}. {remedy if mark else 'Save it as UTF-8.'}"
        ) from None
    if not isinstance(document, dict) and path == layout.CONFIG:
        raise file_error(path, 1, "it needs the keys `models` and `languages`.")
    return document


def _line(document: Any, location: Location) -> int | None:
    """Return the line of the deepest part of `location` that the file has."""
    line = None
    for part in location:
        places = getattr(getattr(document, "lc", None), "data", None) or {}
        if part not in places:
            break
        line, document = places[part][0] + 1, document[part]
    return line


def _known_keys(location: Location) -> list[str]:
    """Return the keys that the section at `location` accepts."""
    keys, parts = keys_of(Study), iter(location)
    for part in parts:
        annotation = keys[str(part)].annotation
        keys = keys_of(section_in(annotation) or ConfigSection)
        if get_origin(annotation) in (dict, list):
            next(parts)  # an entry's name or index
    return list(keys)


def _explain(fault: Any, within: Location) -> str:
    location = [part for part in fault["loc"] if part != "[key]"]
    key = ".".join(map(str, [*within, *location]))
    if fault["type"] == "extra_forbidden":
        known = _known_keys(location[:-1])
        nearest = difflib.get_close_matches(str(location[-1]).lower(), known, n=1, cutoff=0.5)
        return f"unknown key `{key}`. " + (
            f"Did you mean `{nearest[0]}`?" if nearest else f"Use {', '.join(known)}."
        )
    if fault["type"] == "missing":
        return f"`{key}` is missing. Add it."
    if fault["type"] in ("model_type", "dict_type"):
        return f"`{key}` should be a mapping, such as `{{key: value}}`."
    quote = " (put it in quotes)" if fault["type"] == "string_type" and fault["input"] is not None else ""
    problem = fault["msg"].removeprefix("Value error, ").rstrip(".") + quote
    return (f"`{key}`: {problem}" if key else problem) + ("" if problem.endswith("?") else ".")


def _refusal(
    path: Path, document: Any, within: Location, faults: Sequence[tuple[Location, str]]
) -> UserError:
    errors = (file_error(path, _line(document, [*within, *place]), problem) for place, problem in faults)
    return UserError("\n".join(map(str, errors)))


def _validated(document: Any, settings: Any, within: Location, with_files: bool) -> Study:
    try:
        study = Study.model_validate(settings)
        faults = list(origin_faults(study)) if with_files else []
    except ValidationError as error:
        faults = [(fault["loc"], _explain(fault, within)) for fault in error.errors()]
    if faults:
        raise _refusal(layout.CONFIG, document, within, faults)
    return study


def read_site_file(path: Path) -> Slurm:
    """Return the settings in a site file, which holds a section `slurm:` and nothing else."""
    document = read_document(path.read_bytes(), path) or {"slurm": None}
    if not isinstance(document, dict) or list(document) != ["slurm"]:
        stray = [key for key in document if key != "slurm"] if isinstance(document, dict) else []
        remedy = "a site file has one section, `slurm:`, with its keys indented below it."
        raise file_error(path, _line(document, stray[:1]) or 1, remedy)
    try:
        return Slurm.model_validate(document["slurm"] or {})
    except ValidationError as error:
        faults = [fault | {"loc": ("slurm", *fault["loc"])} for fault in error.errors()]
        raise _refusal(path, document, (), [(each["loc"], _explain(each, ())) for each in faults]) from None


def validate(document: Any, with_files: bool = True) -> Study:
    """Return the study, or raise a UserError. `with_files` also checks its files and its number of jobs."""
    study = _validated(document, document, (), with_files)
    for name in study.variants:
        _validated(document, variant_settings(study, name), ("variants", name), with_files)
    if with_files:
        refuse_too_many(study, estimated_jobs(study))
    return study


def load_study(config: bytes | None = None) -> Study:
    """Return the study in the working folder, with its present config unless another is given."""
    return validate(read_document(config))


def load_settings(config: bytes | None = None) -> Study:
    """Return the study without checking the files that it names, which reading results does not need."""
    return validate(read_document(config), with_files=False)


def validate_typed(settings: Any, with_files: bool = True) -> Study:
    """Validate settings that came as arguments. The errors then do not name the config file."""
    try:
        return validate(settings, with_files)
    except UserError as error:
        raise UserError(str(error).replace(f"{layout.CONFIG}: ", "")) from None
