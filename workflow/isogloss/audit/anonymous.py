"""Rewrites a study's config, records and data files for an export, so that they name no person or machine.

The result is a study in its own right, which can be audited and run.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from isogloss import layout
from isogloss.audit.graph import USER, Run
from isogloss.engine.dag import Jobs
from isogloss.errors import UserError
from isogloss.names import slug
from isogloss.store import extracts, results
from isogloss.store.anonymity import Anonymiser
from isogloss.store.checkpoint import Checkpoint, split_role
from isogloss.store.hashes import bytes_hash, content_hash, sha256
from isogloss.store.keys import job_key, key_hashes
from isogloss.store.lineage import ENCODER, MODEL_STEPS, WIKIPEDIA_STEPS, fetched_models
from isogloss.store.migrate import in_todays_terms, may_name_paths, without_strays
from isogloss.store.records import Record, with_checksum
from isogloss.study.config import Study
from isogloss.study.loading import read_config
from isogloss.study.origins import ROLES, model_folders, own_files, user_path
from isogloss.study.renaming import renamed
from isogloss.study.sections import Relation, Similarity

_OF_THE_SITE = ("slurm", "mirror", "device", "reuse")


def _stems(study: Study) -> Iterator[tuple[str, str]]:
    """Yield each of the user's files as the config spells it, with the name to give it in the export."""
    studies = (study, *study.varied.values())
    tables: list[Relation | Similarity] = [table for each in studies for table in each.relations]
    tables += [table for each in studies for table in each.similarity]
    for table in sorted(tables, key=lambda table: bool(table.name)):
        yield table.file, slug(table.name or Path(table.file).stem)
    for each in studies:
        yield from ((own.file, f"questions-{own.language}") for own in each.generation.questions)
        for name, monitor in each.monitors.items():
            yield from ((text, f"{slug(name)}-{number}") for number, text in enumerate(monitor.own_files, 1))
        for code, language in each.languages.items():
            yield from ((getattr(language, role), f"{role}-{code}") for role in ROLES)


def _free_name(folder: str, name: str, taken: Iterable[str]) -> str:
    names = (f"{folder}/{name}" if number == 1 else f"{folder}/{number}/{name}" for number in count(1))
    return next(each for each in names if each.casefold() not in {other.casefold() for other in taken})


def _output_bytes(output: Record) -> bytes:
    for path in (Path(output["path"]), results.FILES / output["sha256"]):
        if content_hash(path) == output["sha256"]:
            return path.read_bytes()
    raise UserError(f"{output['path']} is altered or missing. Run the study before you export it.")


def _own_model(run: Run, models: Record) -> Record:
    """Return the one of the models whose files this job read."""
    return dict(models[ENCODER if run.step == "fetch_encoder" else run.record["wildcards"]["model"]])


