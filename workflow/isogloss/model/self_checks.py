"""Shared parts of the self-checks, which compare each fast path with the model's plain behaviour.

Each check is defined next to the fast path that it guards, in `hooks`, `loading`, `forward`, `generation` and
`likelihood`.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import torch

from isogloss.errors import UserError

Check = TypeVar("Check", bound=Callable[..., Any])

_LEAST_TOLERANCE = 2e-4
_ROUNDINGS = 10  # a batch is summed in another order than one text, and each layer rounds again


def once_per_model(check: Check) -> Check:
    """Remember the result of `check(model, ...)` for as long as the model is loaded."""
    results: WeakKeyDictionary[Any, dict[tuple[Any, ...], Any]] = WeakKeyDictionary()

    @wraps(check)
    def remembered(model: Any, *arguments: Any) -> Any:
        own = results.setdefault(model, {})
        if arguments not in own:
            with torch.no_grad():
                own[arguments] = check(model, *arguments)
        return own[arguments]

    return cast(Check, remembered)


def probe_tokens(model: Any, count: int, start: int = 0) -> tuple[int, ...]:
    """Return fixed ids from the first half of the vocabulary. Special tokens are at its two ends."""
    rows = len(model.get_output_embeddings().weight)
    return tuple(rows // 8 + (37 * place) % (3 * rows // 8) for place in range(start, start + count))


def possible_tokens(logits: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """Return a mask over the last axis of `logits`, without the tokens that the model rules out."""
    return logits.flatten(0, -2).amin(dim=0) > torch.finfo(dtype).min


def agree(ours: torch.Tensor, theirs: torch.Tensor, dtype: torch.dtype) -> bool:
    """Return whether each vector along the last axis is the same, but for rounding in `dtype`."""
    if ours.shape != theirs.shape:
        return False
    ours, theirs = ours.to(theirs.device).float(), theirs.float()
    # Adding a constant to all logits changes nothing, but would inflate the norm and hide a difference.
    spread = (theirs - theirs.mean(dim=-1, keepdim=True)).norm(dim=-1)
    tolerance = max(_LEAST_TOLERANCE, _ROUNDINGS * torch.finfo(dtype).eps)
    difference = ours - theirs
    return bool(
        ((difference - difference.mean(dim=-1, keepdim=True)).norm(dim=-1) <= tolerance * spread).all()
    )


def refusal(check: str, cause: str, remedy: str = "Give another model.") -> UserError:
    return UserError(
        f"This model fails the {check} check: {cause}. {remedy} `isogloss run geometry` still works."
    )


@contextmanager
def refusing(check: str, doing: str) -> Iterator[None]:
    """Turn an error in the model's own code into a refusal that names the check."""
    try:
        yield
    except (torch.OutOfMemoryError, UserError):
        raise
    except Exception as error:  # architectures raise many kinds
        cause = " ".join(str(error).split())[:200]
        raise refusal(check, f"{doing} ends in {type(error).__name__} ({cause})") from error


def holds(
    comparison: Callable[[], bool], otherwise: str, cause: str = "gives other numbers than each text alone"
) -> bool:
    """Return whether a fast path runs and agrees. If not, log `otherwise` with the cause in its `{}`."""
    try:
        if comparison():
            return True
    except torch.OutOfMemoryError:
        raise
    except Exception as error:  # the plain path may still work
        cause = f"ends in {type(error).__name__}"
    logging.getLogger(__name__).warning("With this model, %s", otherwise.format(cause))
    return False
