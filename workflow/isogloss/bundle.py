"""Where the Snakefile, profiles and bundled data are, in a wheel and in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "_bundle" if (PACKAGE / "_bundle").is_dir() else PACKAGE.parents[1]

SNAKEFILE = ROOT / "Snakefile"
PROFILES = ROOT / "profiles"
ENVS = ROOT / "envs"
TEMPLATES = {
    "default": ROOT / "config" / "config.yaml",
    "paper": ROOT / "config" / "paper.yaml",
    "multilingual": ROOT / "config" / "multilingual.yaml",
    "atlas": ROOT / "config" / "atlas.yaml",
    "monitors": ROOT / "config" / "monitors.yaml",
}
RESOURCES = ROOT / "resources"
SOURCES = RESOURCES / "sources.tsv"
WIKIPEDIAS = RESOURCES / "wikipedias.tsv"
GLOTTOLOG = RESOURCES / "glottolog.tsv"
COGNATES = RESOURCES / "cognates.tsv"
REPORT = PACKAGE / "report"
ANALYSES = PACKAGE / "analyses"
_PACKAGE_IN_CHECKOUT = Path("workflow/isogloss")


def name_of(path: Path) -> str | None:
    """Return a bundled file's path relative to a checkout, or None if the file is not bundled."""
    if path.is_relative_to(RESOURCES):
        return str(path.relative_to(ROOT))
    return str(_PACKAGE_IN_CHECKOUT / path.relative_to(PACKAGE)) if path.is_relative_to(PACKAGE) else None


def locate(name: str) -> Path:
    """Return where the bundled file with this checkout path is installed. It inverts `name_of`."""
    inside = Path(name).is_relative_to(_PACKAGE_IN_CHECKOUT)
    return PACKAGE / Path(name).relative_to(_PACKAGE_IN_CHECKOUT) if inside else ROOT / name


def lexicon(language: str) -> Path:
    return RESOURCES / "lexicon" / f"{language}.tsv"


def contexts(language: str) -> Path:
    return RESOURCES / "contexts" / f"{language}.txt"


def relation(name: str) -> Path:
    return RESOURCES / "relations" / f"{name}.tsv"


def questions(language: str) -> Path:
    return RESOURCES / "questions" / f"{language}.txt"
