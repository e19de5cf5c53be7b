"""Which files of a checkpoint are needed, and where they are on this machine."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from isogloss.errors import UserError

CONFIG = "config.json"
WEIGHTS = "model.safetensors"
WEIGHT_INDEX = "model.safetensors.index.json"
_SMALL_SUFFIXES = (".json", ".txt", ".model", ".tiktoken", ".spm", ".codes")
_IRRELEVANT = ("generation_config.json", "trainer_state.json", "pytorch_model.bin.index.json")


@dataclass(frozen=True)
class Checkpoint:
    source: str
    commit: str | None  # None for a local folder
    files: dict[str, str]  # name -> SHA-256

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        return cls(**json.loads(path.read_bytes()))

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1, sort_keys=True), encoding="utf-8")

    def folder(self) -> Path:
        if self.commit is None:
            return Path(self.source)
        from huggingface_hub.constants import HF_HUB_CACHE

        # The Hub cache's documented layout. Loading by path takes no lock and needs no network.
        return Path(HF_HUB_CACHE, f"models--{self.source.replace('/', '--')}", "snapshots", self.commit)

    def is_present(self) -> bool:
        return all((self.folder() / name).is_file() for name in self.files)


def small_files(names: Iterable[str]) -> list[str]:
    """The config, the tokenizer's files and the index of shards, among a checkpoint's files."""
    top_level = (name for name in names if "/" not in name and not name.startswith("."))
    return sorted(name for name in top_level if name.endswith(_SMALL_SUFFIXES) and name not in _IRRELEVANT)


def weight_files(source: str, names: Iterable[str], folder: Path) -> list[str]:
    """The files that transformers would load. `folder` holds the small files already."""
    present = set(names)
    if CONFIG not in present:
        raise UserError(f"{source} has no {CONFIG}. Give a model as `save_pretrained` writes it.")
    if WEIGHTS in present:
        return [WEIGHTS]
    if WEIGHT_INDEX not in present:
        raise UserError(
            f"{source} has no {WEIGHTS}. isogloss never loads pickled weights (.bin, .pth): "
            "convert the model with `save_pretrained`, and give that folder."
        )
    try:
        shards: list[str] = sorted(
            set(json.loads((folder / WEIGHT_INDEX).read_bytes())["weight_map"].values())
        )
    except (ValueError, KeyError) as error:
        raise UserError(f"{source}: {WEIGHT_INDEX} is damaged ({error}). Copy the model again.") from error
    if missing := [shard for shard in shards if shard not in present]:
        raise UserError(f"{source} lacks {missing[0]}, which its index lists. Copy the model again.")
    return shards


def local_files(folder: Path) -> list[str]:
    names = [path.name for path in folder.iterdir() if path.is_file()]
    return small_files(names) + weight_files(str(folder), names, folder)
