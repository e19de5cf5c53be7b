"""A model as a study knows it: its source, its commit, and the hash of each file that loading reads."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from isogloss.storage.weight_files import SUFFIX, is_described, model_folder

# The files that transformers, peft and the sentence encoder read. A test checks this against transformers.
_READ = re.compile(
    r"(.+/|adapter_|sentence_bert_|hf_quant_|quant_|quantize_)?config\.json|modules\.json"
    r"|model\.safetensors\.index\.json|.*\.(safetensors|model|tiktoken|spm|codes)"
    r"|(tokenizer.*|special_tokens_map|added_tokens|chat_template|tekken|.*vocab.*)\.json"
    r"|(byte_maps|emoji|normalizer|word_pronunciation|word_shape)\.json|(vocab|merges|dict)\.txt"
)
# Prefixes for the roles of an adapter's base files and a separate tokenizer's. A model's own files have none.
BASE, TOKENIZER = "base/", "tokenizer/"
# What a record says under `verified`.
HASHED = "the whole file was hashed here"
STATED = "the Hub stated the file's hash"
RANGE = "a range of a file whose hash the Hub stated"


def split_role(role: str) -> tuple[str, str]:
    """Return the prefix of the part that a job's file belongs to, and the file's name within that part."""
    prefix = next((each for each in (BASE, TOKENIZER) if role.startswith(each)), "")
    return prefix, role.removeprefix(prefix)


def is_read(name: str) -> bool:
    """Return whether loading a model may read this file. Notes and logs in its folder change no result."""
    return bool(_READ.fullmatch(split_role(name)[1]))


@dataclass(frozen=True)
class Checkpoint:
    source: str
    commit: str | None  # None for a local folder
    files: dict[str, str]  # name -> SHA-256
    base: "Checkpoint | None" = None  # of an adapter
    tokenizer: "Checkpoint | None" = None  # where the config names one in place of the model's own

    @classmethod
    def of(cls, members: Mapping[str, Any]) -> "Checkpoint":
        """Build one from the contents of `checkpoint.json`, or from an entry of a record's `models`."""
        others = (cls.of(part) if (part := members.get(name)) else None for name in ("base", "tokenizer"))
        files = {name: checksum for name, checksum in members["files"].items() if is_read(name)}
        return cls(members["source"], members["commit"], files, *others)

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        return cls.of(json.loads(path.read_bytes()))

    def members(self) -> dict[str, Any]:
        absent = (("base", None), ("tokenizer", None))
        return asdict(self, dict_factory=lambda pairs: dict(p for p in pairs if p not in absent))

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(self.members(), indent=1, sort_keys=True), encoding="utf-8")

    def parts(self) -> list["Checkpoint"]:
        """Return the separate tokenizer, the model and its base, in the order in which to look for a file."""
        return [part for part in (self.tokenizer, self, self.base) if part]

    def by_prefix(self) -> dict[str, "Checkpoint"]:
        """Return the same parts by the prefix of their files' roles, with the model itself first."""
        parts = {"": self, BASE: self.base, TOKENIZER: self.tokenizer}
        return {prefix: part for prefix, part in parts.items() if part}

    def with_parts(self, changed: Callable[[str, "Checkpoint"], "Checkpoint"]) -> "Checkpoint":
        """Return a copy in which each part is replaced by `changed(prefix, part)`."""
        parts = {prefix: changed(prefix, part) for prefix, part in self.by_prefix().items()}
        return replace(parts[""], base=parts.get(BASE), tokenizer=parts.get(TOKENIZER))

    @property
    def weights(self) -> "Checkpoint":
        """The part that has the config and the full weights."""
        return self.base or self

    @property
    def adapter(self) -> Path | None:
        return self.folder() if self.base else None

    @property
    def named_tokenizer(self) -> Path | None:
        return self.tokenizer.folder() if self.tokenizer else None

    def folder(self) -> Path:
        return model_folder(self.source, self.commit)

    def paths(self) -> list[Path]:
        folder = self.folder()
        return [folder / name for name in self.files]

    def weight_paths(self) -> list[Path]:
        return [path for path in self.paths() if path.suffix == SUFFIX]

    def is_present(self) -> bool:
        return all(path.is_file() for path in self.paths())

    def is_described(self) -> bool:
        """Return whether the small files are here, and at least the stated hash of each weight file."""
        return all(map(is_described, self.paths()))

    def verification(self) -> dict[str, str]:
        """Return how the hash of each weight file is known on this machine, by the file's role."""
        return {
            prefix + name: HASHED if (part.folder() / name).is_file() else STATED
            for prefix, part in self.by_prefix().items()
            for name in part.files
            if name.endswith(SUFFIX)
        }
