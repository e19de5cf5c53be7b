"""Writes the manual's reference for the commands, the config and the Python API from the code.

    python scripts/write_reference.py

The pages are committed, so that they can be read without building the site. tests/test_docs.py fails when
they no longer match the code.
"""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_origin

import typer

from isogloss import api
from isogloss.cli.app import app
from isogloss.study.fields import ConfigSection, keys_of, section_in
from isogloss.study.settings import Settings

DOCS = Path(__file__).parents[1] / "docs"
_NOTICE = "<!-- Written by scripts/write_reference.py. Edit the code, and run that script. -->"
_COMMANDS = """# Commands

This page lists what `isogloss COMMAND --help` prints. A command exits with status 0 only if it succeeds.
[Set up and run a study](running.md) shows the commands in use."""
_CONFIG = """# Config

A study's settings are in its `config/config.yaml`. This is a small one:

```yaml
models:
  gpt2: {source: openai-community/gpt2}
languages:
  en: {family: Germanic}
  ca: {family: Romance, lexicon: data/ca.tsv, contexts: data/ca.txt}
relations: [male-female, data/plural.tsv]
```

The file is YAML 1.2, so `no` is Norwegian and not false. Paths are relative to the study's folder. A list
replaces its default, and an unknown key is an error."""
_API = """# Python API

Import these names from `isogloss.api`. A wrong argument raises `isogloss.errors.UserError`.
[Work in Python](api.md) has examples."""


def _commands() -> Iterator[str]:
    yield _COMMANDS
    group: Any = typer.main.get_command(app)
    for name, command in group.commands.items():
        context = typer.Context(command, info_name=f"isogloss {name}", terminal_width=90)
        yield f"## `{name}`\n\n```text\n{command.get_help(context)}\n```"


def _shown(default: Any) -> str:
    """Return a default as it is written in YAML. A section is shown in its short form, if it has one."""
    if isinstance(default, ConfigSection):
        return _shown(next(iter(default.model_dump(exclude_unset=True).values()), None))
    if isinstance(default, list) and default:
        return f"[{', '.join(map(_shown, default))}]"
    if isinstance(default, bool):
        return str(default).lower()
    return "" if default in (None, [], {}) else str(default)


def _section(section: type[ConfigSection], path: str = "") -> Iterator[str]:
    """Yield a section's table, and then those of the sections in it. One without a docstring has none."""
    rows: list[str] = ["| key | default | meaning |", "|---|---|---|"]
    below: list[str] = []
    for key, field in keys_of(section).items():
        name, default = f"`{key}`", "" if field.is_required() else _shown(field.default)
        if (inner := section_in(field.annotation)) and inner.__doc__:
            inner_path = f"{path}.{key}".strip(".") + ".NAME" * (get_origin(field.annotation) is dict)
            name = f"[{name}](#{inner_path.replace('.', '').lower()})"
            below += _section(inner, inner_path)
        rows.append(f"| {name} | {default and f'`{default}`'} | {field.description} |")
    yield f"## `{path}`" if path else "## Top-level keys"
    yield from (inspect.getdoc(section) or "", "\n".join(rows), *below)


def _described(name: str, member: Any, level: str) -> Iterator[str]:
    yield f"{level} `{name}`"
    if callable(member):
        signature = inspect.signature(member)
        parameters = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
        listed = re.sub(r"self(, )?", "", str(inspect.Signature(parameters)))
        yield f"```python\n{name}{listed}\n```".replace("'", '"')  # ruff formats these blocks too
    yield inspect.getdoc(member) or ""


def _api() -> Iterator[str]:
    yield _API
    for name in reversed(api.__all__):  # the entry points first
        yield from _described(name, public := getattr(api, name), "##")
        for key, member in vars(public).items():
            if not key.startswith("_"):
                yield from _described(f"{name}.{key}", member, "###")


def pages() -> dict[str, str]:
    """Return the text of each page, by its file name."""
    parts = {
        "commands.md": _commands(),
        "config.md": (_CONFIG, *_section(Settings)),
        "api-reference.md": _api(),
    }
    return {name: "\n\n".join(filter(None, (*each, _NOTICE))) + "\n" for name, each in parts.items()}


if __name__ == "__main__":
    for name, text in pages().items():
        (DOCS / name).write_text(text, encoding="utf-8")
