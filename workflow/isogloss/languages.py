"""Language codes and names."""

import re
from functools import cache

import langcodes

from isogloss.errors import UserError

_SCRIPT_NAMES = {"Hans": "Simplified Chinese", "Hant": "Traditional Chinese"}
_UNICODE_SCRIPTS = {"Hans": ("Hani",), "Hant": ("Hani",), "Jpan": ("Hani", "Hira", "Kana"), "Kore": ("Hang",)}
# FLORES codes that need a fixed mapping: Southern Pashto counts as Pashto, and Manipuri is in a different
# script from the one that CLDR implies.
_FLORES = {"pbt_Arab": "ps", "mni_Beng": "mni-Beng"}


def code_named(name: str) -> str | None:
    """Return the code of the language with this English name. Many have several names: Bangla, Bengali."""
    from language_data import names

    trie = names.load_trie(names.data_filename("trie/en/name_to_language.marisa"))
    known = trie.get(names.normalize_name(name))
    return langcodes.standardize_tag(known[0].decode(), macro=True) if known else None


def standard_code(text: str) -> str:
    """Return the BCP 47 code for `ca`, `cat`, `CA`, `Catalan` or FLORES-200's `cat_Latn`."""
    text = text.strip()
    if len(text.replace("_", "-").partition("-")[0]) <= 3 and langcodes.tag_is_valid(text):
        code = langcodes.standardize_tag(text, macro=True)
        if not code.startswith(("und", "x-")):
            base = code.removesuffix(f"-{text[4:].title()}")  # FLORES names even the usual script
            is_usual = re.fullmatch("[a-z]{3}_[a-z]{4}", text.lower()) and script_of(code) == script_of(base)
            return _FLORES.get(text, base if is_usual else code)
    try:
        found = langcodes.Language.find(text)
    except LookupError:
        found = None
    # `find` also matches a name that merely starts like a known one, so require an exact match.
    if found is None or not any(
        text.casefold() == name.casefold() for name in (found.display_name(), found.autonym())
    ):
        if (named := code_named(text)) and named != "und":
            return named
        hint = f" Did you mean {found.display_name()} (`{found}`)?" if found else ""
        raise UserError(f"`{text}` names no language. Give a BCP 47 code, such as `ca` or `pt-BR`.{hint}")
    return str(found)


@cache
def english_name(code: str) -> str:
    name = langcodes.Language.get(code).display_name()
    if private := code.partition("-x-")[2]:  # CLDR counts Twi as Akan, so only this tells the two apart
        name += f" ({private.title()})"
    return code if name.startswith("Unknown") else name


def own_name(code: str) -> str:
    """Return the first word of the language's name for itself or, if that is unknown, of its English name."""
    return str(langcodes.Language.get(code).autonym()).partition(" ")[0]


@cache
def script_of(code: str) -> str:
    """Return the script that the tag names or that CLDR implies: `Hant` for `zh-HK`, `Latn` for `sr-ME`."""
    script = langcodes.Language.get(code).maximize().script or "Latn"
    return "Kore" if script == "Hang" else script  # Korean text is Hangul with a few Chinese characters


def unicode_scripts(code: str) -> tuple[str, ...]:
    """Return the Unicode scripts of the language's letters. Japanese has three."""
    return _UNICODE_SCRIPTS.get(script_of(code), (script_of(code),))


def script_name(script: str) -> str:
    return _SCRIPT_NAMES.get(script) or langcodes.Language.make(script=script).script_name()


def _own_names(code: str) -> list[str]:
    language = langcodes.Language.get(code)
    return [code, language.display_name(), language.autonym()]


@cache
def table_names(code: str) -> list[str]:
    """Return the case-folded names that a table may use for the language, then for its base language.

    The base language of `pt-BR` is `pt`.
    """
    wider = langcodes.Language.make(langcodes.Language.get(code).language)
    names = [*_own_names(code), *_own_names(str(wider)), wider.to_alpha3(), wider.to_alpha3("B")]
    return list(dict.fromkeys(name.casefold() for name in names + ["nb", "nob"] * (code == "no")))


@cache
def column_names(code: str) -> tuple[list[str], list[str], list[str]]:
    """Return the names that a lexicon's header may use for English, the language, and its base language."""
    base = code.partition("-")[0]
    english = ["english", "en", "eng", langcodes.Language.get("en").display_name(base).casefold()]
    wider = table_names(base) if base != code else []
    return english, [name for name in table_names(code) if name not in wider], wider
