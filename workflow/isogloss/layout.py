"""The folders and files of a study that no rule makes, relative to the study. The rules name the rest."""

from pathlib import Path

CONFIG = Path("config/config.yaml")
RESULTS = Path("results")
PUBLIC = (RESULTS / "models", RESULTS / "summary", RESULTS / "variants", RESULTS / "paper")
REPORT = RESULTS / "report.html"
CACHE = RESULTS / "cache"
STORE = RESULTS / "store"
OUTDATED = RESULTS / "outdated"
EDITED = RESULTS / "edited"
LOGS = RESULTS / "logs"
BENCHMARKS = RESULTS / "benchmarks"
DOWNLOADS = RESULTS / "cache/downloads"
COMMITS, FOLDERS = STORE / "commits", STORE / "folders"
RUN_LOG, SLURM_LOGS = RESULTS / "run.log", LOGS / "slurm"
EXPORT_NOTE = Path("export.json")
RECORD_SUFFIX = ".provenance.json"

# Safe to delete at any time between runs.
LOCKS = Path(".snakemake/locks")
SCRATCH = Path(".snakemake/isogloss")
LAUNCH = SCRATCH / "launch"
STATUS, STOP = SCRATCH / "status.json", SCRATCH / "stop"
PREVIEW, AGENDA = SCRATCH / "preview", SCRATCH / "agenda"
STUDY_LOCK, WORK_LOCK, KEY_LOCKS = (SCRATCH / f"{name}.lock" for name in ("study", "work", "keys"))
REMEMBERED_HASHES = SCRATCH / "hashes"
IMPORT_ROOT = SCRATCH / "python"
CACHES = SCRATCH / "caches"  # used when the home folder cannot be written
HUB = CACHES / "hub"


def variant_folders(variant: str) -> dict[str, str]:
    """Map each of the study's output folders to the variant's own folder."""
    public = {f"results/{name}/": f"results/variants/{variant}/{name}/" for name in ("models", "summary")}
    return public | {f"{folder}/": f"{folder}/variants/{variant}/" for folder in (CACHE, LOGS, BENCHMARKS)}


def in_variant(variant: str | None, path: str) -> str:
    moves = variant_folders(variant).items() if variant else ()
    return next((new + path.removeprefix(old) for old, new in moves if path.startswith(old)), path)


def out_of_variant(variant: str, path: str) -> str:
    return path.replace(f"/variants/{variant}/", "/", 1)


def record(output: Path) -> Path:
    return output.with_name(output.name + RECORD_SUFFIX)


def partial(output: Path) -> Path:
    """Return the path that a file is written to before it is renamed into place. It keeps its suffix."""
    return output.with_name(f".partial.{output.name}")


def set_aside(output: Path) -> Path:
    return OUTDATED / output.relative_to(RESULTS)
