"""The site file, which holds the SLURM settings for all of one person's studies."""

import json
import os
from pathlib import Path
from typing import Any

from isogloss.errors import UserError
from isogloss.study.config import Study
from isogloss.study.loading import read_site_file
from isogloss.study.slurm import Slurm

SITE_VARIABLE = "ISOGLOSS_SITE"
_HANDED_ON = "ISOGLOSS_SITE_SETTINGS"
_USUAL_PLACE = "~/.config/isogloss/site.yaml"


def site_file() -> Path | None:
    """Return the person's site file, if they have one."""
    path = Path(os.path.expanduser(os.environ.get(SITE_VARIABLE) or _USUAL_PLACE))
    if not os.path.isfile(path) and os.environ.get(SITE_VARIABLE) and _HANDED_ON not in os.environ:
        raise UserError(f"{SITE_VARIABLE} names {path}, which is not a file. Correct it, or unset it.")
    return path if os.path.isfile(path) else None


def share_site_file() -> None:
    """Hand the site file's settings to child processes, since a node may not see the home folder."""
    os.environ[_HANDED_ON] = json.dumps(_site_settings())


def _site_settings() -> dict[str, Any]:
    if handed_on := os.environ.get(_HANDED_ON):
        return dict(json.loads(handed_on))
    return read_site_file(path).model_dump(exclude_unset=True) if (path := site_file()) else {}


def slurm_settings(study: Study) -> Slurm:
    """Return the study's own `slurm:` keys, and the site file's for those that the study does not give."""
    own, shared = study.slurm.model_dump(exclude_unset=True), _site_settings()
    if own.get("gres") or own.get("gpu_type"):  # either one replaces both, as both ask for the GPU
        shared |= {"gres": None, "gpu_type": None}
    return Slurm.model_validate(shared | own)
