"""Reads Snakemake's rules as `Job` objects, without building its DAG, which takes far longer."""

import gc
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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

from isogloss import bundle, layout
from isogloss.engine.needs import SUBMIT_HOST
from isogloss.store.job import Job, closure

DUE, JOB = "due", "job"
_SHARED_STEPS = ("data/steps", "model/steps", "analyses/summary", "paper")
VARIANT_MARK = "__"  # separates the variant from the rule in a rule's name


class Scope(NamedTuple):
    """The study or variant that a rule belongs to."""

    variant: str | None
    seed: int
    reuse: list[str]
    values: Mapping[str, Sequence[str]]  # each wildcard's values, excluding series' checkpoints


class _Wildcards(dict[str, str]):
    __getattr__ = dict.__getitem__


@cache
def _template(pattern: str) -> str:
    """Return a path pattern without its wildcards' constraints, so that `format` can fill it in."""
    return str(WILDCARD_REGEX.sub(r"{\g<name>}", pattern))


def _expanded(value: Any, wildcards: dict[str, str]) -> Any:
    """Fill in an input or a param as Snakemake does, but without its slow file objects."""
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


def _wildcard_names(rule: Any) -> list[str]:
    return re.findall(r"{(\w+)}", _template(str(rule.output[0]))) if rule.output else []


def _module_of(rule: str, rule_file: str) -> str:
    """Return the module named like the rule, from its rule file's analysis or from the shared steps."""
    for folder in (f"analyses/{rule_file}", *_SHARED_STEPS):
        if (bundle.PACKAGE / folder / f"{rule}.py").is_file():
            return f"isogloss.{folder.replace('/', '.')}.{rule}"
    raise WorkflowError(
        f"Rule {rule} has no step. Write analyses/{rule_file}/{rule}.py, or give it a `code`."
    )


class _Rule:
    def __init__(self, rule: Any) -> None:
        self.rule = rule
        self.inputs, self.outputs, self.params = (
            _named(rule, part) for part in ("input", "output", "params")
        )
        self.due = self.inputs.pop(DUE)
        del self.params[JOB]
        self.wildcards = _wildcard_names(rule)


