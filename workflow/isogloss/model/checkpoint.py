"""Chooses the files of a checkpoint that are needed, and refuses formats that cannot be loaded safely."""

import json
import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from isogloss.errors import UserError
from isogloss.storage.weight_files import pieces_folder, stated
from isogloss.store.checkpoint import is_read

CONFIG = "config.json"
WEIGHTS = "model.safetensors"
WEIGHT_INDEX = "model.safetensors.index.json"
ADAPTER_CONFIG = "adapter_config.json"
ADAPTER_WEIGHTS = "adapter_model.safetensors"
TEMPLATE_FILE, GENERATION_CONFIG = "chat_template.jinja", "generation_config.json"
PROCESSOR_FILES = ("chat_template.json", "processor_config.json")  # which may hold the template instead
QUANTISER_FILES = {"hf_quant_config.json", "quant_config.json", "quantize_config.json"}
_PICKLES = (".bin", ".pt", ".pth", ".ckpt")
_HEAD = re.compile(r"(^|\.)(lm_head|embed_out|decoder)\.weight$|^(head|output)\.weight$")
_EMBEDDINGS = re.compile(r"(^|\.)(embed_tokens|embed_in|wte|(word_|tok_)?embeddings?)\.weight$")
# These may go with a tokenizer, but none of them lists its tokens.
_BESIDE_TOKENS = ("config.json", "special_tokens_map.json", "added_tokens.json", "chat_template.json")


def small_files(names: Iterable[str]) -> list[str]:
    """Return the config, the tokenizer's files and the index of shards, among a checkpoint's files."""
    top_level = (name for name in names if "/" not in name and not name.startswith("."))
    return sorted(name for name in top_level if is_read(name) and not name.endswith(".safetensors"))


def _tokenizer_files(names: Iterable[str]) -> list[str]:
    # config.json stays, since it chooses the tokenizer's class where tokenizer_config.json names none.
    return [
        name for name in small_files(names) if name not in {WEIGHT_INDEX, ADAPTER_CONFIG, *QUANTISER_FILES}
    ]


def has_tokenizer(names: Iterable[str]) -> bool:
    return any(not name.endswith(_BESIDE_TOKENS) for name in _tokenizer_files(names))


def tokenizer_files(source: str, names: Collection[str]) -> list[str]:
    """Return the files that are read from the source that a model's `tokenizer` names. None holds weights."""
    if not has_tokenizer(names):
        raise UserError(
            f"{source} has no tokenizer.json, nor any other file that lists tokens. "
            "Give the Hub id or folder of the tokenizer that the model was trained with."
        )
    return _tokenizer_files(names)


def is_adapter(names: Collection[str]) -> bool:
    return ADAPTER_CONFIG in names and WEIGHTS not in names and WEIGHT_INDEX not in names


def adapter_beside(source: str) -> UserError:
    return UserError(
        f"{source} holds both full weights and an adapter ({ADAPTER_CONFIG}), and nothing says whether it "
        "is merged into them. Give a folder with only the adapter's files, whose `base_model_name_or_path` "
        "names the base; or, for the weights as they are, a folder without those files."
    )


def require_format(source: str, names: Collection[str]) -> None:
    """Refuse a format that is recognisable from file names. The weights need not be downloaded yet."""
    adapters = [name for name in names if name.startswith("adapter_model.")]
    if is_adapter(names):
        if adapters and ADAPTER_WEIGHTS not in names:
            raise UserError(
                f"{source} has no {ADAPTER_WEIGHTS}. isogloss never loads pickled weights (.bin): "
                "save the adapter again with peft's `save_pretrained`, and give that folder."
            )
    elif WEIGHTS in names or WEIGHT_INDEX in names:
        if adapters and ADAPTER_CONFIG in names:
            raise adapter_beside(source)
    elif any(name.lower().endswith(".gguf") for name in names):
        raise UserError(
            f"{source} has its weights only as GGUF, which is made for llama.cpp and mostly quantised. "
            f"Give the checkpoint that it was converted from, with {CONFIG} and safetensors. Its model card "
            "usually names that as `base_model`."
        )
    elif CONFIG in names and any(name.endswith(_PICKLES) for name in names):
        raise _no_weights(source)
    if CONFIG not in names and not is_adapter(names):
        raise UserError(f"{source} has no {CONFIG}. Give a model as `save_pretrained` writes it.")


def _no_weights(source: str) -> UserError:
    return UserError(
        f"{source} has no {WEIGHTS}. isogloss never loads pickled weights (.bin, .pth): "
        "convert the model with `save_pretrained`, and give that folder."
    )


def shard_of_each_tensor(folder: Path) -> dict[str, str]:
    return dict(json.loads((folder / WEIGHT_INDEX).read_bytes())["weight_map"])


def likely_shards(folder: Path, with_embeddings: bool) -> set[str]:
    """Return the shards that the index suggests hold the head, or else the embeddings, or else all shards."""
    shards = shard_of_each_tensor(folder)
    heads, embeddings = ({shards[n] for n in filter(each.search, shards)} for each in (_HEAD, _EMBEDDINGS))
    return (heads | embeddings if with_embeddings else heads or embeddings) or set(shards.values())


def weight_files(source: str, names: Iterable[str], folder: Path) -> list[str]:
    """Return the files that transformers or peft would load. The small files must already be in `folder`."""
    require_format(source, present := set(names))
    if is_adapter(present):
        if ADAPTER_WEIGHTS not in present:
            raise UserError(f"{source} has no {ADAPTER_WEIGHTS}. Copy the adapter again.")
        return [ADAPTER_WEIGHTS]
    if WEIGHTS in present:
        return [WEIGHTS]
    if WEIGHT_INDEX not in present:
        raise _no_weights(source)
    try:
        shards = sorted(set(shard_of_each_tensor(folder).values()))
    except (ValueError, KeyError) as error:
        raise UserError(f"{source}: {WEIGHT_INDEX} is damaged ({error}). Copy the model again.") from error
    if missing := [shard for shard in shards if shard not in present]:
        raise UserError(f"{source} lacks {missing[0]}, which its index lists. Copy the model again.")
    return shards


def names_in(folder: Path) -> list[str]:
    return [path.name for path in folder.iterdir() if path.is_file()]


def names_with_pieces(folder: Path) -> list[str]:
    """Return the file names in a folder, including files that are only partly downloaded."""
    in_pieces = (each.name for each in pieces_folder(folder).glob("*") if stated(folder / each.name))
    return sorted({*names_in(folder), *in_pieces})


def local_files(folder: Path) -> list[str]:
    names = names_in(folder)
    return small_files(names) + weight_files(str(folder), names, folder)


class Base(NamedTuple):
    source: str
    revision: str | None
    is_local: bool


def named_base(adapter: Path) -> Base:
    """Return the base model that an adapter's config names. A relative path starts at the study's folder."""
    path = adapter / ADAPTER_CONFIG
    remedy = "Set its `base_model_name_or_path` to the base's Hub id or folder."
    try:
        config = json.loads(path.read_bytes())
        source, revision = config.get("base_model_name_or_path"), config.get("revision")
    except (ValueError, AttributeError) as error:
        raise UserError(f"{path} is damaged ({error}). Copy the adapter again.") from error
    if not (source and isinstance(source, str)):
        raise UserError(f"{path} names no base. {remedy}")
    if os.path.isdir(folder := os.path.expanduser(source)):
        return Base(str(Path(folder)), None, True)
    if source.startswith((".", "/", "~")) or source.count("/") > 1:
        raise UserError(f"{path} names the base {source}, which is not a folder on this machine. {remedy}")
    return Base(source, revision, False)
