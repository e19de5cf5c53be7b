"""A prompt with its steering vector, and the text that a chat template puts around a question."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from isogloss.geometry.arrays import Floats

if TYPE_CHECKING:  # the step that chooses prompts runs without `tokenizers`
    from isogloss.model.vocabulary import Vocabulary

Tokens = tuple[int, ...]


class Prompt(NamedTuple):
    tokens: Tokens
    layer: int | None  # None for the last state
    push: Floats | None
    answer_only: bool = False  # steer from the prompt's last token on, instead of at every position
    keeps_norm: bool = False  # rescale each steered state to its original norm


class Frame(NamedTuple):
    """The text that a chat template puts before a question, and between it and the answer."""

    before: str
    after: str

    def ids(self, vocabulary: "Vocabulary", question: str) -> Tokens:
        """Encode the framed question as transformers does, but treat special tokens in it as text."""
        as_text = vocabulary.encode(question)
        vocabulary.tokenizer.encode_special_tokens = False
        try:
            if vocabulary.encode(question) == as_text:
                return tuple(vocabulary.encode(self.before + question + self.after))
            return (*vocabulary.encode(self.before), *as_text, *vocabulary.encode(self.after))
        finally:
            vocabulary.tokenizer.encode_special_tokens = True


class Manner(NamedTuple):
    """How a chat model's turn differs from an answer that ends at a special token."""

    asides: bool = False  # it may reason, or write markers, before it answers
    ends: tuple[int, ...] = ()  # tokens that end its turn, and are neither special nor named in its config


def write_chat(path: Path, frame: Frame | None, manner: Manner | None = None) -> None:
    """Write the frame and the manner's non-default fields, so that a new field changes no existing key."""
    unusual = {name: value for name, value in (manner or Manner())._asdict().items() if value}
    members = (frame._asdict() if frame else {}) | unusual
    path.write_text(json.dumps(members or None, indent=1), encoding="utf-8")


def read_frame(path: Path) -> Frame | None:
    """Return the frame, or None for a model that continues text instead of answering questions."""
    members = json.loads(path.read_bytes()) or {}
    return Frame(members["before"], members["after"]) if "before" in members else None


def read_manner(path: Path) -> Manner:
    members = json.loads(path.read_bytes()) or {}
    return Manner(members.get("asides", False), tuple(members.get("ends", ())))