class Rules:
    """The rules of a workflow that run a step. Ask for jobs only after the whole Snakefile has been read."""

    def __init__(self, workflow: Any) -> None:
        # A large DAG has millions of live objects, which makes garbage collections slow.
        gc.set_threshold(200_000)
        self._workflow = workflow
        self._places: dict[str, tuple[_Rule, dict[str, str]] | None] = {}
        self._jobs: dict[tuple[str, ...], Job] = {}

    @cached_property
    def _rules(self) -> dict[str, _Rule]:
        return {rule.name: _Rule(rule) for rule in self._workflow.rules if _is_keyed(rule)}

    @cached_property
    def _patterns(self) -> dict[str | None, list[tuple[_Rule, Any]]]:
        """Each output pattern with its rule, by file name, or under None if that name has a wildcard."""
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
        """Return the job that writes this path, if any does."""
        place = self._place(path)
        return place and self.job(place[0].rule.name, place[1])

    def complete(
        self,
        declared: Any,
        due: Callable[[], Any],
        submission: Callable[[Job], str],
        priority: Callable[[Job], float],
    ) -> None:
        """Give each rule the directives that `use rule` cannot inherit from a template, unless it has them.

        These are the input `due`, a `priority`, and a `step`, `code` and `log` derived from the rule's name.
        A rule's own `input` replaces its template's, and `localrule` is never inherited. `declared` is the
        Snakefile's `rules` object.
        """
        in_use = set(self._workflow.rules)
        for name, proxy in declared._rules.items():
            if (rule := proxy.rule) not in in_use or rule.params.get(JOB) is None:
                continue
            if rule.params.get("step") is None:
                rule.set_params(step=name)
            if rule.output and rule.params.get("code") is None:
                rule.set_params(code=_module_of(name, Path(str(rule.snakefile)).stem))
            if not rule.log:
                folders = [rule.params.get("step"), *(f"{{{each}}}" for each in _wildcard_names(rule))]
                rule.log_modifier = rule.output_modifier or self._workflow.modifier.path_modifier
                rule.set_log(f"{layout.LOGS.joinpath(*folders)}.log")
            if rule.output and not _is_keyed(rule):
                rule.set_input(due=due())
            if rule.output and rule.ruleinfo.group and not callable(rule.group):
                rule.group = partial(self._group_of, rule.name, submission)
            if rule.output and not rule.priority:
                rule.priority = partial(self._priority_of, rule.name, priority)
            # A submission runs its members itself. Otherwise each would take an srun and a Snakemake.
            if SUBMIT_HOST in rule.resources or self._workflow.remote_exec:
                self._workflow.localrules(rule.name)

    def _group_of(self, name: str, submission: Callable[[Job], str], wildcards: Any) -> str:
        group = submission(self.job(name, wildcards))
        # Snakemake does the same for a group with wildcards. It makes the profile's `group-components` apply.
        self._workflow.parent_groupids[group] = "submission"
        return group

    def _priority_of(self, name: str, priority: Callable[[Job], float], wildcards: Any) -> float:
        return priority(self.job(name, wildcards))

    def request(self, job: Job) -> tuple[int, int]:
        """Return the minutes and megabytes that the job asks for if it computes, after `--set-resources`."""
        resources, wildcards = self._rules[job.rule].rule.resources, _Wildcards(job.wildcards)
        given = {"attempt": self._workflow.attempt, "input": (), "threads": 1, "rulename": None}
        minutes, megabytes = (
            resources[name].evaluate(wildcards, **given).value if name in resources else 0
            for name in ("runtime", "mem_mb")
        )
        return int(minutes), int(megabytes)

    def name_of(self, due: Any) -> str:
        """Return the name of the rule that has this function as its input `due`."""
        return next(name for name, rule in self._rules.items() if rule.due is due)

    def job(self, name: str, wildcards: Mapping[str, str]) -> Job:
        rule = self._rules[name]
        bound = {each: wildcards[each] for each in rule.wildcards}
        if (label := (name, *bound.values())) not in self._jobs:
            self._jobs[label] = self._read(rule, bound)
        return self._jobs[label]

    def every_job(self) -> Iterator[Job]:
        """Yield all jobs, in the order of their rules.

        For a series' checkpoint, only the jobs whose outputs some rule reads are included, with their
        downloads.
        """
        sought: dict[str, list[Job]] = {}
        inputs = (each for rule in self._rules.values() for each in rule.inputs.values())
        read = closure(self.maker, (path for each in inputs for path in getattr(each, "of_steps", ())))
        for job in dict.fromkeys([*read, *closure(self.maker, filter(None, (job.refetch for job in read)))]):
            if "model" in job.wildcards:
                sought.setdefault(job.rule, []).append(job)
        for name, rule in self._rules.items():
            yield from sought.get(name, ())
            for chosen in product(*(rule.due.scope.values[each] for each in rule.wildcards)):
                yield self.job(name, dict(zip(rule.wildcards, chosen, strict=True)))

    def targets(self) -> dict[str, list[str]]:
        """Return the files of each target, which is a rule that only lists files."""
        gathering = (
            rule
            for rule in self._workflow.rules
            if not (rule.output or rule.shellcmd or VARIANT_MARK in rule.name)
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
        """Return the files that Snakemake makes when it is given these names of rules and files."""
        named = {rule.name: list(map(str, rule.output)) for rule in self._workflow.rules} | self.targets()
        return [path for target in targets for path in named.get(target, [os.path.relpath(target)])]

    def _roles(self, name: str, paths: Any, own: Mapping[str, str]) -> dict[str, str]:
        """Return a role name for each file of one input.

        A file in a list is named by the wildcards of the job that makes it, apart from those in `own`.
        """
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
        scope, group = source.due.scope, _expanded(rule.ruleinfo.group, wildcards)
        refetch, after, spared_by = (
            path and layout.in_variant(scope.variant, _expanded(path, wildcards))
            for path in (source.due.refetch, source.due.after, source.due.spared_by)
        )
        declared = rule.ruleinfo.resources[1] if rule.ruleinfo.resources else {}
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
            estimate=getattr(declared.get("mem_mb"), "estimate", None),
            variant=scope.variant,
            seed=scope.seed,
            reuse=scope.reuse,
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
            if scope.variant and is_callable(value):  # Snakemake has prefixed the other inputs already
                move = partial(layout.in_variant, scope.variant)
                paths = move(paths) if isinstance(paths, str) else list(map(move, paths))
            for role, path in self._roles(name, paths, wildcards).items():
                (outline.inputs if self._place(path) else outline.files)[role] = path
        return outline


def load_workflow(snakefile: Path, config: dict[str, Any]) -> Any:
    """Read the Snakefile and run nothing. This writes to neither the study nor the home folder."""
    workflow = Workflow(
        config_settings=types.ConfigSettings(config=config),
        resource_settings=types.ResourceSettings(),
        workflow_settings=types.WorkflowSettings(),
        storage_settings=types.StorageSettings(shared_fs_usage=frozenset()),
        deployment_settings=types.DeploymentSettings(),
        logger_manager=SimpleNamespace(get_logfile=list),  # `onstart:` calls this
    )
    workflow.include(snakefile)
    return workflow
