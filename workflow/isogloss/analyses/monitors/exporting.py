"""Gathers one fitted monitor, with each language's threshold, for `export-monitor`, the API and the audit."""

from collections.abc import Mapping
from pathlib import Path

from isogloss.analyses.monitors.names import DIRECTION, EVERYWHERE, OK
from isogloss.data.files.labelled_files import label_name
from isogloss.errors import UserError
from isogloss.storage.monitors import ExportedMonitor, read_probes
from isogloss.storage.tables import read_table
from isogloss.study.config import Study

SOURCES = {"probes": "monitor_fit", "monitors": "monitor_tables"}  # the outputs that it is taken from


def model_for(study: Study, name: str, model: str | None) -> str:
    """Return the model that was asked for, or the monitor's only one."""
    if name not in study.monitors:
        remedy = (
            f"Give one of {', '.join(study.monitors)}."
            if study.monitors
            else "Add `monitors:` to its config."
        )
        raise UserError(f"The study has no monitor {name}. {remedy}")
    models = study.monitors[name].models or list(study.models)
    if model not in models and (model or len(models) > 1):
        raise UserError(f"Give the model too, as one of {', '.join(models)}.")
    return model or models[0]


def gather_monitor(files: Mapping[str, Path], name: str, label: str | None) -> ExportedMonitor:
    """Return the monitor `name` for one label. `files` maps each key of `SOURCES` to its path."""
    probes, reading = read_probes(files["probes"])
    chosen = next(iter(probes)) if label is None and len(probes) == 1 else label_name(label)
    if chosen not in probes:
        raise UserError(f"Give the label to detect, as one of {', '.join(probes)}.")
    probe = probes[chosen]
    rows = [row for row in read_table(files["monitors"], monitor=name) if row["label"] == chosen]
    corrected = {row["language"]: float(row["language_threshold"]) for row in rows if row["forecast"] == OK}
    about = {
        "monitor": name,
        "label": chosen,
        "layer": probe.layer,
        "estimator": probe.estimator,
        "threshold": probe.threshold,
        "thresholds": {row["language"]: probe.threshold for row in rows} | corrected,
        "corrected": sorted(corrected),
        "failing": sorted(
            row["language"]
            for row in rows
            if (row["fails"] or row["forecast_fails"]) in (DIRECTION, EVERYWHERE)
        ),
    }
    return ExportedMonitor(probe.direction, about | reading)
