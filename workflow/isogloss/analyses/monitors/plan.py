"""Which sentences each monitor reads in each language, as the settings and files of its rules."""

from pathlib import Path
from typing import Any

from isogloss.data.labelled import PARALLEL
from isogloss.data.public.labelled import SIB200_FILES
from isogloss.data.public.sources import NTREX, SIB200, Pin, find_entry, find_pin
from isogloss.seeds import HELD_OUT, TRAINING
from isogloss.study.config import Study
from isogloss.study.monitors import Monitor
from isogloss.study.origins import user_path

Reading = tuple[str, str]  # a language, and a part of its sentences


def monitors_of(study: Study, model: str) -> dict[str, Monitor]:
    return {name: each for name, each in sorted(study.monitors.items()) if model in (each.models or [model])}


def _labelled_file(monitor: Monitor, code: str) -> str | None:
    return monitor.files.get(code) if isinstance(monitor.files, dict) else monitor.files


def _may_have_labels(monitor: Monitor, code: str) -> bool:
    """Return whether a language may have labels. For a multilingual file, only the job can tell."""
    return bool(find_entry(monitor.source, code) if monitor.source else _labelled_file(monitor, code))


def corpus(monitor: Monitor, code: str) -> str | None:
    """Return the part that a language's forecast reads: the monitor's own parallel text, or else NTREX."""
    if isinstance(monitor.parallel, dict):
        has_own = code in monitor.parallel
    else:
        has_own = monitor.parallel is None and bool(monitor.source) and _may_have_labels(monitor, code)
    if has_own:
        return PARALLEL
    return NTREX if find_entry(NTREX, code) and find_entry(NTREX, monitor.train) else None


def readings(study: Study, name: str) -> list[Reading]:
    """Return every set of sentences that the model reads for a monitor."""
    monitor = study.monitors[name]
    found = {(code, HELD_OUT) for code in study.codes if _may_have_labels(monitor, code)}
    found |= set() if monitor.vector else {(monitor.train, TRAINING)}
    for code in study.codes:
        if code != monitor.train and (part := corpus(monitor, code)):
            found |= {(code, part), (monitor.train, part)}
    return sorted(found)


def paths(study: Study, name: str, folder: str, file: str, only_parallel: bool = False) -> list[str]:
    """Return this file of each of a monitor's readings, under the folder of a model or of all models."""
    wanted = (each for each in readings(study, name) if each[1] in (PARALLEL, NTREX) or not only_parallel)
    return [f"{folder}/monitors/{name}/{code}/{part}/{file}" for code, part in wanted]


def downloads(study: Study) -> list[str]:
    """Return what is read on the submit host: the sentences, and the user's vectors."""
    texts = [
        path for name in sorted(study.monitors) for path in paths(study, name, "results/cache", "texts.tsv")
    ]
    brought = (name for name, monitor in sorted(study.monitors.items()) if monitor.vector)
    return texts + [f"results/cache/monitors/{name}/vector.safetensors" for name in brought]


def fitted_on(monitor: Monitor) -> str:
    """Return the part that `monitor_fit` reads. A user's vector needs no training sentences."""
    return HELD_OUT if monitor.vector else TRAINING


def pin(monitor: Monitor, code: str, part: str) -> Pin | None:
    if part == NTREX:
        return find_pin(NTREX, code)
    if monitor.source is None or (part == PARALLEL and monitor.parallel):
        return None
    return find_pin(monitor.source, code, SIB200_FILES[part] if monitor.source == SIB200 else None)


def files(monitor: Monitor, code: str, part: str) -> dict[str, Path]:
    """Return the user's files that decide these sentences. The training language's show what to exclude."""
    parallel = monitor.parallel if isinstance(monitor.parallel, dict) else {}
    if part == PARALLEL and code in parallel:
        named = {"file": parallel[code], "reference": parallel[monitor.train]}
    elif part in (TRAINING, HELD_OUT) and (own := _labelled_file(monitor, code)):
        named = {"file": own, "reference": _labelled_file(monitor, monitor.train) or own}
        named |= {"parallel": parallel[monitor.train]} if parallel else {}
    else:
        named = {}
    return {role: user_path(text) for role, text in named.items()}


def own_format(monitor: Monitor) -> dict[str, Any] | None:
    """Return how the user's labelled files are read and split, or None for a public source."""
    if monitor.files is None:
        return None
    columns = monitor.columns.model_dump(exclude_none=True)
    by_language = {"language": "language"} if isinstance(monitor.files, str) else {}
    return {"columns": by_language | columns, "train": monitor.train, "is_fitted": not monitor.vector}


def described(study: Study, model: str) -> dict[str, dict[str, Any]]:
    """Return what the tables need to know of each of a model's monitors."""
    return {
        name: {"train": each.train, "is_shown": each.is_shown}
        for name, each in monitors_of(study, model).items()
    }
