"""The kinds of value in the config, and how each is checked."""

import re
import unicodedata
from typing import Annotated, Any, Literal, get_args

import webencodings
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.fields import FieldInfo

from isogloss.concepts import contrast_name, ends
from isogloss.errors import UserError
from isogloss.glottolog import family_of
from isogloss.languages import standard_code
from isogloss.names import slug
from isogloss.study.analysis_names import ANALYSES

EVERY_PUSH = EVERY_PAIR = "all"
_LONGEST_NAME = 235  # a file name has 255 bytes, and those of logs add to it
MAIN = "main"  # the study itself, among its variants


def language_code(text: str) -> str:
    try:
        code = standard_code(text)
    except UserError as error:
        raise ValueError(str(error)) from None
    if code != text:
        raise ValueError(f"write this language as `{code}`.")
    return code


def contrast_of(text: str) -> str:
    if text.count("_") != 1:
        raise ValueError("write a language pair as two language codes, such as `en_fr`.")
    return contrast_name(*text.split("_"))


def _push(text: str) -> str:
    if text != EVERY_PUSH:
        contrast_of(text)
    return text


def choice_of_contrasts(value: Any) -> Any:
    """Read the key `contrasts`, which is `all`, `{from: code}`, or a list of language pairs."""
    if value is None or value == EVERY_PAIR:
        return value
    if isinstance(value, dict) and list(value) == ["from"] and isinstance(value["from"], str):
        return {"from": language_code(value["from"].strip())}
    listed = one_for_a_list(value)
    if not (isinstance(listed, list) and listed and all(isinstance(each, str) for each in listed)):
        raise ValueError("give `{from: en}`, a list such as `[de_en, es_pt]`, or `all`.")
    contrasts = {contrast_name(*map(language_code, ends(contrast_of(each.strip())))) for each in listed}
    if same := [each for each in contrasts if len(set(ends(each))) == 1]:
        raise ValueError(f"{min(same)} has one language twice. Give two.")
    return sorted(contrasts)


def _encoding(label: str) -> str:
    found = webencodings.lookup(label)
    if found is None:
        raise ValueError("this is not a known encoding. Use a name such as windows-1252, koi8-r or gbk.")
    return str(found.name)


def model_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.+-]*", name):
        raise ValueError("this names a folder of results, so use letters, digits, `.`, `_` and `-` only.")
    if len(name.encode()) > _LONGEST_NAME:
        raise ValueError(f"this names a folder of results, so give a name of at most {_LONGEST_NAME} bytes.")
    return name


def revisions_by_step(value: Any) -> Any:
    """Map steps to listed revisions. A step is the number after `step` in the name, or its only number."""
    if value in ([], {}):
        raise ValueError("list at least one, as in `[step0, step512]`.")
    if not isinstance(listed := one_for_a_list(value), list):
        return value
    found: dict[int, str] = {}
    remedy = "Give each revision under its step, as in `{0: step0, 5000: main}`."
    for revision in (str(each).strip() for each in listed):
        numbers = re.findall(r"(?i)step[-_]?(\d+)", revision) or re.findall(r"\d+", revision)
        if len(numbers) != 1:
            raise ValueError(f"the name `{revision}` does not say which step it is. {remedy}")
        if found.setdefault(int(numbers[0]), revision) != revision:
            raise ValueError(f"`{found[int(numbers[0])]}` and `{revision}` are the same step. {remedy}")
    return found


def variant_name(name: str) -> str:
    if name.casefold() == MAIN:
        raise ValueError(f"`{MAIN}` is the name of the study itself. Give the variant another name.")
    return model_name(name)


def variant_changes(settings: dict[str, Any]) -> dict[str, Any]:
    if not settings:
        raise ValueError("give a setting to change, as in `{seed: 1}`.")
    if fixed := {"variants", "slurm", "device", "job_limit", "reuse", "series"} & settings.keys():
        raise ValueError(f"a variant cannot change `{min(fixed)}`. Remove it here.")
    return settings


def analysis_name(name: str) -> str:
    if name not in ANALYSES:
        raise ValueError(f"`{name}` is not an analysis. Give any of {', '.join(ANALYSES)}.")
    return name


