"""Downloads from the Hugging Face Hub, at a commit that is resolved once and kept in the study."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import HfApi, constants, hf_hub_download
from huggingface_hub.errors import (
    GatedRepoError,
    HfHubHTTPError,
    HFValidationError,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)

from isogloss import layout
from isogloss.errors import UserError
from isogloss.model.checkpoint import CONFIG, Checkpoint, small_files, weight_files


@contextmanager
def _explained(source: str) -> Iterator[None]:
    try:
        yield
    except GatedRepoError as error:
        status = error.response.status_code
        remedy = "Set HF_TOKEN to the token of" if status == 401 else "Your token lacks access: use"
        raise UserError(
            f"{source} is gated ({status}). {remedy} an account that has accepted the terms at "
            f"https://huggingface.co/{source}."
        ) from None
    except RevisionNotFoundError:
        raise UserError(f"{source} has no such revision. Correct `revision` in the config.") from None
    except (RepositoryNotFoundError, HFValidationError):
        raise UserError(
            f"{source} is neither a folder nor a model that you can see on the Hub. "
            "Check its spelling; if it is private, set HF_TOKEN."
        ) from None
    except HfHubHTTPError as error:
        status = error.response.status_code
        remedy = "Check the name, and HF_TOKEN if it is gated." if status < 429 else "Try again later."
        raise UserError(f"The Hub answered {status} for {source}. {remedy}") from None
    except UserError:
        raise
    except Exception as error:  # the client's transport errors have no common base across its versions
        cause = str(error).partition("\n")[0]
        raise UserError(
            f"Could not download {source} ({type(error).__name__}: {cause}). "
            "Run `isogloss run fetch` where the Hub can be reached and the disk has room, or give a folder."
        ) from None


def _kept_commit(source: str, revision: str | None) -> str:
    kept = layout.COMMITS / hashlib.sha256(f"{source}@{revision}".encode()).hexdigest()[:16]
    if not kept.exists():
        # The cache names a snapshot's folder for its commit. Unlike the API, this also works offline.
        commit = Path(hf_hub_download(source, CONFIG, revision=revision)).parent.name
        kept.parent.mkdir(parents=True, exist_ok=True)
        layout.partial(kept).write_text(commit)
        layout.partial(kept).replace(kept)
    return kept.read_text()


def download(source: str, revision: str | None, weights: bool = True) -> tuple[str, list[str]]:
    """Puts the needed files in the Hub cache. Returns the commit and their names."""
    with _explained(source):
        commit = _kept_commit(source, revision)
        folder = Checkpoint(source, commit, {}).folder()
        if constants.HF_HUB_OFFLINE:
            names = [path.name for path in folder.iterdir()]
        else:
            names = [file.rfilename for file in HfApi().model_info(source, revision=commit).siblings or []]
        needed = small_files(names)
        download_files(source, commit, needed)
        if weights:
            needed += weight_files(source, names, folder)
            download_files(source, commit, needed)
    return commit, needed


def download_files(source: str, commit: str, names: list[str]) -> None:
    with _explained(source):
        for name in names:
            hf_hub_download(source, name, revision=commit)
