"""The files of a study's models, for the rules that read them."""

from contextlib import suppress
from pathlib import Path

from isogloss.errors import UserError
from isogloss.model.checkpoint import is_adapter, local_files, named_base
from isogloss.study.config import Model, Study
from isogloss.study.origins import local_folder


def local_base(model: Model) -> Path | None:
    """The folder of an adapter's base, where both are folders."""
    folder = local_folder(model)
    with suppress(UserError):
        if folder and is_adapter(local_files(folder)) and (base := named_base(folder)).is_local:
            return Path(base.source)
    return None


def model_files(study: Study, model: str) -> dict[str, Path]:
    """Of a local model, and of its local base. A Hub model is known by its commit."""
    folders = {"": local_folder(study.models[model]), "base/": local_base(study.models[model])}
    try:
        return {
            role + name: folder / name
            for role, folder in folders.items()
            if folder
            for name in local_files(folder)
        }
    except UserError:  # the job fails with this message, and the other models go on
        return {}
