"""`isogloss init`."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from isogloss import bundle, layout
from isogloss.errors import UserError


class Given(NamedTuple):
    """The command's options that replace the template's settings."""

    models: Sequence[str] = ()
    languages: Sequence[str] = ()
    tokenizer: str | None = None
    mirror: Path | None = None


def init_study(folder: Path, template: str, given: Given | None = None) -> None:
    config, study = folder / layout.CONFIG, shlex.quote(str(folder))
    if config.exists():
        raise UserError(f"{folder} is a study already. Edit {config}, or give another folder.")
    if given and any(given):
        from isogloss.cli.tailoring import write_tailored

        if write_tailored(folder, template, given).reads_contexts:
            print(f"Wrote {config}. For headlines and a report with no forward pass:")
            print(f"  isogloss run geometry -d {study}")
            return
    else:
        config.parent.mkdir(parents=True, exist_ok=True)
        config.write_bytes(bundle.TEMPLATES[template].read_bytes())
    print(f"Wrote {config}. Edit it as you like, then: isogloss run -d {study}")
