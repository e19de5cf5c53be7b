"""Turns a failed download from the Hub into a message with its cause and remedy."""

from collections.abc import Iterator
from contextlib import contextmanager
from traceback import walk_tb

from huggingface_hub.errors import (
    GatedRepoError,
    HfHubHTTPError,
    HFValidationError,
    LocalEntryNotFoundError,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)

from isogloss.errors import UserError

_TOKENS = "https://huggingface.co/settings/tokens"
_WITHOUT_XET = (
    "The file comes through Xet, which needs hosts of its own and much memory. "
    "Try again with HF_HUB_DISABLE_XET=1."
)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _refusal(source: str, error: HfHubHTTPError | HFValidationError) -> str:
    """Return the cause and the remedy for an HTTP error from the Hub, or for an invalid model name."""
    unknown = (
        f"{source} is neither a folder nor a model that you can see on the Hub. "
        "Check its spelling; if it is private, set HF_TOKEN."
    )
    if isinstance(error, HFValidationError):
        return unknown
    status, said = error.response.status_code, error.response.headers.get("X-Error-Message", "").rstrip(".")
    if isinstance(error, GatedRepoError):
        remedy = "Set HF_TOKEN to the token of" if status == 401 else "Your token lacks access: use"
        return (
            f"{source} is gated ({status}). {remedy} an account that has accepted the terms at "
            f"https://huggingface.co/{source}."
        )
    if isinstance(error, RevisionNotFoundError):
        return f"{source} has no such revision. Correct `revision` in the config."
    # The client reports most 401 answers as a missing repository.
    if isinstance(error, RepositoryNotFoundError) and "expired" not in said:
        return unknown
    if status == 401:
        remedy = f"Your token is wrong or has expired. Set HF_TOKEN to a new one from {_TOKENS}."
    elif status == 403 and "disabled" in said:
        remedy = "Give another model, or a folder that holds this one."
    elif status == 403:
        remedy = (
            f"If your token is fine-grained, give it read access to public gated repositories at {_TOKENS}, "
            "or set HF_TOKEN to a token of the type Read. If it is not, a proxy may forbid the download."
        )
    elif status == 429:
        remedy = "It limits requests. Try again later, with HF_TOKEN set if others share your address."
    elif status >= 500 or status == 408:
        remedy = "Try again later."
    else:
        remedy = "Check the name, and HF_ENDPOINT if you have set it."
    return f"The Hub answered {status} for {source}{f' ({said})' if said else ''}. {remedy}"


def _explanation(source: str, error: Exception) -> str:
    """Explain a failed download from its chain of causes, as the client reports most as a cache miss."""
    through_xet = any(frame.f_code.co_name == "xet_get" for frame, _ in walk_tb(error.__traceback__))
    for cause in _causes(error):
        if isinstance(cause, HfHubHTTPError | HFValidationError):
            return _refusal(source, cause) + f" {_WITHOUT_XET}" * through_xet
    fault = (error.__cause__ if isinstance(error, LocalEntryNotFoundError) else None) or error
    said = str(fault).partition("\n")[0]
    return (
        f"Could not download {source} ({type(fault).__name__}: {said}). "
        + f"{_WITHOUT_XET} " * through_xet
        + "Run `isogloss run fetch` where the Hub can be reached and the disk has room, or give a folder."
    )


@contextmanager
def explaining_download(source: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # the client's transport errors have no common base across its versions
        raise UserError(_explanation(source, error)) from None
