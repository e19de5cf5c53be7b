"""The registry of public data: which pinned file serves which language."""

from functools import cache
from pathlib import Path
from typing import TypedDict

import langcodes

from isogloss import bundle
from isogloss.languages import script_of
from isogloss.storage.tables import read_table

BUNDLED, WIKTIONARY, NTREX, WIKIPEDIA, FILE = "bundled", "wiktionary", "ntrex", "wikipedia", "file"
SIB200, HATECHECK = "sib200", "hatecheck"  # labelled sentences, for monitors
NONE = "none"  # the lexicon of a language that has only text

_GITHUB = "https://raw.githubusercontent.com"
_URLS = {
    WIKTIONARY: f"{_GITHUB}/omwn/omw-data/f75be19ec590da12a7a5665e361690b5badb7a25/wns/wikt",
    NTREX: f"{_GITHUB}/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128",
    SIB200: f"{_GITHUB}/dadelani/sib-200/593cea88519930f776c1a4a1980b6a35b39dca57/data/annotated",
    HATECHECK: f"{_GITHUB}/rewire-online/multilingual-hatecheck/a03f2caf2023a402d85064bda243e46d280408f0"
    "/MHC%20Final%20Cases",
}
_ENGLISH_HATECHECK = f"{_GITHUB}/paul-rottger/hatecheck-data/d84302298ceeb34f4b0dde2d8a1f4932c2caa612"
NTREX_SENTENCES = 1997
WIKIPEDIA_DATASET = "wikimedia/wikipedia"
WIKIPEDIA_REVISION = "b04c8d1ceb2f5cd4588862100d08de323dccfbaa"
WIKIPEDIA_DUMP = "20231101"

# Tried where the source has nothing under the language's own code.
_FILED_UNDER = {"no": "nb", "hr": "sh", "bs": "sh", "sr": "sh"}

Entry = dict[str, str]  # a row of sources.tsv or of wikipedias.tsv


class Pin(TypedDict):
    source: str
    language: str
    file: str
    url: str
    bytes: int
    sha256: str


@cache
def _entries(source: str) -> dict[str, list[Entry]]:
    """Return the source's entries by language code, without script or region."""
    rows = read_table(bundle.WIKIPEDIAS) if source == WIKIPEDIA else read_table(bundle.SOURCES, source=source)
    entries: dict[str, list[Entry]] = {}
    for row in rows:
        entries.setdefault(row["language"].partition("-")[0], []).append(row)
    return entries


def _entries_of(source: str, language: str) -> list[Entry]:
    base = language.partition("-")[0]
    return _entries(source).get(base) or _entries(source).get(_FILED_UNDER.get(base, base), [])


def scripts_held(source: str, language: str) -> list[str]:
    """Return every script in which the source has the language."""
    return sorted({script for entry in _entries_of(source, language) for script in entry["scripts"].split()})


def _accepts_any_script(source: str, language: str) -> bool:
    """Return whether the source may serve this tag in any script.

    It may if the tag names no script. Traditional Chinese also shares many words with Wiktionary's
    Simplified.
    """
    base, script = language.partition("-")[0], script_of(language)
    is_silent = langcodes.Language.get(language).script is None and script == script_of(base)
    return is_silent or (source, script) == (WIKTIONARY, "Hant")


@cache
def find_entry(source: str, language: str) -> Entry | None:
    """Return the entry in the tag's script that matches its region or variant, or else the general one."""
    entries = _entries_of(source, language)
    fitting = [entry for entry in entries if script_of(language) in entry["scripts"].split()]
    if not fitting and _accepts_any_script(source, language):
        fitting = entries
    asked = set(language.split("-")[1:]) | {script_of(language)}

    def distance(entry: Entry) -> tuple[int, int]:
        subtags = set(entry["language"].split("-")[1:])
        return len(subtags - asked), -len(subtags)

    return min(fitting, key=distance, default=None)


def _pin(entry: Entry) -> Pin:
    source = entry["source"]
    folder = _ENGLISH_HATECHECK if (source, entry["language"]) == (HATECHECK, "en") else _URLS[source]
    return Pin(
        source=source,
        language=entry["language"],
        file=entry["file"],
        url=f"{folder}/{entry['file']}",
        bytes=int(entry["bytes"]),
        sha256=entry["sha256"],
    )


def find_pin(source: str, language: str, stem: str | None = None) -> Pin | None:
    """Return the pinned file for a language. `stem` chooses one if the source has several."""
    entry = find_entry(source, language)
    if entry and stem:
        files = (each for each in _entries_of(source, language) if each["language"] == entry["language"])
        return _pin(next(each for each in files if Path(each["file"]).stem == stem))
    return _pin(entry) if entry else None


def mirrored_shards(edition: str, mirror: str | None) -> list[Path] | None:
    """Return the edition's parquet files, or None if there is no mirror of Wikipedia."""
    if not (mirror and Path(mirror, WIKIPEDIA).is_dir()):
        return None
    return sorted(Path(mirror, WIKIPEDIA, f"{WIKIPEDIA_DUMP}.{edition}").glob("*.parquet"))


def wikipedia_edition(language: str) -> str:
    entry = find_entry(WIKIPEDIA, language)
    return entry["edition"] if entry else language
