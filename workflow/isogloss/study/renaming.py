"""Replaces the paths in a config's settings, so that exports and reports do not reveal them."""

from collections.abc import Mapping
from typing import Any

# A string under one of these keys may be a path. So may one in a list under it.
_PATH_KEYS = (
    *("file", "source", "lexicon", "contexts", "questions", "relations", "similarity"),
    *("encoder", "tokenizer", "base", "files", "parallel", "vector"),
)
_BY_NAME = ("models", "series", "variants", "monitors", "files", "parallel")  # the user chooses their keys
_NO_PATHS = ("columns", "encoding", "figures")  # these hold no paths, although they use the same keys


def renamed(settings: Any, names: Mapping[str, str]) -> Any:
    """Return a study's or variant's settings, with each path that is in `names` replaced by its value."""

    def walk(value: Any, is_path: bool, is_named: bool) -> Any:
        """With `is_named`, the keys of a mapping are the user's names, of models or variants."""
        if isinstance(value, str):
            return names.get(value.strip(), value) if is_path else value
        if isinstance(value, list):
            return [walk(each, is_path, False) for each in value]
        if not isinstance(value, dict):
            return value
        if is_named:
            return {name: walk(each, is_path, False) for name, each in value.items()}
        return {
            key: each
            if key in _NO_PATHS or (key == "models" and not isinstance(each, dict))  # a monitor's, by name
            else walk(each, key in (*_PATH_KEYS, "models", "series"), key in _BY_NAME)
            for key, each in value.items()
        }

    return walk(settings, False, False)
