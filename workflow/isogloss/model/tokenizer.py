"""Makes a tokenizer give the tokens that its model was trained on, in every run and library version."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer, decoders, processors

from isogloss.errors import UserError
from isogloss.model.token_ids import listed_ids
from isogloss.model.vocabulary import Vocabulary

# It starts with a space, so that a config's `add_prefix_space` makes no difference.
_SAMPLE = " The king's 12345 horses, weren't they?! Größe été король ο λόγος 国王です。 राजा ภาษาที่ مَلِك 왕"
_SENTENCE = "the king of a land"
_MOST_PADDING = 0.1  # of the rows


def _ids(tokenizer: Tokenizer, text: str) -> list[int]:
    encoded = tokenizer.encode(text, add_special_tokens=False)
    return [token for token, real in zip(encoded.ids, encoded.attention_mask, strict=True) if real]


def stop_dropout(tokenizer: Tokenizer) -> bool:
    """Turn off the tokenizer's dropout, which splits words at random, and return whether it was on."""
    if was_on := bool(getattr(tokenizer.model, "dropout", None)):
        tokenizer.model.dropout = None
    return was_on


def departs_from_file(tokenizer: Tokenizer, file: Path) -> bool:
    """Return whether a byte-level tokenizer, as transformers built it, differs from its tokenizer.json.

    transformers may replace the file's pipeline with that of a tokenizer class. Its choice of class differs
    between versions, and a checkpoint may name the wrong one.
    """
    if not file.is_file():
        return False
    if not (isinstance(tokenizer.decoder, decoders.ByteLevel) or b'"ByteLevel"' in file.read_bytes()):
        return False
    stored = Tokenizer.from_file(str(file))
    stop_dropout(stored)
    stored.no_truncation()
    tokenizer.no_truncation()
    return _ids(stored, _SAMPLE) != _ids(tokenizer, _SAMPLE)


def add_start(tokenizer: Tokenizer, start: int) -> bool:
    """Make every text begin with the token `start`, and return whether it was missing."""
    if lacked := tokenizer.encode("a").ids[0] != start:
        named = {"id": "start", "ids": [start], "tokens": [tokenizer.id_to_token(start)]}
        tokenizer.post_processor = processors.TemplateProcessing(single="start $A", special_tokens=[named])
    return bool(lacked)


def added_words(tokenizer: Tokenizer) -> dict[int, str]:
    """Return the added tokens that are words, and not markup such as `<tool>` or runs of spaces."""
    added = {
        i: each.content.strip(" ▁")
        for i, each in tokenizer.get_added_tokens_decoder().items()
        if not each.special
    }
    return {
        token: word
        for token, word in added.items()
        if word[:1].isalpha() and all(unicodedata.category(c)[0] in "LM" or c in "-'’\u200c" for c in word)
    }


def require_agreement(vocabulary: Vocabulary, highest: int, rows: int, folder: Path | str) -> None:
    """Refuse a tokenizer that does not fit the model.

    `highest` is the largest id that text can produce. Markup beyond the matrix, such as `[PAD]`, is harmless.
    """
    framing = [*vocabulary.tokenizer.encode("").ids, vocabulary.ids.mask or 0]
    if (needed := max(highest, *framing)) >= rows:
        raise UserError(
            f"The tokenizer in {folder} has ids up to {needed}, but the model has rows for only {rows}. "
            "Give the tokenizer that it was trained with, or save the model after `resize_token_embeddings`."
        )
    if vocabulary.encode(_SENTENCE) == vocabulary.encode(_SENTENCE.replace(" ", "")):
        raise UserError(
            f"The tokenizer in {folder} loses the spaces between words, as transformers reads it. "
            "Give it the model's own tokenizer.json, or correct `tokenizer_class` in tokenizer_config.json."
        )


def spare_rows(size: int, rows: int, text_config: Any, folder: Path | str) -> Iterator[str]:
    """Warn if the model has too many unused rows to be padding, and refuse it if its config names one."""
    if size >= (1 - _MOST_PADDING) * rows:
        return
    said = f"The tokenizer in {folder} has {size} tokens, but the model has rows for {rows}"
    for name in ("bos_token_id", "eos_token_id"):
        named = getattr(text_config, name, None)
        if any(size <= (each or 0) < rows for each in listed_ids(named)):
            raise UserError(
                f"{said}, and its `{name}` is {named}. Give the tokenizer that it was trained with."
            )
    yield f"{said}. The rest are taken for padding: check that this is the model's own tokenizer."
