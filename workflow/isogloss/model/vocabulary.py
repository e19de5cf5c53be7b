"""Words and contexts to token ids, with `tokenizers` alone, which imports in a fraction of a second."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from tokenizers import Tokenizer

from isogloss.data.scripts import is_unspaced
from isogloss.data.words import NOT_SINGLE_TOKEN, UNKNOWN_TOKEN, Word
from isogloss.model.token_ids import TokenIds

# A word is encoded after one of these anchors, as in running text. Alone, it might get an extra space.
_BEFORE_SPACED = ("a", "1")
_BEFORE_UNSPACED = ("。", "1")


@lru_cache(2)
def _parsed(content: bytes) -> Tokenizer:
    loaded = Tokenizer.from_buffer(content)
    loaded.encode_special_tokens = True  # `<s>` in the user's text is text
    return loaded


def read_tokenizer(path: Path) -> Tokenizer:
    """Return an exported tokenizer. Files with the same bytes share one, so it must not be changed."""
    return _parsed(path.read_bytes())


@dataclass(frozen=True)
class Vocabulary:
    tokenizer: Tokenizer
    ids: TokenIds
    # Notes from loading the checkpoint, for the user and the record. The exported files do not store them.
    corrections: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @classmethod
    def read(cls, tokenizer: Path, ids: Path) -> "Vocabulary":
        return cls(read_tokenizer(tokenizer), TokenIds.read(ids))

    def write(self, tokenizer: Path, ids: Path) -> None:
        # Parsing can change the last digit of a token's score. Keys depend on the bytes after a round trip.
        tokenizer.write_text(Tokenizer.from_str(self.tokenizer.to_str()).to_str(), encoding="utf-8")
        self.ids.write(ids)

    def encode(self, text: str) -> list[int]:
        ids: list[int] = self.tokenizer.encode(text, add_special_tokens=False).ids
        return ids

    @cached_property
    def _anchors(self) -> dict[str, list[int]]:
        return {anchor: self.encode(anchor) for anchor in (*_BEFORE_SPACED, *_BEFORE_UNSPACED)}

    def _continuation(self, anchors: Sequence[str], text: str) -> list[int]:
        """Return the ids of `text` after the first anchor whose own tokens it does not change."""
        for anchor in anchors:
            before, both = self._anchors[anchor], self.encode(anchor + text)
            if both[: len(before)] == before:
                return both[len(before) :]
        return []

    def word_ids(self, word: str) -> list[int]:
        if is_unspaced(word):
            return self._continuation(_BEFORE_UNSPACED, word)
        return self._continuation(_BEFORE_SPACED, " " + word)

    def tokenise(self, words: Sequence[Word]) -> list[Word]:
        """Return each word with its token, or with the reason that it has none."""
        reserved = set(self.ids.reserved)
        found = {text: self.word_ids(text) for text in {word.text for word in words}}

        def resolve(word: Word) -> Word:
            ids = found[word.text]
            if len(ids) != 1:
                return word._replace(loss=NOT_SINGLE_TOKEN)
            if ids[0] in reserved or ids[0] >= self.ids.size:
                return word._replace(loss=UNKNOWN_TOKEN)
            return word._replace(token=ids[0])

        return [resolve(word) for word in words]

    def framing(self) -> tuple[list[int], list[int]]:
        """Return the special tokens before and after a text. A causal model gets no end-of-text token."""
        framed = self.tokenizer.encode("a", add_special_tokens=True)
        body = [index for index, added in enumerate(framed.special_tokens_mask) if not added]
        return framed.ids[: body[0]], [] if self.ids.mask is None else framed.ids[body[-1] + 1 :]

    def context_ids(self, text: str, limit: int) -> tuple[list[int], int]:
        """Return a context's ids, cut at the start to fit `limit`, and the position to read the model at."""
        start, end = self.framing()
        if self.ids.mask is not None:
            # Without a full stop after the mask, masked models predict the end of the text there.
            stop = self._continuation(("1", "a"), "。" if is_unspaced(text[-1]) else ".")
            end = [self.ids.mask, *stop, *end]
        before = start + self.encode(text)[-max(1, limit - len(start) - len(end)) :]
        return before + end, len(before) - (self.ids.mask is None)

    def special_ids(self) -> list[int]:
        added = self.tokenizer.get_added_tokens_decoder()
        return sorted(token for token in added if added[token].special)

    def spell(self, token: int) -> str:
        """Return the token as the vocabulary spells it, with control characters escaped."""
        text = self.tokenizer.decode([token], skip_special_tokens=False)
        if not text.strip() or "\ufffd" in text:
            text = self.tokenizer.id_to_token(token) or ""
        return text.strip() if text.isprintable() else json.dumps(text)[1:-1]
