"""Scripts that are written without spaces between words."""

import unicodedata

_UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")


def is_unspaced(text: str) -> bool:
    """Return whether `text` starts in a script that is written without spaces."""
    return unicodedata.name(text[0], "").startswith(_UNSPACED)
