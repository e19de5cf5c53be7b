"""Turns users' names into safe file names, and counts into phrases such as `3 jobs`."""

import hashlib
import unicodedata

_MOST_BYTES = 235  # a file name has 255 bytes, and the suffixes of a result and its record take 20
_DIGEST_LENGTH = 8


def _spells(character: str) -> bool:
    """Return whether the character is a mark that spells a word, such as a Devanagari vowel sign."""
    is_mark = unicodedata.category(character) in ("Mn", "Mc")
    return is_mark and not unicodedata.name(character).startswith(("COMBINING", "VARIATION SELECTOR"))


def slug(text: str) -> str:
    """Return the text's words and numbers joined by hyphens. A long result is cut, and ends in a hash."""
    kept = (each if each.isalnum() or _spells(each) else " " for each in unicodedata.normalize("NFC", text))
    whole = "-".join(word for word in "".join(kept).split() if any(map(str.isalnum, word)))
    if len(encoded := whole.encode()) <= _MOST_BYTES:
        return whole
    head = encoded[: _MOST_BYTES - _DIGEST_LENGTH - 1].decode(errors="ignore").rstrip("-")
    return f"{head}-{hashlib.sha256(encoded).hexdigest()[:_DIGEST_LENGTH]}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
