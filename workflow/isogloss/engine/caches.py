"""Redirects the libraries' caches into the study when the home folder cannot be written.

It sets environment variables, which every job inherits, so call it before those libraries are imported. The
study is the working folder.
"""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from isogloss import layout
from isogloss.storage.drafts import drafting
from isogloss.storage.weight_files import PIECES, UNFINISHED

# The start of the error message of a job whose node cannot reach the Hub cache.
UNSEEN_MODEL = "The compute node cannot see the model's files"


def _named(variable: str, default: Path | str) -> Path:
    return Path(os.path.abspath(os.path.expandvars(os.path.expanduser(os.environ.get(variable) or default))))


def _is_writable(folder: Path) -> bool:
    """Return whether the folder can be written or created, without creating a missing home folder."""
    home = Path(os.path.expanduser("~"))
    if folder.is_relative_to(home.absolute()) and not os.path.isdir(home):
        return False
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    return os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK)


def _hub_home() -> Path:
    return _named("HF_HOME", _named("XDG_CACHE_HOME", "~/.cache") / "huggingface")


def _hub_cache() -> Path:
    return _named("HF_HUB_CACHE", _named("HUGGINGFACE_HUB_CACHE", _hub_home() / "hub"))


def use_caches() -> None:
    """Point the libraries at writable caches through environment variables. Write no file."""
    # An absolute path, so that a node with a different home folder still finds the downloaded models.
    os.environ["HF_HUB_CACHE"] = str(layout.HUB.absolute() if layout.HUB.is_dir() else _hub_cache())
    if os.path.isfile(token := _named("HF_TOKEN_PATH", _hub_home() / "token")):
        os.environ["HF_TOKEN_PATH"] = str(token)
    usual: dict[str, Path | str] = {
        "HF_HOME": _hub_home(),
        "XDG_CACHE_HOME": "~/.cache",  # Snakemake, fontconfig, torch, pip and conda's notices
        "MPLCONFIGDIR": _named("XDG_CONFIG_HOME", "~/.config") / "matplotlib",
        "TRITON_CACHE_DIR": "~/.triton",
        "CUDA_CACHE_PATH": "~/.nv",
        "CONDA_PKGS_DIRS": "~/.conda/pkgs",
        "CONDA_ENVS_PATH": "~/.conda/envs",
    }
    for variable, default in usual.items():
        if not _is_writable(_named(variable, default)):
            os.environ[variable] = str(layout.CACHES.absolute() / variable.lower())
    if not _is_writable(Path(os.path.expanduser("~/.conda")).absolute()):
        os.environ["CONDA_REGISTER_ENVS"] = "false"


def _link_models(usual: Path) -> None:
    """Link each file of the user's Hub cache into the study's, so that downloads can add more beside them."""
    for part in ("refs", "snapshots", PIECES):
        for top in usual.glob(f"models--*/{part}") if os.access(usual, os.R_OK | os.X_OK) else ():
            for path in (Path(folder, name) for folder, _, names in os.walk(top) for name in names):
                link = layout.HUB / path.relative_to(usual)
                if os.access(path, os.R_OK) and not os.path.exists(link) and path.suffix != UNFINISHED:
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.unlink(missing_ok=True)
                    (shutil.copyfile if part == "refs" else os.symlink)(path, link)  # refs are rewritten


def prepare_caches() -> None:
    """Set up the caches for a command that may download. Models in a read-only Hub cache are still used."""
    usual = _hub_cache()
    if layout.CONFIG.is_file() and (layout.HUB.is_dir() or not _is_writable(usual)):
        layout.HUB.mkdir(parents=True, exist_ok=True)
        _link_models(usual)
    use_caches()


def _in_study(path: Path) -> Path:
    start = next(place for place, part in enumerate(path.parts) if part.startswith("models--"))
    return layout.HUB.joinpath(*path.parts[start:])


def outside_study(files: Iterable[Path]) -> list[Path]:
    """Return the Hub cache files that the study has no copy of. A link does not count as a copy."""

    def is_own(path: Path) -> bool:
        return path.is_file() and path.resolve().is_relative_to(layout.HUB.resolve())

    return sorted({path for path in files if path.is_file() and not is_own(_in_study(path))})


def copy_into_study(files: Iterable[Path]) -> None:
    """Copy Hub files into the study's own cache, for nodes that can see the study and not the home folder."""
    for path in files:
        with drafting(_in_study(path)) as draft:
            shutil.copyfile(path, draft)
    prepare_caches()
