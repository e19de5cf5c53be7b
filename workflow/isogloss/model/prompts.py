"""A prompt with its push, and how a model's chat template frames a question."""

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
    answer_only: bool = False  # push from the prompt's last token on, and not at every position
    keeps_norm: bool = False  # scale each pushed state back to its length


class Frame(NamedTuple):
    """What a chat template writes round one question, up to where the answer starts."""

    before: str
    after: str

    def ids(self, vocabulary: "Vocabulary", question: str) -> Tokens:
        """As transformers gives them, except that `<|im_end|>` in a question is text."""
        as_text = vocabulary.encode(question)
        vocabulary.tokenizer.encode_special_tokens = False
        try:
            if vocabulary.encode(question) == as_text:
                return tuple(vocabulary.encode(self.before + question + self.after))
            return (*vocabulary.encode(self.before), *as_text, *vocabulary.encode(self.after))
        finally:
            vocabulary.tokenizer.encode_special_tokens = True


def write_frame(path: Path, frame: Frame | None) -> None:
    path.write_text(json.dumps(frame and frame._asdict(), indent=1), encoding="utf-8")


def read_frame(path: Path) -> Frame | None:
    """None for a model that is not asked questions."""
    members = json.loads(path.read_bytes())
    return Frame(**members) if members else None
