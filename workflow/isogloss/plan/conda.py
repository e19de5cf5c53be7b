"""What running each rule in its own conda env takes."""

import os
import shutil

from isogloss import bundle, layout
from isogloss.study import Study

_CUDA = "12.9"  # runs on any driver from 525 on


def link_package() -> None:
    """A folder that holds isogloss alone, so that a conda job imports none of the host's other packages."""
    link = layout.IMPORT_ROOT / "isogloss"
    link.parent.mkdir(exist_ok=True)
    if link.resolve() != bundle.PACKAGE:
        if link.is_dir() and not link.is_symlink():  # a copy of the study may have followed the link
            shutil.rmtree(link)
        link.unlink(missing_ok=True)
        link.symlink_to(bundle.PACKAGE)


def prefer_cuda_builds(study: Study) -> None:
    """conda picks the CPU build of torch on a host without a GPU, as most login nodes are."""
    if study.slurm.use_gpus:
        os.environ.setdefault("CONDA_OVERRIDE_CUDA", _CUDA)
