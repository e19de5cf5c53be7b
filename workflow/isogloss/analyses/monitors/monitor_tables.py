"""Applies each monitor in every language, and compares what is measured with what was forecast."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import stats

from isogloss.analyses.monitors import names, predictors
from isogloss.analyses.monitors.draws import Drawn, Weights, cells, interval, mean_over, with_intervals
from isogloss.analyses.monitors.languages import Language, Outcome, Pairs
from isogloss.analyses.monitors.monitor_fit import CHOICE_COLUMNS
from isogloss.analyses.monitors.parts import Part
from isogloss.data.labelled import PARALLEL
from isogloss.data.public.sources import NTREX
from isogloss.geometry.arrays import Floats
from isogloss.geometry.monitoring import kind_gap
from isogloss.geometry.resampling import LEVEL
from isogloss.seeds import HELD_OUT
from isogloss.step import Step
from isogloss.storage.monitors import read_probes
from isogloss.storage.tables import Row, read_table, write_table

_NUMBERS = (
    *("fails", "forecast_fails"),
    *with_intervals(*names.MEASURES, "layer0_auc"),
    "permuted_auc",
    "forecast",
    *with_intervals(*(f"forecast_{name}" for name in names.MEASURES)),
    *with_intervals(*(f"corrected_{name}" for name in names.MEASURES[1:]), "labelled_balanced_accuracy"),
    *with_intervals("forecast_corrected_balanced_accuracy"),
)
_COLUMNS = {
    "monitors": (
        *("monitor", "label", "language", "layer", "estimator", "n", "n_positive", *_NUMBERS, "threshold"),
        *("language_threshold", "parallel_text", "n_parallel", "kind_gap", "intercept", "slope", "noise"),
    ),
    "monitor_languages": (
        *("monitor", "language", "n", "n_labels", *_NUMBERS),
        *(*names.RIVALS, "unknown_share", "n_cut"),
    ),
    "monitor_forecasts": predictors.COLUMNS,
    "monitor_summary": ("monitor", "measure", "n_languages", "value", "low", "high"),
    "monitor_choices": CHOICE_COLUMNS,
    "monitor_mistakes": (
        *("monitor", "label", "language", "mistake"),
        *("place", "true_label", "score", "margin", "text"),
    ),
    "monitor_warnings": ("monitor", "language", "warning"),
}
_FORETOLD = ("balanced_accuracy", "auc")

Outcomes = dict[str, Outcome]  # of one language, by label


def _widened(row: dict[str, Any]) -> dict[str, Any]:
    """Widen each rate's interval to at least Wilson's, since a bootstrap of 0 misses in 10 has no width."""
    counts = {
        "miss_rate": row.get("n_positive", 0),
        "false_alarm_rate": row.get("n", 0) - row.get("n_positive", 0),
    }
    for name, count in ((prefix + name, counts[name]) for prefix in ("", "corrected_") for name in counts):
        if name in row:
            low, high = stats.binomtest(round(row[name] * count), count).proportion_ci(1 - LEVEL, "wilson")
            row |= {
                f"{name}_low": min(row[f"{name}_low"], low),
                f"{name}_high": max(row[f"{name}_high"], high),
            }
    return row


def _over_labels(own: Outcomes, reference: Outcomes) -> tuple[Drawn, int]:
    """Return the mean over the labels that are measured here, or over all if none is, and their number."""
    labels = [label for label in own if "auc" in own[label].drawn] or list(own)
    trained = mean_over(reference[label].drawn for label in labels)
    drawn = mean_over(own[label].drawn for label in labels)
    return drawn | {f"training_{name}": trained[name] for name in names.MEASURES}, len(labels)


def _what_fails(drawn: Drawn, as_it_is: str, at_own_threshold: str) -> str | None:
    """Return what fails in a language, or None if that is not known.

    A monitor holds if it is significantly above chance, and nearly as accurate as in its training language.
    """
    if as_it_is not in drawn:
        return None
    if interval(drawn["training_auc"])[1] <= 0.5:
        return names.EVERYWHERE
    least = drawn["training_balanced_accuracy"][0] - names.TOLERANCE
    for name, fault in ((as_it_is, names.NOTHING), (at_own_threshold, names.THRESHOLD)):
        value, low, _ = interval(drawn[name])
        if value >= least and low > 0.5:
            return fault
    return names.DIRECTION


def _judged(drawn: Drawn) -> dict[str, Any]:
    """Return the cells of these numbers, with what fails by measurement and by forecast."""
    return cells(drawn) | {
        "fails": _what_fails(drawn, "balanced_accuracy", "labelled_balanced_accuracy"),
        "forecast_fails": _what_fails(
            drawn, "forecast_balanced_accuracy", "forecast_corrected_balanced_accuracy"
        ),
    }


def _summary(others: list[Drawn], reference: Drawn) -> Iterator[Row]:
    """Yield the training language's numbers, and the means over the other languages that have each."""
    compared = []
    for drawn in others:
        own = dict(drawn)
        if "auc" in drawn:
            accuracy, with_labels = drawn["balanced_accuracy"], drawn["labelled_balanced_accuracy"]
            own["lost_to_threshold"] = with_labels - accuracy
            own["lost_to_direction"] = drawn["training_balanced_accuracy"] - with_labels
            if "corrected_balanced_accuracy" in drawn:
                own["won_back"] = drawn["corrected_balanced_accuracy"] - accuracy
        compared.append({name: values for name, values in own.items() if not name.startswith("training_")})
    trained = {
        f"training_{name}": reference[name] for name in (*names.MEASURES, "layer0_auc", "permuted_auc")
    }
    for name, values in (trained | mean_over(compared)).items():
        count = 1 if name in trained else sum(name in each for each in compared)
        row = dict(
            zip(("value", "low", "high"), interval(values)[: 1 if "permuted" in name else 3], strict=False)
        )
        yield {"measure": name, "n_languages": count, **row}


