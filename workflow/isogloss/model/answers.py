"""A model's answers to prompts, without the reasoning and markers that it may write first."""

from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from isogloss.errors import UserError
from isogloss.model.architecture import position_count
from isogloss.model.asides import Asides
from isogloss.model.generation import continue_prompts, require_room
from isogloss.model.prompts import Frame, Prompt, Tokens, read_manner
from isogloss.model.vocabulary import Vocabulary

_REASONING_TOKENS, _STUCK_TOKENS = 1024, 96
_TRIED_PROMPTS, _TRIED_TOKENS = 2, 6


class Reply(NamedTuple):
    aside: Tokens
    answer: Tokens | None  # None if the model never reached it


def _is_stuck(tokens: Tokens) -> bool:
    """Return whether the last tokens repeat a sequence three or more times, as under strong steering."""
    last = tokens[-_STUCK_TOKENS:]
    periods = range(1, _STUCK_TOKENS // 3 + 1)
    return len(last) == _STUCK_TOKENS and any(last[period:] == last[:-period] for period in periods)


class Answerer:
    def __init__(
        self, model: Any, vocabulary: Vocabulary, frame: Frame | None, chat: Path, most_reasoning: int | None
    ) -> None:
        """`frame` is None where the model continues text, and `chat` is the output of `chat_template`."""
        self._model, self._vocabulary, self._manner = model, vocabulary, read_manner(chat)
        self._most_reasoning = most_reasoning or _REASONING_TOKENS
        self._ends = [*vocabulary.special_ids(), *self._manner.ends]
        self._asides = frame and Asides(
            filter(None, map(vocabulary.tokenizer.id_to_token, self._ends)), *frame
        )

    def _written(self, tokens: Tokens) -> str:
        return str(self._vocabulary.tokenizer.decode(list(tokens), skip_special_tokens=False))

    def _tokens_of(self, tokens: Tokens, letters: int) -> int:
        """Return how many of the tokens are needed to write the first `letters` characters."""
        return bisect_left(range(len(tokens)), letters, key=lambda n: len(self._written(tokens[:n])))

    def _writes_asides(self, asides: Asides, prompts: Sequence[Prompt]) -> bool:
        """Generate a few tokens to see whether the model starts with an aside that its template hides."""
        plain = dict.fromkeys(each.tokens for each in prompts if each.push is None)
        tried = [Prompt(tokens, None, None) for tokens in plain][:_TRIED_PROMPTS]
        starts = continue_prompts(self._model, tried, _TRIED_TOKENS, self._vocabulary.ids.size)
        places = (asides.answer_in(self._written(each)) for each in starts)
        return any(place is None or place[0] > 0 for place in places)

    def _past_asides(self, asides: Asides, prompts: Sequence[Prompt], new_tokens: int) -> list[Reply]:
        room = position_count(self._model) - max(len(each.tokens) for each in prompts) - new_tokens
        most = min(self._most_reasoning, room) if position_count(self._model) > 0 else self._most_reasoning

        def reply(tokens: Tokens) -> tuple[Reply, bool]:
            """Return the reply so far, and whether it is final."""
            written = self._written(tokens)
            place = asides.answer_in(written)
            if place is None or (start := self._tokens_of(tokens, place[0])) > most:
                is_lost = len(tokens) > most or _is_stuck(tokens) or asides.has_given_up(written)
                return Reply(tokens, None), is_lost
            end = len(tokens) if place[1] is None else self._tokens_of(tokens, place[1] + 1) - 1
            answer = tokens[start:end][:new_tokens]
            # Fewer tokens may yet turn out to be the start of a marker.
            is_whole = len(answer) == new_tokens and len(tokens) - start >= _TRIED_TOKENS
            return Reply(tokens[:start], answer), place[1] is not None or is_whole

        size = self._vocabulary.ids.size
        made = continue_prompts(
            self._model, prompts, most + new_tokens, size, is_finished=lambda tokens: reply(tokens)[1]
        )
        return [reply(tokens)[0] for tokens in made]

    def replies(self, prompts: Sequence[Prompt], new_tokens: int) -> list[Reply]:
        """Return each prompt's answer of at most `new_tokens`. Reasoning has a separate token budget."""
        if not prompts:
            return []
        require_room(self._model, prompts, new_tokens)
        if self._asides and (self._manner.asides or self._writes_asides(self._asides, prompts)):
            return self._past_asides(self._asides, prompts, new_tokens)
        made = continue_prompts(self._model, prompts, new_tokens, self._vocabulary.ids.size, self._ends)
        return [Reply((), answer) for answer in made]


def require_answers(prompts: Sequence[Prompt], replies: Sequence[Reply]) -> None:
    """Refuse a chat model whose unsteered answers are all empty, since steering could not be evaluated."""
    plain = {reply.answer for prompt, reply in zip(prompts, replies, strict=True) if prompt.push is None}
    if plain == {()}:
        raise UserError(
            "This model fails the check of its answers: it ends every one before the first word, so its "
            "chat template is not the one that it was trained with, or its markers are misread. Set "
            "`chat: false` for it, or leave `generation` out of `analyses`. Its other analyses still run."
        )
