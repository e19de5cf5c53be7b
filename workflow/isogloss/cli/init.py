"""`isogloss init`."""

import shlex
from pathlib import Path

from isogloss import bundle, layout
from isogloss.errors import UserError


def init_study(folder: Path, template: str) -> None:
    config = folder / layout.CONFIG
    if config.exists():
        raise UserError(f"{folder} is a study already. Edit {config}, or give another folder.")
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_bytes(bundle.TEMPLATES[template].read_bytes())
    print(f"Wrote {config}. Edit it as you like, then: isogloss run -d {shlex.quote(str(folder))}")
