"""Reads a list of languages as a person types it, for `isogloss init` and `measure`."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from isogloss import bundle
from isogloss.errors import UserError
from isogloss.glottolog import family_of
from isogloss.languages import code_named, english_name, standard_code
from isogloss.storage.tables import read_table

_EXAMPLE = "such as en,de,sw or English,German,Swahili"


def _with_hint(error: UserError, typed: str) -> UserError:
    """Add the nearest name among the languages that have public data."""
    codes = {row["language"].partition("-")[0] for row in read_table(bundle.SOURCES)}
    names = {english_name(code).casefold(): code for code in sorted(codes)}
    near = get_close_matches(typed.casefold(), names, n=1, cutoff=0.75)
    near = [name for name in names if typed.casefold() in name.split()] or near
    if not near or "Did you mean" in str(error):
        return error
    meant = " or ".join(f"{english_name(names[name])} (`{names[name]}`)" for name in near)
    return UserError(f"{error} Did you mean {meant}?")


def _code(typed: str) -> str:
    code = standard_code(typed)
    # `ga` is the code of Irish, and Ga is the name of another language.
    if typed.istitle() and (named := code_named(typed)) not in (None, code):
        raise UserError(
            f"`{typed}` is both a language's name and the code of {english_name(code)}. "
            f"Write `{named}` for the first, or `{code}` for the second."
        )
    return code


def _codes(typed: str) -> list[str]:
    """Read one item of the list. Spaces separate languages too, except in a name such as Haitian Creole."""
    try:
        return [_code(typed)]
    except UserError as error:
        if " " not in typed:
            raise _with_hint(error, typed) from None
        # A name that is not known may be made of others: Austrian is a language, and so is German.
        if any(len(word.partition("-")[0]) > 3 for word in typed.split()):
            raise UserError(f"{error} Put commas between names.") from None
    return [code for word in typed.split() for code in _codes(word)]


def listed_codes(typed: str | Iterable[str]) -> list[str]:
    """Return the codes of two or more languages, in their order and without repeats."""
    items = list(typed) if isinstance(typed, Iterable) and not isinstance(typed, str) else [typed]
    if not all(isinstance(item, str) for item in items):
        raise UserError(f"Give the languages as codes or names, {_EXAMPLE}.")
    parts = (part for item in items for part in re.split(r"[,;，、\n](?![^()]*\))", str(item)))
    names = filter(None, (" ".join(part.strip("[]'\" \t").split()) for part in parts))
    codes = list(dict.fromkeys(code for name in names for code in _codes(name)))
    if len(codes) < 2:
        raise UserError(f"Give at least two different languages, {_EXAMPLE}.")
    return codes


def language_entries(codes: Iterable[str]) -> dict[str, str]:
    """Return the config's `languages`. One that Glottolog does not place is a family of its own."""
    return {code: family_of(code) or english_name(code) for code in codes}
