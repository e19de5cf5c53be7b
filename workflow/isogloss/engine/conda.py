"""Prepares a launch in which each rule runs in its own conda env."""

import os
import shutil

from isogloss import bundle, layout

_CUDA = "12.9"  # runs on any driver from 525 on


def _link_package() -> None:
    """Make a folder that holds only isogloss, so that a conda job imports no other package of the host."""
    link = layout.IMPORT_ROOT / "isogloss"
    link.parent.mkdir(parents=True, exist_ok=True)
    if link.resolve() != bundle.PACKAGE:
        if link.is_dir() and not link.is_symlink():  # a copy of the study may have followed the link
            shutil.rmtree(link)
        link.unlink(missing_ok=True)
        link.symlink_to(bundle.PACKAGE)


def prepare_conda(for_gpu_nodes: bool) -> None:
    _link_package()
    if for_gpu_nodes:  # conda picks the CPU build of torch on a host without a GPU, as most login nodes are
        os.environ.setdefault("CONDA_OVERRIDE_CUDA", _CUDA)
