"""The registry of public data: which pinned file serves which language."""

from functools import cache
from pathlib import Path
from typing import TypedDict

from isogloss import bundle
from isogloss.storage.tables import read_table

BUNDLED, WIKTIONARY, NTREX, WIKIPEDIA, FILE = "bundled", "wiktionary", "ntrex", "wikipedia", "file"
NONE = "none"  # the lexicon of a language that has only text

_GITHUB = "https://raw.githubusercontent.com"
_URLS = {
    WIKTIONARY: f"{_GITHUB}/omwn/omw-data/f75be19ec590da12a7a5665e361690b5badb7a25/wns/wikt",
    NTREX: f"{_GITHUB}/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128",
}
WIKIPEDIA_DATASET = "wikimedia/wikipedia"
WIKIPEDIA_REVISION = "b04c8d1ceb2f5cd4588862100d08de323dccfbaa"
WIKIPEDIA_DUMP = "20231101"

_FILED_UNDER = {"no": "nb", "hr": "sh", "bs": "sh", "sr": "sh", "zh-Hant": "zh-TW"}
_WIKIPEDIA_EDITIONS = {"nb": "no", "fil": "tl", "yue": "zh-yue"}


class Pin(TypedDict):
    source: str
    language: str
    file: str
    url: str
    bytes: int
    sha256: str


@cache
def _pins() -> dict[tuple[str, str], Pin]:
    return {
        (row["source"], row["language"]): Pin(
            source=row["source"],
            language=row["language"],
            file=row["file"],
            url=f"{_URLS[row['source']]}/{row['file']}",
            bytes=int(row["bytes"]),
            sha256=row["sha256"],
        )
        for row in read_table(bundle.SOURCES)
    }


def find_pin(source: str, language: str) -> Pin | None:
    """The file for the code itself or, as for `pt-BR` in Wiktionary, for its wider language."""
    base = language.partition("-")[0]
    for code in (language, _FILED_UNDER.get(language), base, _FILED_UNDER.get(base)):
        if code and (source, code) in _pins():
            return _pins()[source, code]
    return None


def mirrored_shards(edition: str, mirror: str | None) -> list[Path] | None:
    """The edition's parquet files, or None where there is no mirror of Wikipedia."""
    if not (mirror and Path(mirror, WIKIPEDIA).is_dir()):
        return None
    return sorted(Path(mirror, WIKIPEDIA, f"{WIKIPEDIA_DUMP}.{edition}").glob("*.parquet"))


def wikipedia_edition(language: str) -> str:
    base = language.partition("-")[0]
    return _WIKIPEDIA_EDITIONS.get(base, base)
