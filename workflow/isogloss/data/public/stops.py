"""Splits a paragraph into sentences, at each script's own stops."""

import regex

from isogloss.data.files.text import clean

LONGEST = 399  # characters

# A dot also ends abbreviations and initials, so it takes three letters, or a Korean syllable, to count.
_AFTER_A_WORD = r"(?<=(?:[\p{L}\p{M}\p{Nl}\p{No}\u200c\u200d]{3}|\p{Hangul})[.!?])\s+"
# Armenian's stop is often typed as a colon, and Amharic's as two word dividers or two colons.
_AS_TYPED = r"(?<=\p{Armenian}[»)]?:|፡፡|\p{Ethiopic} ?::)\s+"
# Unicode's sentence terminals, with Tibetan's, and without the dots and Burmese's comma.
_STOP = r"[[\p{Sentence_Terminal}།༎]--[.!?\u2024\ufe52\uff0e\u104a\u203c\u203d\u2047-\u2049]]"
_CLOSER = r"""[\p{Pe}\p{Pf}"']"""
_AFTER_A_STOP = rf"(?<={_STOP}{_CLOSER}*)(?:\s++|(?!{_CLOSER}|\s))(?!{_STOP})"
_SENTENCE_END = regex.compile("|".join((_AFTER_A_WORD, _AS_TYPED, _AFTER_A_STOP)), regex.VERSION1)
_CASED = regex.compile(r"[\p{Latin}\p{Greek}\p{Cyrillic}]")


def _shortened(piece: str) -> str:
    """Shorten an overlong piece, since Thai has no full stop and other scripts often omit it.

    A piece in a European script is left alone, because one that long is a list, which is dropped later.
    """
    if len(piece) <= LONGEST or 2 * len(_CASED.findall(piece)) > sum(map(str.isalpha, piece)):
        return piece
    head = piece[:LONGEST]
    space = head.rfind(" ")
    return head[:space] if space > LONGEST / 4 else head


def split_sentences(paragraph: str) -> list[str]:
    return [_shortened(clean(piece)) for piece in _SENTENCE_END.split(paragraph)]
