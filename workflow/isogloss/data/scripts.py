"""Scripts that are written without spaces between words."""

import unicodedata

_UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")


def is_unspaced(text: str) -> bool:
    """Whether `text` starts in such a script."""
    return unicodedata.name(text[0], "").startswith(_UNSPACED)
