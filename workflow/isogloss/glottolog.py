"""Where Glottolog places each language, and which of its groups counts as the family."""

from functools import cache

import langcodes

from isogloss import bundle

# Glottolog's top level is the family, except that these are known by their branches. The deepest counts.
_BRANCHES = {
    **{name: name for name in ("Germanic", "Italic", "Romance", "Slavic", "Celtic", "Albanian")},
    **{
        name: name for name in ("Indo-Aryan", "Iranian", "Semitic", "Berber", "Chadic", "Cushitic", "Sinitic")
    },
    "Armenic": "Armenian",
    "Balto-Slavic": "Baltic",  # what Slavic leaves of it
    "Greek": "Hellenic",
    "Narrow Bantu": "Bantu",
    "Mongolic": "Mongolic",
    "Sino-Tibetan": "Tibeto-Burman",  # what Sinitic leaves of it
}


@cache
def _lineages() -> dict[str, tuple[str, ...]]:
    """The table is an outline: each row lies within the last row of a lesser depth."""
    lineages: dict[str, tuple[str, ...]] = {}
    line: tuple[str, ...] = ()
    for row in bundle.GLOTTOLOG.read_text(encoding="utf-8").splitlines()[2:]:
        depth, codes, name = row.split("\t")
        line = (*line[: int(depth)], name)
        lineages |= dict.fromkeys(codes.split(), line)
    return lineages


def lineage(code: str) -> tuple[str, ...]:
    """Glottolog's names from the top-level family down to the language. Empty where it has no place for it.

    An isolate has one name. A standard that Glottolog counts as a dialect, such as Croatian, is below its
    language. A script changes nothing, and a region only where it names another language, as in `fa-AF`.
    """
    if not langcodes.tag_is_valid(code):
        return ()
    tag = langcodes.Language.get(code).prefer_macrolanguage()
    return _lineages().get(f"{tag.language}-{tag.territory}") or _lineages().get(str(tag.language), ())


def family_of(code: str) -> str | None:
    """Such as Romance, Bantu or Turkic. An isolate is its own family."""
    line = lineage(code)
    branches = [_BRANCHES[name] for name in line if name in _BRANCHES]
    return branches[-1] if branches else next(iter(line), None)


def group_names() -> set[str]:
    """All that `lineage` and `family_of` may call a group."""
    return {name for line in _lineages().values() for name in line[:-1]} | set(_BRANCHES.values())
