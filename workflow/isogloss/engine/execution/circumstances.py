"""Describes where and with which libraries a job ran, for its record. None of this is part of its key."""

import os
import platform
import sys
from pathlib import Path
from typing import Any

from isogloss import __version__
from isogloss.engine.execution.usage import peak_megabytes

_LIBRARIES = (
    *("numpy", "torch", "transformers", "tokenizers", "safetensors", "huggingface_hub"),
    *("accelerate", "peft", "pulp"),
    *("wordfreq", "rapidfuzz", "py3langid", "pandas", "matplotlib", "seaborn", "jinja2", "scipy"),
)


def _version(name: str) -> str:
    if stated := getattr(sys.modules[name], "__version__", None):
        return str(stated)
    from importlib.metadata import version  # too slow an import for every job

    return version(name)


def _conda_env() -> dict[str, Any] | None:
    """Return the name of the job's conda env, and the YAML that Snakemake built it from."""
    prefix = Path(sys.prefix)
    if not (prefix / "conda-meta").is_dir():
        return None
    made_from = prefix.with_name(f"{prefix.name}.yaml")
    return {"name": prefix.name, "file": made_from.read_text("utf-8") if made_from.is_file() else None}


def circumstances(revision: dict[str, Any]) -> dict[str, Any]:
    return {
        "isogloss": {"version": __version__, **revision},
        "python": platform.python_version(),
        "libraries": {name: _version(name) for name in _LIBRARIES if name in sys.modules},
        "conda_env": _conda_env(),
        "platform": f"{sys.platform} {platform.machine()}",
        "device": "cpu",
        "threads": int(os.environ.get("OMP_NUM_THREADS", 0)) or None,
        "slurm_job_id": os.environ.get("SLURM_JOB_ID"),
        "peak_memory_mb": peak_megabytes(),
    }
