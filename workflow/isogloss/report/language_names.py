"""Collects the names, codes and groups by which a reader may look for a language."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

import langcodes
from langcodes.data_dicts import LANGUAGE_REPLACEMENTS, NORMALIZED_MACROLANGUAGES
from language_data import names

from isogloss.glottolog import family_of, lineage
from isogloss.languages import english_name, script_of


def _usual(code: str) -> str:
    """Return the code that a study would use: `zh` for `cmn`, and `fil` for `tl`."""
    replaced = LANGUAGE_REPLACEMENTS.get(code, code)
    return str(NORMALIZED_MACROLANGUAGES.get(replaced, replaced))


@cache
def _synonyms() -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """Return each language's other codes, and all its English names, by its usual code."""
    codes, named = defaultdict(set), defaultdict(set)
    for code in (*LANGUAGE_REPLACEMENTS, *NORMALIZED_MACROLANGUAGES):
        codes[_usual(code)].add(code)
    for name, code in names.load_trie(names.data_filename("trie/en/name_to_language.marisa")).items():
        named[_usual(code.decode())].add(name)
    return codes, named


def _search_terms(code: str) -> dict[str, list[str]]:
    language, (codes, named), line = langcodes.Language.get(code), _synonyms(), lineage(code)
    base = _usual(str(language.language))
    others = sorted({base, *codes[base]})
    return {
        "codes": [code, *others, *(f"{each}-{script_of(code)}" for each in others)],  # the last as in FLORES
        "names": sorted({english_name(code), language.autonym(), *line[-1:], *named[base]}),
        "groups": sorted({*line[:-1], *filter(None, [family_of(code)])}),
    }


def search_terms(codes: Iterable[str]) -> dict[str, dict[str, list[str]]]:
    """Return each language's `codes`, other `names`, and the `groups` that Glottolog puts it in."""
    return {code: _search_terms(code) for code in codes}
