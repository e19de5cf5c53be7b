"""Reads Snakemake's rules as jobs.

This module and `staleness` are the only ones that use more of Snakemake than it documents. pyproject.toml
bounds its version for them.
"""

import gc
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from snakemake.api import Workflow
from snakemake.exceptions import WorkflowError
from snakemake.io import WILDCARD_REGEX, is_callable
from snakemake.settings import types

from isogloss import layout
from isogloss.provenance.job import Job

DUE, JOB = "due", "job"
VARIANT_MARK = "__"  # in a rule's name, after its variant's


class Scope(NamedTuple):
    """The study or variant that a rule is of."""

    variant: str | None
    seed: int
    values: Mapping[str, Sequence[str]]  # that each wildcard may take


class _Wildcards(dict[str, str]):
    __getattr__ = dict.__getitem__


@cache
def _template(pattern: str) -> str:
    """Without its constraints, so that `format` can fill it in."""
    return str(WILDCARD_REGEX.sub(r"{\g<name>}", pattern))


def _expanded(value: Any, wildcards: dict[str, str]) -> Any:
    """As Snakemake expands an input or a param, but without the file objects that take most of its time."""
    if is_callable(value):
        return getattr(value, "callable", value)(_Wildcards(wildcards))
    if isinstance(value, str):
        return _template(str(value)).format_map(wildcards)
    if isinstance(value, list):
        return [_expanded(each, wildcards) if isinstance(each, str) else each for each in value]
    return value


def _named(rule: Any, part: str) -> dict[str, Any]:
    items = getattr(rule, part)
    named = dict(items.items())
    counts = (len(each) if isinstance(each, list) and part != "params" else 1 for each in named.values())
    if sum(counts) != len(items):
        raise WorkflowError(f"Name everything under `{part}:` in rule {rule.name}, or its key would miss it.")
    return named


def _is_keyed(rule: Any) -> bool:
    return DUE in dict(rule.input.items())


class _Rule:
    def __init__(self, rule: Any) -> None:
        self.rule = rule
        self.inputs, self.outputs, self.params = (
            _named(rule, part) for part in ("input", "output", "params")
        )
        self.due = self.inputs.pop(DUE)
        del self.params[JOB]
        self.wildcards = re.findall(r"{(\w+)}", _template(str(rule.output[0])))


