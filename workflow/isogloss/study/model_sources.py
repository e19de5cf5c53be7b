"""The files of a study's models, for the rules that read them."""

from pathlib import Path

from isogloss.errors import UserError
from isogloss.model.checkpoint import local_files
from isogloss.study.config import Study
from isogloss.study.origins import local_folder


def model_files(study: Study, model: str) -> dict[str, Path]:
    """Of a local model. A Hub model is known by its commit."""
    folder = local_folder(study.models[model])
    try:
        return {name: folder / name for name in local_files(folder)} if folder else {}
    except UserError:  # the job fails with this message, and the other models go on
        return {}
