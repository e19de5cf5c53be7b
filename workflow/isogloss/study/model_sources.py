"""Lists the files of a study's local models, for the rules that read them."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from isogloss.errors import UserError
from isogloss.model.checkpoint import (
    GENERATION_CONFIG,
    PROCESSOR_FILES,
    TEMPLATE_FILE,
    is_adapter,
    local_files,
    named_base,
    names_in,
    tokenizer_files,
)
from isogloss.store.checkpoint import BASE, TOKENIZER
from isogloss.study.config import Study
from isogloss.study.origins import local_folder
from isogloss.study.sections import Model
from isogloss.study.series import SavedCheckpoint


def local_base(model: Model) -> Path | None:
    """Return the folder of an adapter's base model, if both are local folders."""
    if isinstance(model, SavedCheckpoint):
        return model.base
    folder = local_folder(model)
    with suppress(UserError, OSError):
        if folder and is_adapter(local_files(folder)) and (base := named_base(folder)).is_local:
            return Path(base.source)
    return None


def _folders(model: Model) -> dict[str, Path | None]:
    """Return the folders of the model, its base and its tokenizer, by their prefix in a job's inputs."""
    tokenizer = local_folder(model.tokenizer) if model.tokenizer else None
    return {"": local_folder(model), BASE: local_base(model), TOKENIZER: tokenizer}


def named_tokenizer(study: Study, model: str) -> dict[str, Any] | None:
    """Return the setting `tokenizer` of `fetch_model`. None, which is no part of a key, if none is named."""
    if not (named := study.all_models[model].tokenizer):
        return None
    folder = local_folder(named)
    return {"source": str(folder or named.source), "revision": named.revision, "local": folder is not None}


def model_files(study: Study, model: str) -> dict[str, Path]:
    """Return a model's local files. A part that is on the Hub is identified by its commit instead."""
    entry = study.all_models[model]

    def names(role: str, folder: Path) -> list[str]:
        if role == TOKENIZER:
            return tokenizer_files(str(folder), names_in(folder))
        return entry.files if isinstance(entry, SavedCheckpoint) and not role else local_files(folder)

    try:
        return {
            role + name: folder / name
            for role, folder in _folders(entry).items()
            if folder
            for name in names(role, folder)
        }
    except (UserError, OSError):  # the job fails with this message, and the other models go on
        return {}


def template_files(study: Study, model: str) -> dict[str, Path]:
    folders = _folders(study.all_models[model])
    names = (TEMPLATE_FILE, GENERATION_CONFIG, *PROCESSOR_FILES)
    paths = {role + name: folder / name for role, folder in folders.items() if folder for name in names}
    return {role: path for role, path in paths.items() if os.path.isfile(path)}


def encoder_files(study: Study) -> dict[str, Path]:
    if not (folder := study.generation.encoder and local_folder(study.generation.encoder)):
        return {}
    try:
        paths = [*(folder / name for name in local_files(folder)), *sorted(folder.glob("*/config.json"))]
    except (UserError, OSError):  # the job fails with this message
        return {}
    return {str(path.relative_to(folder)): path for path in paths}
