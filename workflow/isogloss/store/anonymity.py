"""Takes the names of people, machines and their files out of text that may leave the study."""

import getpass
import os
import re
import socket
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from isogloss.store.job import Job
from isogloss.store.records import Record

_ANY_PATH = re.compile(r"(?<![\w:/.>])~?/[^\s/]+/[^\s'\"`),;:]*[^\s'\"`),;:.]")
_SHORTEST = 4  # a shorter name, such as a folder `a`, would match ordinary words
_NOBODY = {"root", "user", "localhost"}


def _of_this_machine() -> dict[str, str]:
    names = {socket.gethostname(): "<host>", socket.gethostname().partition(".")[0]: "<host>"}
    with suppress(KeyError, OSError):  # a container's user may have no name
        names[getpass.getuser()] = "<user>"
    folders = {os.path.expanduser("~"): "<home>", os.getcwd(): "<study>"}
    return {name: alias for name, alias in names.items() if name not in _NOBODY} | folders


def _label(step: str, wildcards: Mapping[str, str], role: str) -> str:
    """Return the alias for a user's file in a message, such as `<lexicon de>`."""
    return f"<{' '.join([step, *wildcards.values(), *role.split('/')[1:]])}>"


class Anonymiser:
    """Replaces each known path or name in a text by its alias, and any other path by `<path>`."""

    def __init__(self, aliases: Mapping[str, str]) -> None:
        """`aliases` maps paths to their replacements. Their absolute and resolved forms are replaced too."""
        spelt = {
            each: alias
            for name, alias in aliases.items()
            for each in (name, os.path.abspath(name), os.path.realpath(name))
        }
        self._aliases = {
            name: alias for name, alias in (_of_this_machine() | spelt).items() if len(name) >= _SHORTEST
        }
        longest_first = sorted(map(re.escape, self._aliases), key=len, reverse=True)
        self._pattern = re.compile(rf"(?<![\w/.-])({'|'.join(longest_first)})(?![\w-])")

    @classmethod
    def of_records(cls, records: Iterable[Record], more: Mapping[str, str] | None = None) -> "Anonymiser":
        aliases = dict(more or {})
        for record in records:
            aliases |= {
                entry["path"]: _label(record["step"], record["wildcards"], role)
                for role, entry in record["inputs"].items()
                if entry["origin"] == "user"
            }
            for name, model in record["models"].items():
                parts = {f"<{role} of {name}>": model.get(role) for role in ("tokenizer", "base")}
                parts[f"<{name}>"] = model
                aliases |= {
                    part["source"]: alias for alias, part in parts.items() if part and not part["commit"]
                }
        return cls(aliases)

    @classmethod
    def of_jobs(cls, jobs: Iterable[Job]) -> "Anonymiser":
        aliases: dict[str, str] = {}
        for job in jobs:
            if job.settings.get("local"):
                folders = (job.settings["source"], *(str(Path(path).parent) for path in job.files.values()))
                aliases |= dict.fromkeys(folders, f"<{job.wildcards['model']}>")
            else:
                aliases |= {path: _label(job.step, job.wildcards, role) for role, path in job.files.items()}
            if (tokenizer := job.settings.get("tokenizer")) and tokenizer["local"]:
                aliases[tokenizer["source"]] = f"<tokenizer of {job.wildcards['model']}>"
        return cls(aliases)

    def text(self, text: str) -> str:
        return _ANY_PATH.sub("<path>", self._pattern.sub(lambda found: self._aliases[found[1]], text))
