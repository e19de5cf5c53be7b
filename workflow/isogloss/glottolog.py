"""Looks up a language's lineage in Glottolog, and which group of it counts as the family."""

from functools import cache

import langcodes

from isogloss import bundle

# The family is Glottolog's top level, except for these well-known branches. The deepest match wins.
_BRANCHES = {
    **{name: name for name in ("Germanic", "Italic", "Romance", "Slavic", "Celtic", "Albanian")},
    **{
        name: name for name in ("Indo-Aryan", "Iranian", "Semitic", "Berber", "Chadic", "Cushitic", "Sinitic")
    },
    "Armenic": "Armenian",
    "Balto-Slavic": "Baltic",  # Balto-Slavic apart from Slavic
    "Greek": "Hellenic",
    "Narrow Bantu": "Bantu",
    "Mongolic": "Mongolic",
    "Sino-Tibetan": "Tibeto-Burman",  # Sino-Tibetan apart from Sinitic
}


@cache
def _lineages() -> dict[str, tuple[str, ...]]:
    """Read each code's lineage. The table is an outline: a row's parent is the last row of smaller depth."""
    lineages: dict[str, tuple[str, ...]] = {}
    line: tuple[str, ...] = ()
    for row in bundle.GLOTTOLOG.read_text(encoding="utf-8").splitlines()[2:]:
        depth, codes, name = row.split("\t")
        line = (*line[: int(depth)], name)
        lineages |= dict.fromkeys(codes.split(), line)
    return lineages


def lineage(code: str) -> tuple[str, ...]:
    """Return Glottolog's names from the top-level family down to the language, or () if it is unknown.

    An isolate has one name. A standard that Glottolog counts as a dialect, such as Croatian, is below its
    language. A script tag is ignored, and so is a region unless it names another language, as in `fa-AF`.
    """
    if not langcodes.tag_is_valid(code):
        return ()
    tag = langcodes.Language.get(code).prefer_macrolanguage()
    return _lineages().get(f"{tag.language}-{tag.territory}") or _lineages().get(str(tag.language), ())


def family_of(code: str) -> str | None:
    """Return the language's family, such as Romance, Bantu or Turkic. An isolate is its own family."""
    line = lineage(code)
    branches = [_BRANCHES[name] for name in line if name in _BRANCHES]
    return branches[-1] if branches else next(iter(line), None)


def group_names() -> set[str]:
    """Return every group name that `lineage` or `family_of` can give."""
    return {name for line in _lineages().values() for name in line[:-1]} | set(_BRANCHES.values())