class AnonymousStudy:
    """The anonymised `files` and `records` of these runs, which must be in dependency order."""

    def __init__(self, jobs: Jobs, runs: list[Run], with_data: bool) -> None:
        self._jobs, self._with_data = jobs, with_data
        self.data: dict[Path, str] = {}  # each of the user's files, with its name in the export
        self.folders: dict[Path, str] = {}  # the same for local models
        self._name_files(jobs.study)
        spelt = dict.fromkeys((*own_files(jobs.study), *model_folders(jobs.study)), "<path>")
        self._anonymiser = Anonymiser.of_records((run.record for run in runs), spelt)
        self.files: dict[str, bytes | Path] = {str(layout.CONFIG): self._config(), **self._data_files(runs)}
        self.records: dict[Run, Record] = {}
        for run in runs:
            self.records[run] = self._record(run)

    def _name_files(self, study: Study) -> None:
        own = own_files(study)
        for text, stem in _stems(study):
            if (path := own.get(text)) and path not in self.data:
                suffix = path.suffix if self._with_data or extracts.is_extract(path) else extracts.SUFFIX
                self.data[path] = _free_name("data", stem + suffix, self.data.values())
        for text, name in model_folders(study).items():
            self.folders.setdefault(user_path(text), _free_name("models", name, self.folders.values()))

    def _config(self) -> bytes:
        """Return the config with the new names, and without comments or the settings of this site."""
        study, yaml, written = self._jobs.study, YAML(typ="safe", pure=True), BytesIO()
        names = {text: self.data[path] for text, path in own_files(study).items()}
        names |= {text: self.folders[user_path(text)] for text in model_folders(study)}
        settings = renamed(yaml.load(read_config()), names)
        for variant in settings.get("variants", {}).values():
            variant |= {"mirror": None} if "mirror" in variant else {}
        yaml.default_flow_style, yaml.representer.sort_base_mapping_type_on_output = False, False
        yaml.dump({key: value for key, value in settings.items() if key not in _OF_THE_SITE}, written)
        return written.getvalue()

    def _user_files(self, run: Run) -> dict[str, Path]:
        """Return the user's files that this job read, by role, at the paths that the config has today."""
        job = self._jobs.maker(run.output)
        if job is None or run.step in WIKIPEDIA_STEPS:
            return {}
        return {role: job.file_paths[role] for role, file in run.inputs.items() if file.kind == USER}

    def _reading(self, run: Run) -> Record:
        # Leave out the outputs of a monitor's job: they are the user's own sentences or vector.
        outputs = [] if run.record.get("private") else run.record["outputs"].values()
        job = self._jobs.maker(run.output)
        return extracts.reading(
            in_todays_terms(run.record, job) if job else run.record,
            {each["path"]: _output_bytes(each).decode() for each in outputs},
            self._plain(run.record.get("warnings", [])),
        )

    def _data_files(self, runs: list[Run]) -> dict[str, bytes | Path]:
        """Return each data file, or an extract of it. One that no job read has an empty extract."""
        readers: dict[Path, dict[Run, None]] = {path: {} for path in self.data}
        for run in runs:
            for path in self._user_files(run).values():
                readers[path][run] = None
        return {
            self.data[path]: path
            if self._with_data or extracts.is_extract(path)
            else extracts.encoded(map(self._reading, own))
            for path, own in readers.items()
        }

    def _plain(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._plain(each) for name, each in value.items()}
        if isinstance(value, list):
            return list(map(self._plain, value))
        return self._anonymiser.text(value) if isinstance(value, str) else value

    def _model(self, name: str, model: Record) -> Checkpoint:
        def moved(prefix: str, part: Checkpoint) -> Checkpoint:
            fallback = f"models/{slug(name)}" + (f"-{prefix.removesuffix('/')}" if prefix else "")
            path = Path(part.source)
            # A checkpoint of a series.
            if path.parent in self.folders and path.name.startswith("checkpoint-"):
                fallback = f"{self.folders[path.parent]}/{path.name}"
            return part if part.commit else replace(part, source=self.folders.get(path, fallback))

        return Checkpoint.of(model).with_parts(moved)

    def _models(self, run: Run, upstream: list[Record]) -> Record:
        fetched = {
            name: model for name, model in run.record["models"].items() if model in fetched_models(run.record)
        }
        own = {name: self._model(name, model).members() for name, model in fetched.items()}
        return own | {name: model for record in upstream for name, model in record["models"].items()}

    def _inputs(self, run: Run, record: Record, models: Record) -> Iterator[tuple[str, Record]]:
        own = self._user_files(run)
        for role, file in run.inputs.items():
            entry = record["inputs"].get(role)
            if entry and file.maker:
                made = self.records[file.maker]
                checksum = next(
                    each["sha256"] for each in made["outputs"].values() if each["path"] == file.name
                )
                named = {"record": made["checksum"]} if "record" in entry else {}
                yield role, entry | {"sha256": checksum} | named
            elif entry and role in own:
                content = self.files[name := self.data[own[role]]]
                checksum = sha256(content) if isinstance(content, Path) else bytes_hash(content)
                whole = entry.get("whole_file", entry["sha256"])
                yield role, entry | {"path": name, "sha256": checksum, "whole_file": whole}
            elif entry and entry["origin"] == USER and run.step in MODEL_STEPS:
                prefix, name = split_role(role)
                # An encoder's own subfolder may be called `base` or `tokenizer`, so the part may not exist.
                part = Checkpoint.of(model := _own_model(run, models)).by_prefix().get(prefix)
                yield role, entry | {"path": f"{part.source}/{name}" if part else f"{model['source']}/{role}"}
            # Drops the remaining user files, those of a Wikipedia mirror.
            elif entry and entry["origin"] != USER:
                yield role, entry

    def _outputs(self, run: Run, models: Record) -> Iterator[tuple[str, Record]]:
        """Yield the record's outputs, after rewriting any that says where a model's folder is."""
        for name, output in run.record["outputs"].items():
            if fetched_models(run.record):
                members = _own_model(run, models)
                if name == "encoder":
                    members = json.loads(_output_bytes(output)) | {"checkpoint": members}
                content = self.files[output["path"]] = json.dumps(members, indent=1, sort_keys=True).encode()
                output = output | {"sha256": bytes_hash(content)}
            yield name, output

    def _record(self, run: Run) -> Record:
        record = without_strays(run.record)
        upstream = [self.records[file.maker] for file in run.inputs.values() if file.maker]
        models = self._models(run, upstream)
        inputs, settings = dict(self._inputs(run, record, models)), record["settings"]
        if fetched_models(record) and settings.get("local"):
            settings = settings | {"source": _own_model(run, models)["source"]}
        elif may_name_paths(record):
            settings = self._plain(settings)
        if fetched_models(record) and (tokenizer := settings.get("tokenizer")):
            moved = tokenizer | {"source": _own_model(run, models)["tokenizer"]["source"]}
            settings = settings | {"tokenizer": moved}
        own = {entry["path"]: entry["sha256"] for entry in inputs.values() if "whole_file" in entry}
        for each in upstream:
            own |= each["sources"].get(USER, {}).get("files", {})
        private = {USER: own, "wikipedia": {}}
        rewritten = {
            "settings": settings,
            "inputs": inputs,
            "outputs": dict(self._outputs(run, models)),
            "models": models,
            "sources": {
                name: each | {"files": private.get(name, each["files"])}
                for name, each in record["sources"].items()
            },
            "conda_env": record["conda_env"] and self._plain(record["conda_env"]) | {"name": None},
            "slurm_job_id": None,
        }
        if "version" in record:
            rewritten["key"] = job_key(
                run.step, record["version"], settings, key_hashes(inputs), record["outputs"]
            )
        named = ("step", "variant", "wildcards", "libraries", "platform", "device")
        return with_checksum(
            {
                name: rewritten[name] if name in rewritten else value if name in named else self._plain(value)
                for name, value in record.items()
            }
        )