def one_for_a_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _label(text: str) -> str:
    if not slug(text):
        raise ValueError("give a name with a letter or a digit in it.")
    return " ".join(unicodedata.normalize("NFC", text).split())


def short_for(*keys: str) -> BeforeValidator:
    """Return a validator that expands a plain string to a mapping with that string under each of `keys`."""
    return BeforeValidator(lambda value: dict.fromkeys(keys, value) if isinstance(value, str) else value)


def with_families(languages: Any) -> Any:
    """Fill in Glottolog's family for each language that does not name one."""

    def filled(code: Any, entry: Any) -> Any:
        entry = {} if entry is None else entry
        if not isinstance(entry, dict) or entry.get("family") is not None:
            return entry
        others = {key: value for key, value in entry.items() if key != "family"}
        return others | ({"family": family} if (family := family_of(str(code))) else {})

    if not isinstance(languages, dict):
        return languages
    return {code: filled(code, entry) for code, entry in languages.items()}


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("give a number.")
    return value


def _column(value: Any) -> Any:
    if isinstance(value, str):  # in quotation marks, YAML gives a subclass, and a number as text
        value = int(value) if value.strip().isdecimal() else str(value)
    if type(value) not in (int, str) or (isinstance(value, int) and value < 1):
        raise ValueError("give a column by its header, or by its number from 1.")
    return value


def inches(value: Any) -> float | None:
    """Read a width, in inches if it has no unit. Points are TeX's, so that LaTeX's widths can be pasted."""
    if value is None:
        return None
    found = re.fullmatch(r'(\d+(?:[.,]\d+)?) ?(in|inch|inches|"|cm|mm|pt|)', str(value).strip().lower())
    width = (
        float(found[1].replace(",", ".")) / {"cm": 2.54, "mm": 25.4, "pt": 72.27}.get(found[2], 1)
        if found
        else 0
    )
    if not 2.5 <= width <= 30:
        raise ValueError("give a width from 2.5 to 30 inches, with its unit: `3.25in`, `8cm` or `219pt`.")
    return round(width, 4)


def colour(text: str) -> str:
    if not re.fullmatch(r"#?[0-9a-fA-F]{6}", text):
        raise ValueError("give a colour as six hex digits in quotes, as in `'#d55e00'`.")
    return f"#{text.removeprefix('#').lower()}"


def _two_columns(columns: list[int | str]) -> list[int | str]:
    if len(columns) != 2 or columns[0] == columns[1]:
        raise ValueError("give two different columns, as in `[English, German]` or `[2, 3]`.")
    return columns


def columns_by_role(value: Any) -> Any:
    """Assign a language's `columns` to its lexicon if there are two, and to its contexts if there is one."""
    if not isinstance(value, list | int | str):
        return value
    listed = value if isinstance(value, list) else [value]
    return {"contexts": listed[0]} if len(listed) == 1 else {"lexicon": listed}


Encoding = Annotated[str, AfterValidator(_encoding)]
Label = Annotated[str, AfterValidator(_label)]
Contrast = Annotated[str, AfterValidator(contrast_of)]
Push = Annotated[str, AfterValidator(_push)]
Count = Annotated[int, BeforeValidator(_not_boolean)]
Strength = Annotated[float, Field(ge=0, le=100)]
Words = Literal["single", "pieces", "text"]
Column = Annotated[int | str, BeforeValidator(_column)]
TwoColumns = Annotated[list[Column], AfterValidator(_two_columns)]


class ConfigSection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, str_min_length=1)


def keys_of(section: type[ConfigSection]) -> dict[str, FieldInfo]:
    """Return a section's fields, by the names that they have in the config."""
    return {field.alias or name: field for name, field in section.model_fields.items()}


def section_in(annotation: Any) -> type[ConfigSection] | None:
    """Return the section that a field of this type holds, alone or in a list or mapping."""
    if isinstance(annotation, type) and issubclass(annotation, ConfigSection):
        return annotation
    return next(filter(None, map(section_in, get_args(annotation))), None)
