"""A word with its meaning, on its way from a lexicon to a token."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from isogloss.concepts import ENGLISH, ends
from isogloss.storage.tables import read_cells, unescape, write_table

NOT_SINGLE_TOKEN = "not_single_token"
UNKNOWN_TOKEN = "unknown_token"
HOMOGRAPH = "homograph"

# The homograph flag. It is unknown for a language that wordfreq lacks.
FLAGGED, CLEAR, UNKNOWN = "true", "false", "unknown"


class Word(NamedTuple):
    meaning: str
    text: str
    place: int  # among the meaning's synonyms, from 0
    homograph: str = CLEAR
    token: int = -1  # -1 until it is tokenised, and if it has no single token
    loss: str = ""


class _HasMeaning(Protocol):
    @property
    def meaning(self) -> str: ...


AnyWord = TypeVar("AnyWord", bound=_HasMeaning)


def by_meaning(words: Iterable[AnyWord]) -> dict[str, list[AnyWord]]:
    grouped: dict[str, list[AnyWord]] = {}
    for word in words:
        grouped.setdefault(word.meaning, []).append(word)
    return grouped


def token_ids(words: Iterable[Word]) -> list[int]:
    return sorted({word.token for word in words if not word.loss})


def homograph_share(words: Iterable[Word]) -> float | None:
    """Return the share of homographs among the distinct single-token words whose flag is known."""
    flags = {word.text: word.homograph for word in words if not word.loss and word.homograph != UNKNOWN}
    return list(flags.values()).count(FLAGGED) / len(flags) if flags else None


def apply_homograph_policy(words: Iterable[Word], policy: str) -> list[Word]:
    def dropped(word: Word) -> bool:
        return policy == "drop" and word.homograph == FLAGGED and not word.loss

    return [word._replace(loss=HOMOGRAPH) if dropped(word) else word for word in words]


def with_brought(english: list[AnyWord], brought: list[AnyWord]) -> list[AnyWord]:
    """Return the English lexicon, plus the English words of a user's list for meanings that it lacks."""
    known = {word.meaning for word in english}
    return english + [word for word in brought if word.meaning not in known]


def contrast_sides(
    contrast: str, words: Mapping[str, list[AnyWord]], brought: Mapping[str, list[AnyWord]]
) -> tuple[list[AnyWord], list[AnyWord]]:
    """Return a language pair's two word lists, adding to English the words that the other's list brought.

    `words` and `brought` are both keyed by language.
    """
    a, b = ends(contrast)
    first, second = (
        with_brought(words[x], brought[y]) if x == ENGLISH else words[x] for x, y in ((a, b), (b, a))
    )
    return first, second


def write_words(path: Path, words: Iterable[Word]) -> None:
    write_table(path, Word._fields, (word._asdict() for word in words))


def read_words(path: Path) -> list[Word]:
    return [
        Word(unescape(meaning), unescape(text), int(place), homograph, int(token), loss)
        for meaning, text, place, homograph, token, loss in read_cells(path)
    ]
