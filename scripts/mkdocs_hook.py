"""Lays out the manual's site as the repository is laid out, so that one relative link works in both."""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Move the pages under `docs/`, and add the files that mkdocs.yml lists from outside that folder."""
    root = str(Path(config.docs_dir).parent)
    theme = [file for file in files if file.src_dir != config.docs_dir]
    paths = [f"docs/{file.src_uri}" for file in files if file.src_dir == config.docs_dir]
    paths += config.extra["outside_docs"]
    return Files([*theme, *(File(path, root, config.site_dir, config.use_directory_urls) for path in paths)])