class Rules:
    """The rules that have a `due` input. Read them only once the Snakefile has been."""

    def __init__(self, workflow: Any) -> None:
        # A large DAG is millions of live objects, which each collection would visit.
        gc.set_threshold(200_000)
        self._workflow = workflow
        self._places: dict[str, tuple[_Rule, dict[str, str]] | None] = {}
        self._jobs: dict[tuple[str, ...], Job] = {}

    @cached_property
    def _rules(self) -> dict[str, _Rule]:
        return {rule.name: _Rule(rule) for rule in self._workflow.rules if _is_keyed(rule)}

    @cached_property
    def _patterns(self) -> dict[str | None, list[tuple[_Rule, Any]]]:
        """By file name, or under None where that has a wildcard."""
        found: dict[str | None, list[tuple[_Rule, Any]]] = {None: []}
        for rule in self._rules.values():
            for pattern in rule.outputs.values():
                name = _template(str(pattern)).rpartition("/")[2]
                found.setdefault(None if "{" in name else name, []).append((rule, pattern))
        return found

    def _place(self, path: str) -> tuple[_Rule, dict[str, str]] | None:
        if path not in self._places:
            candidates = (*self._patterns.get(path.rpartition("/")[2], ()), *self._patterns[None])
            matches = ((rule, pattern.match(path)) for rule, pattern in candidates)
            self._places[path] = next(((rule, match.groupdict()) for rule, match in matches if match), None)
        return self._places[path]

    def maker(self, path: str) -> Job | None:
        place = self._place(path)
        return place and self.job(place[0].rule.name, place[1])

    def make_local(self) -> None:
        """What `localrules:` does, for the rules that have been read so far."""
        self._workflow.localrules(*(rule.name for rule in self._workflow.rules if _is_keyed(rule)))

    def name_of(self, due: Any) -> str:
        """Of the rule that has this `due` input."""
        return next(name for name, rule in self._rules.items() if rule.due is due)

    def job(self, name: str, wildcards: Mapping[str, str]) -> Job:
        rule = self._rules[name]
        bound = {each: wildcards[each] for each in rule.wildcards}
        if (label := (name, *bound.values())) not in self._jobs:
            self._jobs[label] = self._read(rule, bound)
        return self._jobs[label]

    def every_job(self) -> Iterator[Job]:
        for name, rule in self._rules.items():
            for chosen in product(*(rule.due.scope.values[each] for each in rule.wildcards)):
                yield self.job(name, dict(zip(rule.wildcards, chosen, strict=True)))

    def targets(self) -> dict[str, list[str]]:
        """The files of each rule that only gathers files."""
        gathering = (
            rule
            for rule in self._workflow.rules
            if not (rule.output or VARIANT_MARK in rule.name)
            and not any(hasattr(item, "refuses") for item in rule.input)
        )
        return {
            rule.name: [
                str(path)
                for each in (_expanded(item, {}) for item in rule.input if not hasattr(item, "refetch"))
                for path in ([each] if isinstance(each, str) else each)
            ]
            for rule in gathering
        }

    def files_of(self, targets: Iterable[str]) -> list[str]:
        """What Snakemake is asked for by these names of rules and files."""
        named = {rule.name: list(map(str, rule.output)) for rule in self._workflow.rules} | self.targets()
        return [path for target in targets for path in named.get(target, [os.path.relpath(target)])]

    def _roles(self, name: str, paths: Any, own: Mapping[str, str]) -> dict[str, str]:
        """A list's files are labelled by their jobs' wildcards, less those of the job that reads them."""
        if isinstance(paths, str | Path):
            return {name: str(paths)}
        roles = {}
        for index, path in enumerate(map(str, paths)):
            place = self._place(path)
            label = "/".join(value for each, value in place[1].items() if each not in own) if place else ""
            roles[f"{name}/{label or index}"] = path
        return roles if len(roles) == len(paths) else {f"{name}/{n}": str(p) for n, p in enumerate(paths)}

    def _read(self, source: _Rule, wildcards: dict[str, str]) -> Job:
        rule, params = source.rule, dict(source.params)
        scope, group = source.due.scope, _expanded(rule.group, wildcards)
        refetch, after, spared_by = (
            path and layout.in_variant(scope.variant, _expanded(path, wildcards))
            for path in (source.due.refetch, source.due.after, source.due.spared_by)
        )
        outline = Job(
            rule.name,
            params.pop("step"),
            params.pop("version"),
            params.pop("code"),
            wildcards,
            {name: _expanded(pattern, wildcards) for name, pattern in source.outputs.items()},
            _expanded(rule.log[0], wildcards),
            _expanded(rule.benchmark, wildcards),
            kept=params.pop("kept", True),
            refetch=refetch,
            after=[after] if after else [],
            spared_by=spared_by,
            gpu="gpu" in rule.resources,
            group=group,
            variant=scope.variant,
            seed=scope.seed,
        )
        try:
            settings = {name: _expanded(value, wildcards) for name, value in params.items()}
        except FileNotFoundError:
            return replace(outline, readable=False)
        outline.files.update({role: str(path) for role, path in settings.pop("files", {}).items()})
        outline.options.update(settings.pop("options", {}))
        outline.settings.update(settings)
        for name, value in source.inputs.items():
            paths = _expanded(value, wildcards)
            if scope.variant and is_callable(value):  # Snakemake has moved the other inputs already
                move = partial(layout.in_variant, scope.variant)
                paths = move(paths) if isinstance(paths, str) else list(map(move, paths))
            for role, path in self._roles(name, paths, wildcards).items():
                (outline.inputs if self._place(path) else outline.files)[role] = path
        return outline


def load_workflow(snakefile: Path, config: dict[str, Any]) -> Any:
    """Reads the Snakefile, and runs nothing. It writes to neither the study nor the home folder."""
    workflow = Workflow(
        config_settings=types.ConfigSettings(config=config),
        resource_settings=types.ResourceSettings(),
        workflow_settings=types.WorkflowSettings(),
        storage_settings=types.StorageSettings(shared_fs_usage=frozenset()),
        deployment_settings=types.DeploymentSettings(),
        logger_manager=SimpleNamespace(get_logfile=list),  # `onstart:` asks
    )
    workflow.include(snakefile)
    return workflow
