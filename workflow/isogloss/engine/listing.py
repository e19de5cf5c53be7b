"""Lists the files in a study's folders. Every run does this, and `Path.rglob` is several times slower."""

import os
from pathlib import Path


def files_under(*tops: Path) -> list[str]:
    """Return the paths of the files in these folders and below, in order, without the hidden ones."""
    paths = (
        os.path.join(folder, name)
        for top in tops
        for folder, _, names in os.walk(top)
        for name in names
        if not name.startswith(".")
    )
    return sorted(paths, key=lambda path: path.split(os.sep))
