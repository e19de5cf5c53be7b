"""Finds the answer in what a chat model writes. An *aside* is what comes first: reasoning, or markers."""

import re
from collections.abc import Iterable

# As <think>, </seed:think>, <|START_THINKING|>, <|begin_of_thought|>, [THINK] and ◁think▷.
_TAG = r"(?:[<◁][^\s<>◁▷]*(?:think|thought|reasoning)[^\s<>◁▷]*[>▷]|\[/?THINK\])"
_CLOSING = rf"(?=.\|?(?:/|end)){_TAG}|<channel\|>"
_OPENING = rf"(?!{_CLOSING}){_TAG}|<\|channel>"
_CHANNEL = r"<\|channel\|>"
_ENDING_NAME = r"end|eo[stm]|stop|return|pad|/"


def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.DOTALL)


def may_have_asides(text: str, prompts_end: str) -> bool:
    """Return whether a template or token contains an aside's tag, unless the prompt already closes one."""
    is_shown = _compiled(f"{_OPENING}|{_CLOSING}|{_CHANNEL}").search(text)
    return bool(is_shown) and not _compiled(rf"(?:{_CLOSING})\s*$").search(prompts_end)


class Asides:
    def __init__(self, special: Iterable[str], before: str, after: str) -> None:
        """`special` lists the special tokens. `before` and `after` are the template around a question."""
        tokens = sorted(special, key=len, reverse=True)
        # Special tokens before the answer are skipped, except those that delimit a turn or are named like an
        # end token. Those end the text wherever they appear.
        passed = [
            each for each in tokens if each not in before + after and not re.search(_ENDING_NAME, each, re.I)
        ]
        any_special, marker = ("|".join(map(re.escape, each)) or "(?!)" for each in (tokens, passed))
        opened = _compiled(rf"(?:{_OPENING}|{_CHANNEL})\w*\s*$").search(after)
        self._opened = opened[0] if opened else ""
        self._asides = _compiled(
            rf"(?:\s*(?:(?:{_OPENING}).*?(?:{_CLOSING})"
            rf"|(?={_CHANNEL}).*?{_CHANNEL}\s*final\b.*?<\|message\|>"
            rf"|(?!{_OPENING}|{_CHANNEL})(?:{_CLOSING}|{marker}|<response>|<answer>)))*"
        )
        self._unfinished = _compiled(rf"\s*(?:{_OPENING}|{_CHANNEL})")
        self._end = _compiled(f"{any_special}|</response>|</answer>")
        self._given_up = _compiled(rf"\s*(?:{_OPENING})(?:(?!{_CLOSING}).)*?(?!{_CLOSING})(?:{any_special})")

    def has_given_up(self, written: str) -> bool:
        """Return whether the model has ended its turn in the middle of its reasoning."""
        return bool(self._given_up.match(self._opened + written))

    def answer_in(self, written: str) -> tuple[int, int | None] | None:
        """Return the answer's start and end (None if it continues), or None if it has not started."""
        text = self._opened + written
        start = found.end() if (found := self._asides.match(text)) else 0
        if self._unfinished.match(text, start) or self.has_given_up(written):
            return None
        end = self._end.search(text, start)
        return start - len(self._opened), end and end.start() - len(self._opened)
