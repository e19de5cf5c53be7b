"""Language codes and names."""

from functools import cache

import langcodes

from isogloss.errors import UserError

_SCRIPT_NAMES = {"Hans": "Simplified Chinese", "Hant": "Traditional Chinese"}
_UNICODE_SCRIPTS = {"Hans": ("Hani",), "Hant": ("Hani",), "Jpan": ("Hani", "Hira", "Kana"), "Kore": ("Hang",)}


def standard_code(text: str) -> str:
    """The BCP 47 code for `ca`, `cat`, `CA` or `Catalan`."""
    text = text.strip()
    if len(text.replace("_", "-").partition("-")[0]) <= 3 and langcodes.tag_is_valid(text):
        code = langcodes.standardize_tag(text, macro=True)
        if not code.startswith(("und", "x-")):
            return code
    try:
        found = langcodes.Language.find(text)
    except LookupError:
        found = None
    # The search also answers for a name that merely starts like a known one.
    if found is None or not any(
        text.casefold() == name.casefold() for name in (found.display_name(), found.autonym())
    ):
        hint = f" Did you mean {found.display_name()} (`{found}`)?" if found else ""
        raise UserError(f"`{text}` names no language. Give a BCP 47 code, such as `ca` or `pt-BR`.{hint}")
    return str(found)


@cache
def english_name(code: str) -> str:
    name = langcodes.Language.get(code).display_name()
    return code if name.startswith("Unknown") else name


@cache
def script_of(code: str) -> str:
    """The script that the tag names or, by CLDR, implies: `Hant` for `zh-HK`, and `Latn` for `sr-ME`."""
    return langcodes.Language.get(code).maximize().script or "Latn"


def unicode_scripts(code: str) -> tuple[str, ...]:
    """The scripts of the language's letters, as Unicode names them: Japanese has three."""
    return _UNICODE_SCRIPTS.get(script_of(code), (script_of(code),))


def script_name(script: str) -> str:
    return _SCRIPT_NAMES.get(script) or langcodes.Language.make(script=script).script_name()


@cache
def column_names(code: str) -> tuple[list[str], list[str]]:
    """What the header of a lexicon might call its English column and its other one, case-folded."""
    language = langcodes.Language.make(langcodes.Language.get(code).language)
    english = {"english", "en", "eng", langcodes.Language.get("en").display_name(language)}
    own = {code, str(language), language.to_alpha3(), language.display_name(), language.autonym()}
    return sorted({name.casefold() for name in english}), sorted({name.casefold() for name in own})


@cache
def table_names(code: str) -> list[str]:
    """What a table might call the language or, failing that, its wider one.

    Case-folded, the closest first.
    """
    language = langcodes.Language.get(code)
    wider = langcodes.Language.make(language.language)
    names = [
        code,
        language.display_name(),
        language.autonym(),
        str(wider),
        wider.display_name(),
        wider.autonym(),
    ]
    names += [wider.to_alpha3(), wider.to_alpha3("B"), *(["nb", "nob"] if code == "no" else [])]
    return list(dict.fromkeys(name.casefold() for name in names))
