"""Which of a tokenizer's ids are ordinary tokens."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from isogloss.geometry.arrays import Ints


def listed_ids(named: int | list[int] | None) -> list[int]:
    """Return a config's token setting, such as `eos_token_id`, as a list. It may be one id, many or none."""
    return [named] if isinstance(named, int) else named or []


def config_ends(config: Any) -> list[int]:
    """Return the end tokens in a model's transformers config, at which generation always stops."""
    return listed_ids(getattr(config.get_text_config(), "eos_token_id", None))


@dataclass(frozen=True)
class TokenIds:
    size: int  # rows from here on are padding
    reserved: list[int]  # special and unassigned ids, and added ones that are not words
    mask: int | None  # None for a causal model

    @classmethod
    def read(cls, path: Path) -> "TokenIds":
        return cls(**json.loads(path.read_bytes()))

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)))

    def ordinary(self) -> Ints:
        return np.delete(np.arange(self.size), self.reserved)
