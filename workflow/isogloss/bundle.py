"""Where the Snakefile, profiles and bundled data are, in a wheel and in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "_bundle" if (PACKAGE / "_bundle").is_dir() else PACKAGE.parents[1]

SNAKEFILE = ROOT / "Snakefile"
PROFILES = ROOT / "profiles"
TEMPLATES = {"default": ROOT / "config" / "config.yaml", "paper": ROOT / "config" / "paper.yaml"}
RESOURCES = ROOT / "resources"
SOURCES = RESOURCES / "sources.tsv"
COGNATES = RESOURCES / "cognates.tsv"
REPORT = ROOT / "workflow" / "report"


def lexicon(language: str) -> Path:
    return RESOURCES / "lexicon" / f"{language}.tsv"


def contexts(language: str) -> Path:
    return RESOURCES / "contexts" / f"{language}.txt"


def relation(name: str) -> Path:
    return RESOURCES / "relations" / f"{name}.tsv"
