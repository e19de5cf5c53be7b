"""The kinds of value in the config, and how each is checked."""

import re
import shlex
import unicodedata
from typing import Annotated, Any, Literal

import webencodings
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from isogloss.concepts import contrast_name, ends
from isogloss.errors import UserError
from isogloss.glottolog import family_of
from isogloss.languages import standard_code
from isogloss.names import slug
from isogloss.study.analysis_names import ANALYSES

EVERY_PUSH = EVERY_PAIR = "all"
_LONGEST_NAME = 235  # a file name has 255 bytes, and those of logs add to it
MAIN = "main"  # the study itself, among its variants
_SET_BY_KEYS = {
    "--account -A": "account",
    "--partition -p": "cpu_partition",
    "--constraint -C": "constraint",
    "--qos -q": "qos",
    "--time -t": "max_time",
    "--mem --mem-per-gpu": "max_memory",
    "--mem-per-cpu": "memory_per_cpu",
    "--gres": "gres",
    "--gpus -G --gpus-per-node --gpus-per-task --gpus-per-socket": "gpu_type",
    "--cpus-per-task -c": "threads",
    "--cpus-per-gpu": "cpus_per_gpu",
    "--job-name -J --output -o --error -e --export --comment --chdir -D --workdir --parsable": None,
    "--nodes -N --ntasks -n --ntasks-per-gpu --ntasks-per-node --array -a --clusters -M": None,
    "--wrap --wait -W --test-only": None,
}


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
        raise ValueError("write a contrast as two language codes, such as `en_fr`.")
    return contrast_name(*text.split("_"))


def _push(text: str) -> str:
    if text != EVERY_PUSH:
        contrast_of(text)
    return text


def choice_of_contrasts(value: Any) -> Any:
    """`all`, `{from: code}`, or a list of contrasts."""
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
        raise ValueError("this is no known encoding. Use a name such as windows-1252, koi8-r or gbk.")
    return str(found.name)


def model_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.+-]*", name):
        raise ValueError("this names a folder of results, so use letters, digits, `.`, `_` and `-` only.")
    if len(name.encode()) > _LONGEST_NAME:
        raise ValueError(f"this names a folder of results, so give a name of at most {_LONGEST_NAME} bytes.")
    return name


def revisions_by_step(value: Any) -> Any:
    """A listed revision's step is the number after `step` in its name, or else its only number."""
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
        raise ValueError(f"`{MAIN}` stands for the study itself. Give the variant another name.")
    return model_name(name)


def variant_changes(settings: dict[str, Any]) -> dict[str, Any]:
    if not settings:
        raise ValueError("give a setting to change, as in `{seed: 1}`.")
    if fixed := {"variants", "slurm", "device", "job_limit", "reuse", "series"} & settings.keys():
        raise ValueError(f"a variant cannot change `{min(fixed)}`. Remove it here.")
    return settings


def analysis_name(name: str) -> str:
    if name not in ANALYSES:
        raise ValueError(f"`{name}` is no analysis. Give any of {', '.join(ANALYSES)}.")
    return name


def one_for_a_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _label(text: str) -> str:
    if not slug(text):
        raise ValueError("give a name with a letter or a digit in it.")
    return " ".join(unicodedata.normalize("NFC", text).split())


def short_for(*keys: str) -> BeforeValidator:
    """Lets a plain string stand for a mapping with that value under `keys`."""
    return BeforeValidator(lambda value: dict.fromkeys(keys, value) if isinstance(value, str) else value)


def with_families(languages: Any) -> Any:
    """A language that names no family takes Glottolog's."""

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
    """A bare number is in inches. A point is TeX's, so that a width from LaTeX can be pasted."""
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


def minutes(value: Any) -> int | None:
    """Read a time such as `4h`, `1d12h`, `90m` or SLURM's `1-12:00:00`. A bare number is in minutes."""
    text = re.sub(r"(?<!\d) | (?!\d)", "", str(value).lower())
    number = r"(\d+(?:\.\d+)?)"
    ours = re.fullmatch(
        rf"(?:{number}d(?:ays?)?)?(?:{number}h(?:ours?|rs?)?)?(?:(\d+)(?:m|mins?|minutes?)?)?", text
    )
    slurms = re.fullmatch(r"(\d+)-(\d+)(?::(\d+)(?::\d+)?)?", text) or re.fullmatch(
        r"()(\d+):(\d+):\d+", text
    )
    days, hours, rest = (
        (float(part or 0) for part in found.groups()) if (found := ours or slurms) else (0, 0, 0)
    )
    if (total := int(1440 * days + 60 * hours + rest)) < 1 and value is not None:
        raise ValueError("give a time with its unit, such as `4h`, `90m` or `2d`, or as `04:00:00`.")
    return total or None


def megabytes(value: Any) -> int | None:
    """Read an amount of memory such as `16GB`. As in SLURM, a bare number is in MB, and 1 GB is 1024."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([mgt])i?b?)?", str(value).strip().lower())
    if (
        total := int(float(found[1]) * 1024 ** "mgt".index(found[2] or "m")) if found else 0
    ) < 1000 and value is not None:
        raise ValueError("give at least 1GB, with its unit, such as `64GB`.")
    return total or None


def sbatch_options(text: str) -> str:
    """Refuse what is no option of sbatch, and the options that isogloss sets itself."""
    words = shlex.split(re.sub(r"\s#.*", "", text.removeprefix("#SBATCH")))
    # A bare word may only be an option's value. sbatch would take any other for the script.
    is_value = [False, *(word.startswith("-") and "=" not in word for word in words)]
    if not words or not all(word.startswith("-") or may for word, may in zip(words, is_value, strict=False)):
        raise ValueError("give an option of sbatch, such as `--mail-type=FAIL`.")
    if "$" in text:
        raise ValueError("variables are not expanded in an option. Write out the value.")
    for word in (word for word in words if word.startswith("-")):
        flag = word.partition("=")[0] if word.startswith("--") else word[:2]
        for flags, key in _SET_BY_KEYS.items():
            if any(each.startswith(flag) for each in flags.split()):  # sbatch takes `--part` as well
                raise ValueError(
                    f"isogloss sets `{flag}` itself. " + (f"Use `{key}`." if key else "Remove it.")
                )
    # Snakemake's plugin would refuse `--reservation=ML-Jan` for its `-J`. The shell drops the empty quotes.
    return re.sub(r"(?<=[^\s-])-(?=J|[a-zA-Z](\s|$))", "-''", shlex.join(words))


def colour(text: str) -> str:
    if not re.fullmatch(r"#?[0-9a-fA-F]{6}", text):
        raise ValueError("give a colour as six hex digits in quotes, as in `'#d55e00'`.")
    return f"#{text.removeprefix('#').lower()}"


def _two_columns(columns: list[int | str]) -> list[int | str]:
    if len(columns) != 2 or columns[0] == columns[1]:
        raise ValueError("give two different columns, as in `[English, German]` or `[2, 3]`.")
    return columns


def columns_by_role(value: Any) -> Any:
    """A lexicon has two columns and contexts have one, so their number says which file is meant."""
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
