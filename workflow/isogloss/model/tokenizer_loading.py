"""Reads a checkpoint's tokenizer, corrects it, and finds which of its tokens are measured."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from transformers import AutoTokenizer, PreTrainedTokenizerFast

from isogloss.errors import UserError
from isogloss.model.architecture import OFFLINE, explained, is_masked, read_config
from isogloss.model.checkpoint import CONFIG, has_tokenizer, names_in
from isogloss.model.token_ids import TokenIds
from isogloss.model.tokenizer import (
    add_start,
    added_words,
    departs_from_file,
    require_agreement,
    spare_rows,
    stop_dropout,
)
from isogloss.model.vocabulary import Vocabulary

_VOCABULARY_FILES = ("tokenizer.json", "vocab.*", "*.model")


def _no_tokenizer(folder: Path | str) -> UserError:
    return UserError(
        f"{folder} has no tokenizer. A Trainer saves none in its checkpoints unless it is given one. Add "
        "`tokenizer:` to this model in the config, with the Hub id or folder of the one that it was "
        "trained with."
    )


def _tokenizer_folder(folder: Path, adapter: Path | None, named: Path | None) -> Path:
    if named:
        return named
    return adapter if adapter and any(any(adapter.glob(each)) for each in _VOCABULARY_FILES) else folder


def load_tokenizer(
    folder: Path, adapter: Path | None = None, named: Path | None = None
) -> tuple[Any, list[str]]:
    """Return transformers' tokenizer, and what had to be corrected in it.

    It is the one in `named`, else the adapter's if that has one, else the one in the model's `folder`.
    """
    config, folder, corrections = read_config(folder), _tokenizer_folder(folder, adapter, named), []
    if not has_tokenizer(names_in(folder)):
        raise _no_tokenizer(folder)
    # A named tokenizer may be another architecture's. Its own config then chooses its class, as in training.
    chooses_class = None if named and (named / CONFIG).is_file() else config
    with explained(folder, "tokenizer"):
        loaded: Any = AutoTokenizer.from_pretrained(folder, config=chooses_class, **OFFLINE)
    if not hasattr(loaded, "backend_tokenizer"):
        raise UserError(f"The tokenizer in {folder} has no `tokenizers` form. Add a tokenizer.json to it.")
    had_dropout = stop_dropout(loaded.backend_tokenizer)
    with explained(folder, "tokenizer"):
        if departs_from_file(loaded.backend_tokenizer, folder / "tokenizer.json"):
            corrections.append(
                f"Its tokenizer.json is used as it is: {type(loaded).__name__} gives other tokens."
            )
            special = loaded.special_tokens_map
            loaded = PreTrainedTokenizerFast.from_pretrained(folder, **OFFLINE)
            # A class brings its own defaults, which the files may not state.
            for role, token in special.items():
                if (
                    not getattr(loaded, role, None)
                    and loaded.backend_tokenizer.token_to_id(token) is not None
                ):
                    setattr(loaded, role, token)
    if stop_dropout(loaded.backend_tokenizer) or had_dropout:
        corrections.append(
            "Its tokenizer was saved with dropout, which splits words at random. That is turned off."
        )
    # Gemma is trained with a start token, which some of its tokenizers leave to the chat template.
    needs_start = "gemma" in config.get_text_config().model_type and loaded.bos_token_id is not None
    if needs_start and add_start(loaded.backend_tokenizer, loaded.bos_token_id):
        corrections.append(f"Each context is given the start token {loaded.bos_token}, which Gemma needs.")
    return loaded, corrections


def load_vocabulary(
    folder: Path, adapter: Path | None = None, rows: int | None = None, named: Path | None = None
) -> Vocabulary:
    """Load a checkpoint's vocabulary. `rows` counts the unembedding's rows, with any that an adapter adds."""
    config, source = read_config(folder), _tokenizer_folder(folder, adapter, named)
    loaded, corrections = load_tokenizer(folder, adapter, named)
    if not rows:
        may_add_rows = adapter is not None and source != folder
        own = max(loaded.backend_tokenizer.get_vocab().values()) + 1 if may_add_rows else 0
        rows = max(config.get_text_config().vocab_size, own)
    return measured_vocabulary(loaded, loaded.backend_tokenizer, config, rows, source, corrections)


def measured_vocabulary(
    loaded: Any, tokenizer: Tokenizer, config: Any, rows: int, source: Path | str, corrections: list[str]
) -> Vocabulary:
    """Find the ordinary tokens of transformers' tokenizer `loaded`. This changes `tokenizer`, its backend."""
    if is_masked(config) and loaded.mask_token_id is None:
        raise UserError(f"{source} holds a masked model whose tokenizer has no mask token. Add one to it.")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    assigned = set(tokenizer.get_vocab(with_added_tokens=True).values())
    size = min(max(assigned) + 1, rows)
    special = set(loaded.all_special_ids)
    if unknown := getattr(tokenizer.model, "unk_token", None):
        special.add(tokenizer.token_to_id(unknown))
    ids = TokenIds(size, [], loaded.mask_token_id if is_masked(config) else None)
    words = {token: word for token, word in added_words(tokenizer).items() if token not in special}
    whole = {token for token, word in words.items() if Vocabulary(tokenizer, ids).word_ids(word) == [token]}
    ordinary = (assigned - special - set(tokenizer.get_added_tokens_decoder())) | whole
    reserved = [token for token in range(size) if token not in ordinary]
    if len(reserved) >= size - 1:  # transformers makes up an empty tokenizer where the files are absent
        raise _no_tokenizer(source)
    warnings = list(spare_rows(size, rows, config.get_text_config(), source))
    if left := [word for token, word in words.items() if token not in whole]:
        warnings.append(
            f"{len(left)} added tokens, such as `{left[0]}`, are left out: in running text a token for the "
            "space comes before each, so none is a whole word. Tokens added with their space are measured."
        )
    vocabulary = Vocabulary(tokenizer, replace(ids, reserved=reserved), tuple(corrections), tuple(warnings))
    require_agreement(vocabulary, max(ordinary | words.keys()), rows, source)
    return vocabulary
