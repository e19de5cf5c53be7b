"""The folders and files of a study that no rule makes, relative to the study. The rules name the rest."""

from pathlib import Path

CONFIG = Path("config/config.yaml")
RESULTS = Path("results")
PUBLIC = (RESULTS / "models", RESULTS / "summary")
REPORT = RESULTS / "report.html"
CACHE = RESULTS / "cache"
STORE = RESULTS / "store"
OUTDATED = RESULTS / "outdated"
LOGS = RESULTS / "logs"
BENCHMARKS = RESULTS / "benchmarks"
DOWNLOADS = RESULTS / "cache/downloads"
COMMITS = RESULTS / "cache/commits"
EXPORT_NOTE = Path("export.json")
RECORD_SUFFIX = ".provenance.json"

# Safe to delete at any time between runs.
LOCKS = Path(".snakemake/locks")
SCRATCH = Path(".snakemake/isogloss")
LAUNCH = SCRATCH / "launch"
REMEMBERED_HASHES = SCRATCH / "hashes"
IMPORT_ROOT = SCRATCH / "python"


def record(output: Path) -> Path:
    return output.with_name(output.name + RECORD_SUFFIX)


def partial(output: Path) -> Path:
    """Where a file is written before it is renamed into place. The suffix still names the format."""
    return output.with_name(f".partial.{output.name}")


def set_aside(output: Path) -> Path:
    return OUTDATED / output.relative_to(RESULTS)
