"""Writes a methods paragraph from the study's records, and the BibTeX entries that it cites."""

import re
from collections.abc import Iterable
from typing import Any

import jinja2
from markupsafe import Markup

from isogloss.data.public.sources import NONE
from isogloss.geometry.spelling import KEYS, LEAST_RATIO
from isogloss.paper.latex import escaped, macro_name
from isogloss.seeds import TRAINING_SHARE
from isogloss.step import Step
from isogloss.storage.tables import read_table
from isogloss.store.lineage import ENCODER
from isogloss.store.records import Record, read_record

_MARKDOWN = re.compile(r"([\\`*_\[\]<>&$@#~^|{}])")
_ENTRY = re.compile(r"^@\w+\{([^,]+),.*?^\}\n", re.M | re.S)
_ROLES = {"lexicon": "Word lists", "contexts": "Sentences"}


class _Bibliography:
    def __init__(self, known: str) -> None:
        self._entries = {found[1]: found[0] for found in _ENTRY.finditer(known)}
        self.cited: dict[str, str] = {}

    def add(self, key: str, /, **fields: str) -> str:
        # BibTeX counts braces even where they are escaped.
        values = (escaped(text).replace(r"\{", "(").replace(r"\}", ")") for text in fields.values())
        lines = "".join(f"  {name} = {{{{{value}}}}},\n" for name, value in zip(fields, values, strict=True))
        self._entries[key] = f"@misc{{{key},\n{lines}}}\n"
        return key

    def add_model(self, name: str, model: Record) -> str:
        """Add an entry from the model's owner and revision, since its record does not know its paper."""
        key, (owner, _, title) = f"model-{macro_name(name)}", model["source"].rpartition("/")
        if not model["commit"]:
            return self.add(key, key=name, title=name, howpublished="A local checkpoint")
        published = f"Hugging Face model {model['source']}, revision {model['commit'][:12]}"
        return self.add(key, author=owner or title, title=title, howpublished=published)

    def cite(self, key: str) -> Markup:
        self.cited[key] = self._entries[key]
        return Markup(f"[@{key}]")


def _as_text(value: object) -> str:
    return value if isinstance(value, Markup) else _MARKDOWN.sub(r"\\\1", str(value))


def _listed(values: Iterable[object]) -> str:
    *others, last = map(str, values)
    return f"{', '.join(others)} and {last}" if others else last


def _data(languages: list[dict[str, str]], roles: list[str]) -> dict[str, dict[str, list[str]]]:
    found: dict[str, dict[str, list[str]]] = {}
    for role in roles:
        for row in languages:
            if row[role] != NONE:
                found.setdefault(_ROLES[role], {}).setdefault(row[role], []).append(row["name"])
    return found


def _generation(step: Step, records: Iterable[Record], bibliography: _Bibliography) -> dict[str, Any] | None:
    if not (rows := [row for path in step.each("generation").values() for row in read_table(path)]):
        return None
    bundled = (path for record in records for path in record["sources"].get("bundled", {}).get("files", ()))
    used = (record["models"][ENCODER] for record in records if ENCODER in record["models"])
    encoder = next(used, None) if any(row["on_topic_share"] for row in rows) else None
    return {
        "prompts": sorted({int(row["n_prompts"]) for row in rows}),
        "budgets": sorted({int(row["new_tokens"]) for row in rows}),
        "has_bundled_questions": any(row["prompting"] == "question" for row in rows)
        and any("/questions/" in path for path in bundled),
        "encoder": encoder
        and _shown(encoder)
        | {
            "key": bibliography.add_model(ENCODER, encoder),
            "is_default": encoder["source"] == step.settings["default_encoder"],
        },
    }


def _shown(model: Record) -> Record:
    """Describe a model for the text.

    A local folder is not named, since its path could identify the author.
    """
    where = f"{model['source']}, revision {model['commit'][:12]}" if model["commit"] else "a local checkpoint"
    parts = {role: _shown(model[role]) if role in model else None for role in ("base", "tokenizer")}
    return {"where": where, **parts}


def run(step: Step) -> None:
    study, bibliography = step.settings["study"], _Bibliography(step.inputs["known"].read_text("utf-8"))
    records = {
        name: read_record(path) or {}
        for name, path in step.inputs.items()
        if name.startswith(("table/", "generation/"))
    }
    models = []
    for name, path in step.each("checkpoint").items():
        (model,) = (read_record(path) or {})["models"].values()
        models.append(
            _shown(model)
            | step.settings["stated_models"][name]
            | {"name": name, "key": bibliography.add_model(name, model)}
        )
    versions = sorted(
        {record["isogloss"]["version"] for record in records.values()},
        key=lambda version: list(map(int, re.findall(r"\d+", version))),
    )
    bibliography.add(
        "isogloss",
        author="The isogloss contributors",
        title=f"isogloss, version {versions[-1]}",
        howpublished="Software",
    )
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined, trim_blocks=True, finalize=_as_text)
    environment.filters["listed"] = _listed
    languages = read_table(step.inputs["languages"])
    text = environment.from_string(step.inputs["template"].read_text("utf-8")).render(
        study=study,
        models=models,
        versions=versions,
        languages=languages,
        data=_data(languages, study["roles"]),
        sources={name for record in records.values() for name in record["sources"]},
        generation=_generation(step, records.values(), bibliography),
        training_percent=round(100 * TRAINING_SHARE),
        keys=KEYS,
        least_ratio=LEAST_RATIO,
        cite=bibliography.cite,
    )
    step.outputs["methods"].write_text(" ".join(text.split()) + "\n", encoding="utf-8")
    step.outputs["references"].write_text("\n".join(bibliography.cited.values()), encoding="utf-8")
