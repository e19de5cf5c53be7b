"""Finds the faults in a study's monitors before any job runs. It never quotes a labelled sentence."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from isogloss.analyses.monitors.plan import corpus, monitors_of, readings
from isogloss.data.files.direction_files import read_direction
from isogloss.data.files.labelled_files import read_labelled
from isogloss.data.labelled import (
    LEAST_EXAMPLES,
    LEAST_PARALLEL,
    PARALLEL,
    Sentence,
    detected_labels,
    require_width,
)
from isogloss.data.monitor_sentences import choose_sentences
from isogloss.engine.dag import Jobs
from isogloss.errors import UserError
from isogloss.names import counted
from isogloss.review.data import Findings
from isogloss.seeds import HELD_OUT, TRAINING
from isogloss.store.extracts import is_extract
from isogloss.study.origins import user_path

Chosen = dict[tuple[str, str], list[Sentence]]  # by language and part
_MOST_LISTED = 8


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_MOST_LISTED]) + (", …" if names[_MOST_LISTED:] else "")


def _read(jobs: Jobs, name: str, found: Findings) -> Chosen:
    """Read the user's files and, of a public source, the training language's labels."""
    monitor, read, chosen = jobs.study.monitors[name], cache(read_labelled), {}
    by_reading = {
        (j.wildcards["language"], j.wildcards["part"]): j for j in jobs.of("monitor_sentences", monitor=name)
    }
    for code, part in readings(jobs.study, name):
        job = by_reading[code, part]
        if job.files or (code == monitor.train and part in (TRAINING, HELD_OUT)):
            chosen[code, part], warnings = choose_sentences(
                job.settings, job.file_paths, job.options["mirror"], read
            )
            found.warnings += [f"{job.files['file']} ({code}): {each}" for each in warnings]
    if isinstance(monitor.files, str):
        settings = by_reading[monitor.train, HELD_OUT].settings
        whole = read(
            user_path(monitor.files), monitor.encoding, tuple(settings["own_format"]["columns"].items())
        )
        used = [whole.of(code) for code in jobs.study.codes]
        if unused := sorted(
            code for code, rows in whole.by_language.items() if not any(rows is each for each in used)
        ):
            found.warnings.append(
                f"{monitor.files} has rows in {_listed(unused)}, which are not read. Add those to "
                "`languages`."
            )
    return chosen


def _shortfalls(name: str, chosen: Chosen, labels: list[str], has_one_file: bool) -> Iterator[str]:
    for (code, part), sentences in chosen.items():
        counts = Counter(each.label for each in sentences)
        if part == PARALLEL and len(sentences) < LEAST_PARALLEL:
            yield (
                f"{name}: `{code}` has {counted(len(sentences), 'parallel sentence')}, so it gets no "
                f"forecast. Give at least {LEAST_PARALLEL}; 64 is better."
            )
        scarce = [
            each for each in labels if min(counts[each], counts.total() - counts[each]) < LEAST_EXAMPLES
        ]
        if part == HELD_OUT and scarce and (sentences or not has_one_file):
            yield (
                f"{name}: `{code}` has too few held-out examples to measure `{scarce[0]}`: "
                f"{counts[scarce[0]]} with that label and {counts.total() - counts[scarce[0]]} without. Give "
                f"at least {LEAST_EXAMPLES} of each, with the labels of the training language."
            )


def _review_monitor(jobs: Jobs, name: str, found: Findings) -> None:
    monitor, chosen = jobs.study.monitors[name], _read(jobs, name, found)
    if monitor.vector:
        _, notes = read_direction(user_path(monitor.vector), monitor.layer or 0)
        found.warnings += [f"{monitor.vector}: {note}" for note in notes]
    own = {
        part: [each.label for each in chosen[monitor.train, part]]
        for part in (TRAINING, HELD_OUT)
        if (monitor.train, part) in chosen
    }
    labels, rare = detected_labels(name, monitor.detected, *own.values())
    if rare:
        found.warnings.append(
            f"{name}: too few sentences are {_listed(rare)}, so those get no monitor. Add some."
        )
    found.warnings += _shortfalls(name, chosen, labels, isinstance(monitor.files, str))
    if lacking := [code for code in jobs.study.codes if code != monitor.train and not corpus(monitor, code)]:
        found.notes.append(
            f"{name}: no parallel text has {_listed(lacking)}. Give it `parallel` files for a forecast."
        )
    found.rows[f"The monitor {name} reads:"] = [
        f"{code}, {part}: {counted(len(sentences), 'sentence')}"
        + "".join(
            f", {n} {label[:40]}"
            for label, n in Counter(each.label for each in sentences).most_common()
            if label
        )
        for (code, part), sentences in chosen.items()
        if sentences
    ]


def review_monitors(jobs: Jobs, found: Findings) -> None:
    for name, monitor in sorted(jobs.study.monitors.items()):
        if not any(map(is_extract, monitor.own_files)):
            _review_monitor(jobs, name, found)


def review_fit(jobs: Jobs, model: str) -> None:
    """Refuse a layer that the model lacks, and a vector of another width. It reads no weights."""
    monitors = monitors_of(jobs.study, model)
    numbered = {name: [n for n in each.layers_read if isinstance(n, int)] for name, each in monitors.items()}
    if not any(numbered.values()):
        return
    from isogloss.model.architecture import read_config
    from isogloss.model.hub import locate_model

    checkpoint = locate_model(jobs.one("fetch_model", model=model).settings, weights=False)
    config = read_config(checkpoint.weights.folder()).get_text_config()
    depth, width = (getattr(config, name, None) for name in ("num_hidden_layers", "hidden_size"))
    for name, monitor in monitors.items():
        if monitor.vector and width:
            require_width(name, len(read_direction(user_path(monitor.vector), monitor.layer or 0)[0]), width)
        if depth and (last := max(numbered[name], default=0)) > depth:
            raise UserError(
                f"The monitor `{name}` reads layer {last}, and this model has {depth}. Give one up to that."
            )
