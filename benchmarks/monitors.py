"""Checks the monitors of a finished study on real weights, for docs/findings.md. It runs no job.

    python benchmarks/monitors.py STUDY
    python benchmarks/monitors.py STUDY --exported sports.safetensors ko sw

The studies' configs are in benchmarks/monitor_studies. For each model and monitor, it prints the forecast's
errors on the languages on which it was chosen and on the others, also where the study withholds it, and how
far the directions are from scikit-learn's. With `--exported`, it applies a monitor of XLM-R by the lines in
docs/monitors.md, and prints their rates beside the table's.
"""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from isogloss.analyses.monitors.draws import Weights, interval
from isogloss.analyses.monitors.languages import Pairs
from isogloss.analyses.monitors.parts import Part
from isogloss.geometry.arrays import unit
from isogloss.geometry.monitoring import WORDING_SHARE, Line, weighted_mean, wording_variance
from isogloss.geometry.probe import WHITENED
from isogloss.seeds import HELD_OUT, TRAINING, stable_hash
from isogloss.storage.monitors import read_probes

SHARES = (0, WORDING_SHARE, 0.5)  # of the variance within labels, that is put down to wording
_MANUAL = Path(__file__).parents[1] / "docs/monitors.md"


def is_for_choosing(code: str) -> bool:
    """Two languages in five, with all their scripts. This was fixed before any result was seen."""
    return stable_hash(0, "split", code.split("-")[0]) % 5 < 2


class Results:
    """Of one monitor on one model, trained in English."""

    def __init__(self, study: Path, model: str, monitor: str, table: pd.DataFrame) -> None:
        self._sentences = study / "results/cache/monitors" / monitor
        self._states = study / "results/cache/models" / model / "monitors" / monitor
        self.probes, _ = read_probes(self._states / "probes.safetensors")
        self.table = table.set_index(["language", "label"])

    def part(self, code: str, part: str) -> Part:
        own = self._sentences / code / part
        return Part(own / "labels.tsv", self._states / code / part / "states.safetensors", own / "texts.tsv")


def _errors(results: Results) -> Iterator[dict[str, object]]:
    """Yield the forecast less the measurement, for each language, label and share."""
    english = results.part("en", HELD_OUT)
    for code, rows in results.table.dropna(subset=["auc", "parallel_text"]).groupby("language"):
        corpus = rows.parallel_text.iloc[0].replace("own", "parallel")
        pairs = Pairs(corpus, results.part(str(code), corpus), results.part("en", corpus), None)
        for label, probe in results.probes.items():
            held_out, own, original = (
                part.states[probe.layer] @ probe.direction for part in (english, pairs.own, pairs.reference)
            )
            own, original = own[pairs.places[0]], original[pairs.places[1]]
            is_positive, ones = english.column("label") == label, np.ones((1, len(english)))
            row = rows.loc[(code, label), :]
            measured = row[["balanced_accuracy", "auc"]].to_numpy(float)
            found = {"as in English": results.table.loc[("en", label), ["balanced_accuracy", "auc"]].tolist()}
            for share in SHARES:
                wording = wording_variance(held_out, is_positive) * share / WORDING_SHARE
                line = Line.fit(original, own, np.ones((1, len(own))), wording)
                rates = line.error_rates(held_out, is_positive, probe.threshold, ones)
                found[f"wording {share}"] = 1 - np.mean(rates), line.auc(held_out, is_positive, ones)[0]
            split = "choosing" if is_for_choosing(str(code)) else "reporting"
            for name, forecast in found.items():
                accuracy, auc = forecast - measured
                yield {"split": split, "forecast": name, "language": code, "accuracy": accuracy, "auc": auc}