def _by_label(own: Outcomes, prefix: str = "") -> Floats:
    return np.array(
        [[each.drawn.get(prefix + name, [np.nan])[0] for name in _FORETOLD] for each in own.values()]
    )


class _Monitor:
    def __init__(self, step: Step, name: str, weights: Weights) -> None:
        self._step, self._name, self._weights = step, name, weights
        self._settings = step.settings["monitors"][name]
        self._probes, _ = read_probes(step.inputs[f"probes/{name}"])
        self._references = {
            part: self._part(self._settings["train"], part) for part in (HELD_OUT, PARALLEL, NTREX)
        }
        labelled, layers = self._references[HELD_OUT], {probe.layer for probe in self._probes.values()}
        self._gaps = {
            corpus: max(kind_gap(labelled.states[layer], part.states[layer]) for layer in layers)
            for corpus in (PARALLEL, NTREX)
            if labelled and (part := self._references[corpus]) and len(part) > 1
        }
        self._rivals = {row.pop("language"): row for row in read_table(step.inputs[f"rivals/{name}"])}

    def _part(self, code: str, part: str) -> Part | None:
        roles = [f"{kind}/{self._name}/{code}/{part}" for kind in ("labels", "states", "texts")]
        return Part(*map(self._step.inputs.__getitem__, roles)) if roles[0] in self._step.inputs else None

    def _language(self, code: str) -> Language:
        reference = self._references[HELD_OUT]
        assert reference is not None  # the fit has refused a training language without labels
        if code == self._settings["train"]:
            return Language(reference, None, reference, self._weights)
        pairs = None
        for corpus in (PARALLEL, NTREX):
            own, original = self._part(code, corpus), self._references[corpus]
            if own is not None and original is not None:
                pairs = Pairs("own" if corpus == PARALLEL else corpus, own, original, self._gaps.get(corpus))
        return Language(self._part(code, HELD_OUT), pairs, reference, self._weights)

    def _label_rows(
        self, code: str, language: Language, outcomes: Outcomes, reference: Outcomes
    ) -> Iterator[tuple[str, Row]]:
        for label, probe in self._probes.items():
            named = {"label": label, "language": code}
            fitted = {"layer": probe.layer, "estimator": probe.estimator, "threshold": probe.threshold}
            drawn, _ = _over_labels({label: outcomes[label]}, reference)
            yield "monitors", _widened(named | fitted | outcomes[label].facts | _judged(drawn))
            for row in language.mistakes(probe, self._settings["is_shown"]):
                yield "monitor_mistakes", {**named, **row}

    def rows(self) -> Iterator[tuple[str, Row]]:
        """Yield each row with its table's name. One language's states are held at a time."""
        train, means, foretold = self._settings["train"], {}, {}
        reference: Outcomes = {}
        for code in sorted(self._step.settings["languages"], key=lambda code: code != train):
            language = self._language(code)
            outcomes = {label: language.outcome(probe) for label, probe in self._probes.items()}
            reference = reference or outcomes
            yield from self._label_rows(code, language, outcomes, reference)
            means[code], count = _over_labels(outcomes, reference)
            rivals = {name: float(value) for name, value in self._rivals.get(code, {}).items() if value}
            row = next(iter(outcomes.values())).facts | {"language": code, "n_labels": count}
            yield "monitor_languages", row | _judged(means[code]) | rivals | language.tokenised()
            if code != train and "auc" in means[code]:
                forecast = _by_label(outcomes, "forecast_") if row["forecast"] == names.OK else None
                foretold[code] = predictors.Foretold(
                    _by_label(outcomes), forecast, _by_label(reference), rivals
                )
        trained = means.pop(train)
        yield from (("monitor_summary", row) for row in _summary(list(means.values()), trained))
        weights = dict(zip(foretold, self._weights.of("languages", foretold).T, strict=True))
        yield from (("monitor_forecasts", row) for row in predictors.predictor_rows(foretold, weights))
        yield from (
            ("monitor_choices", row) for row in read_table(self._step.inputs[f"choices/{self._name}"])
        )
        for role, path in sorted(self._step.each(f"warnings/{self._name}").items()):
            yield from (
                ("monitor_warnings", row | {"language": role.split("/")[0]}) for row in read_table(path)
            )


def run(step: Step) -> None:
    weights, tables = Weights(step.settings["seed"], step.settings["resamples"]), defaultdict(list)
    for name in step.settings["monitors"]:
        for table, row in _Monitor(step, name, weights).rows():
            tables[table].append({**dict.fromkeys(_COLUMNS[table]), **row, "monitor": name})
    for table, columns in _COLUMNS.items():
        write_table(step.outputs[table], columns, tables[table])
