"""Renders a chat template in the message format that it accepts, with reasoning off if it allows that."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from itertools import product
from typing import Any

from jinja2 import TemplateError

from isogloss.model.prompts import Frame

Message = dict[str, Any]
_QUESTION, _ANSWER = "isogloss0question0here", "isogloss0answer0here"
_AWKWARD_QUESTION = """Is "A" <é> & isn't\\B?"""
_TODAY = datetime(2025, 1, 1)
_DATE_CODES = ["%-d", *(f"%{letter}" for letter in "aAbBdDeFHIjmMpSTyY")]
# Some templates include today's date, which must not affect results. This prefix fixes their clock.
_STOPPED_CLOCK = (
    "{% macro strftime_now(form) %}{{ form"
    + "".join(f"|replace('{code}', '{_TODAY.strftime(code)}')" for code in _DATE_CODES)
    + " }}{% endmacro %}{{ '' }}"
)
# A template ignores switches that it does not know. One that rejects a low effort is retried without it.
_NO_THINKING = {"enable_thinking": False, "thinking": False, "thinking_budget": 0}
_SWITCHES = (_NO_THINKING | {"reasoning_effort": "low"}, _NO_THINKING)
_CONTENTS: tuple[Callable[[str], Any], ...] = (str, lambda text: [{"type": "text", "text": text}])
_FAULTS = (TemplateError, TypeError, ValueError, AttributeError)


def render(tokenizer: Any, template: str) -> tuple[Frame, Frame | None]:
    """Return the template's frame around a question, and around an answer if it can write one.

    Raise a ValueError with the first reason if no message format reproduces the question unchanged.
    """
    reasons = []
    for has_system, content, switches in product((False, True), _CONTENTS, _SWITCHES):

        def text(*said: str, form: Any = (has_system, content, switches)) -> str:
            roles, texts = ["system"] * form[0] + ["user", "assistant"], [""] * form[0] + list(said)
            messages = [{"role": r, "content": form[1](t)} for r, t in zip(roles, texts, strict=False)]
            options = {"tokenize": False, "add_generation_prompt": len(said) == 1, **form[2]}
            return str(
                tokenizer.apply_chat_template(messages, chat_template=_STOPPED_CLOCK + template, **options)
            )

        try:
            parts = text(_QUESTION).split(_QUESTION)
            if len(parts) != 2 or text(_AWKWARD_QUESTION) != _AWKWARD_QUESTION.join(parts):
                raise ValueError("it does not write the question once, and as it was asked")
        except _FAULTS as error:
            reasons.append(str(error))
            continue
        with suppress(*_FAULTS):
            before, after = text(_QUESTION, _ANSWER).split(_ANSWER)
            return Frame(*parts), Frame(before, after)
        return Frame(*parts), None
    raise ValueError(reasons[0])
