"""Users' names as they stand in paths."""

import re
import unicodedata


def slug(text: str) -> str:
    """Letters and digits, with hyphens between."""
    return re.sub(r"[\W_]+", "-", unicodedata.normalize("NFC", text)).strip("-")