def print_errors(results: Results) -> None:
    errors = pd.DataFrame(_errors(results))
    for (split, name), rows in errors.groupby(["split", "forecast"]):
        by_language = rows.accuracy.abs().groupby(rows.language).mean()
        weights = Weights(0, 999).of("languages", by_language.index)
        error = "{:.3f} ({:.3f} to {:.3f})".format(*interval(weighted_mean(by_language.to_numpy(), weights)))
        print(
            f"  {split:9} {len(by_language):3} languages, {name:13}: balanced accuracy {error}, "
            f"bias {rows.accuracy.mean():+.3f}, of a language's mean "
            f"{rows.groupby('language').accuracy.mean().abs().mean():.3f}; AUC {rows.auc.abs().mean():.3f}"
        )
    own, auc = (
        errors[errors.forecast == f"wording {WORDING_SHARE}"],
        results.table.auc.groupby("language").mean(),
    )
    order = (own.groupby("language").auc.mean() + auc).corr(auc, "spearman")
    print(f"  all languages: balanced accuracy {own.accuracy.abs().mean():.3f}; rank r with AUC {order:.2f}")
    both = results.table.dropna(subset=["auc", "forecast_auc"]).drop(columns="forecast")
    if len(both := both[[not is_for_choosing(code) for code, _ in both.index]]):
        is_held = both.balanced_accuracy.between(
            both.forecast_balanced_accuracy_low, both.forecast_balanced_accuracy_high
        )
        passed = both[both.forecast_fails == "nothing"]
        print(
            f"  reporting, {len(both)} rows: the forecast's interval holds {is_held.mean():.0%} of the "
            "measurements, and `forecast_fails` is `fails` in "
            f"{(both.fails == both.forecast_fails).mean():.0%}. "
            f"Of {len(passed)} that are forecast to hold, {(passed.fails != 'nothing').sum()} fail."
        )


def print_agreement(results: Results) -> None:
    training, gaps = results.part("en", TRAINING), []
    for label, probe in results.probes.items():
        theirs = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")
        theirs.fit(training.states[probe.layer], training.column("label") == label)
        direction = theirs.coef_[0] if probe.estimator == WHITENED else theirs.means_[1] - theirs.means_[0]
        gaps.append(np.linalg.norm(unit(direction) - probe.direction))
    print(f"  the unit directions are at most {max(gaps):.1e} from scikit-learn's")


def print_exported(study: Path, file: str, *codes: str) -> None:
    blocks = re.findall(r"```python\n(.*?)```", _MANUAL.read_text("utf-8"), re.DOTALL)
    (lines,) = (block for block in blocks if "isogloss" not in block)
    defined: dict[str, Any] = {}
    exec(lines.replace('"sports.safetensors"', repr(file)), defined)
    monitor, label = defined["about"]["monitor"], defined["about"]["label"]
    model = Path(json.loads(defined["about"]["sources"])["monitors"][0]).parts[-3]
    results = Results(study, model, monitor, _tables(study)[model].query("monitor == @monitor"))
    for code in codes:
        row, part = results.table.loc[(code, label), :], results.part(code, HELD_OUT)
        flags = np.array([defined["is_flagged"](text, code) for text in part.texts])
        is_positive = part.column("label") == label
        print(
            f"{code}: misses {1 - flags[is_positive].mean():.4f} (table {row.corrected_miss_rate:.4f}), "
            f"false alarms {flags[~is_positive].mean():.4f} (table {row.corrected_false_alarm_rate:.4f})",
            flush=True,
        )


def _tables(study: Path) -> dict[str, pd.DataFrame]:
    paths = sorted(study.glob("results/models/*/tables/monitors.tsv"))
    return {
        path.parts[-3]: pd.read_csv(path, sep="\t", keep_default_na=False, na_values="") for path in paths
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study", type=Path)
    parser.add_argument("--exported", nargs="+", help="a file, and then the languages to apply it in")
    asked = parser.parse_args()
    if asked.exported:
        print_exported(asked.study, *asked.exported)
        return
    for model, table in _tables(asked.study).items():
        for monitor, rows in table.groupby("monitor"):
            print(f"{model}, {monitor}: kind gap {rows.kind_gap.max():.3f}")
            print_errors(results := Results(asked.study, model, str(monitor), rows))
            print_agreement(results)


if __name__ == "__main__":
    main()
