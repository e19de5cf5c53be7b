"""One monitor in one language: its measured rates, its forecast, and its worst mistakes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rankdata

from isogloss.analyses.monitors import names
from isogloss.analyses.monitors.draws import Drawn, Weights
from isogloss.analyses.monitors.parts import Part
from isogloss.data.labelled import LEAST_EXAMPLES, LEAST_PARALLEL
from isogloss.geometry.arrays import Floats, Ints, Mask
from isogloss.geometry.auc import auc
from isogloss.geometry.monitoring import Line, error_rates, weighted_auc, weighted_mean, wording_variance
from isogloss.geometry.resampling import correlation
from isogloss.storage.monitors import Probe

_MOST_KIND_GAP = 0.1  # docs/findings.md has the gaps that were measured
_LEAST_LENGTH_AGREEMENT = 0.3
_WORST = 3  # mistakes of each kind that are listed


class Outcome(NamedTuple):
    """The results for one label in one language."""

    drawn: Drawn
    facts: dict[str, Any]  # the cells that have no interval


def _scores(part: Part, probe: Probe) -> Floats:
    return part.states[probe.layer] @ probe.direction


def _rates(
    scores: Floats, is_positive: Mask, threshold: float | Floats, weights: Floats, prefix: str = ""
) -> Drawn:
    """Return the rates that have enough examples. With positives alone, only misses can be measured."""
    has_positive, has_others = (side.sum() >= LEAST_EXAMPLES for side in (is_positive, ~is_positive))
    with np.errstate(invalid="ignore"):
        misses, false_alarms = error_rates(scores, is_positive, threshold, weights)
    measured = {
        "miss_rate": (misses, has_positive),
        "false_alarm_rate": (false_alarms, has_others),
        "balanced_accuracy": (1 - (misses + false_alarms) / 2, has_positive and has_others),
    }
    return {prefix + name: values for name, (values, is_measured) in measured.items() if is_measured}


@dataclass(frozen=True)
class Pairs:
    """The sentences that a language's parallel text and the training language's have in common."""

    corpus: str
    own: Part
    reference: Part
    gap: float | None  # between the training language's parallel sentences and its labelled ones

    @cached_property
    def places(self) -> tuple[Ints, Ints]:
        _, own, reference = np.intersect1d(
            self.own.column("group"), self.reference.column("group"), return_indices=True
        )
        return own, reference

    @cached_property
    def length_agreement(self) -> float | None:
        """Return the rank correlation of sentence lengths, which is low if the lines are misaligned."""
        sides = zip((self.own, self.reference), self.places, strict=True)
        return correlation(*(rankdata([len(part.texts[n]) for n in places]) for part, places in sides))

    @cached_property
    def fault(self) -> str | None:
        if len(self.places[0]) < LEAST_PARALLEL:
            return names.TOO_FEW
        copies = [self.own.texts[a] == self.reference.texts[b] for a, b in zip(*self.places, strict=True)]
        if np.mean(copies) > 0.5:
            return names.UNTRANSLATED
        if (self.gap or 0) > _MOST_KIND_GAP:
            return names.OTHER_KIND
        agreement = self.length_agreement
        return names.NOT_ALIGNED if agreement is not None and agreement < _LEAST_LENGTH_AGREEMENT else None


class Language:
    """Scores monitors in one language. `labelled` and `reference` are its and the trained one's test sets."""

    def __init__(self, labelled: Part | None, pairs: Pairs | None, reference: Part, weights: Weights) -> None:
        self._labelled, self._pairs, self._reference = labelled, pairs, reference
        self._weights = weights.of("labelled", labelled.column("group") if labelled else ())
        self._reference_weights = weights.of("labelled", reference.column("group"))
        self._pair_weights = weights.of(
            "parallel", pairs.own.column("group")[pairs.places[0]] if pairs else ()
        )

    def _measured(self, part: Part, probe: Probe, line: Line | None) -> Drawn:
        scores, is_positive, weights = (
            _scores(part, probe),
            part.column("label") == probe.label,
            self._weights,
        )
        drawn = _rates(scores, is_positive, probe.threshold, weights)
        if line:
            drawn |= _rates(scores, is_positive, line.carried(probe.threshold), weights, "corrected_")
        if "balanced_accuracy" not in drawn:
            return drawn
        midway = (
            sum(weighted_mean(scores[side], weights[:, side]) for side in (is_positive, ~is_positive)) / 2
        )
        permuted = probe.permuted @ part.states[probe.layer].T
        return drawn | {
            "auc": weighted_auc(scores, is_positive, weights),
            "labelled_balanced_accuracy": _rates(scores, is_positive, midway, weights)["balanced_accuracy"],
            "layer0_auc": weighted_auc(part.states[0] @ probe.at_layer0, is_positive, weights),
            # Its randomness comes from the permuted fits, so it has no bootstrap draws.
            "permuted_auc": np.full(
                2, np.mean([auc(each[~is_positive], each[is_positive]) for each in permuted])
            ),
        }

    def _in_training(self, probe: Probe) -> tuple[Floats, Mask]:
        return _scores(self._reference, probe), self._reference.column("label") == probe.label

    def _forecast(self, probe: Probe, line: Line) -> Drawn:
        held_out, weights = self._in_training(probe), self._reference_weights
        misses, false_alarms = line.error_rates(*held_out, probe.threshold, weights)
        corrected = line.error_rates(*held_out, line.carried(probe.threshold), weights)
        return {
            "forecast_auc": line.auc(*held_out, weights),
            "forecast_balanced_accuracy": 1 - (misses + false_alarms) / 2,
            "forecast_miss_rate": misses,
            "forecast_false_alarm_rate": false_alarms,
            "forecast_corrected_balanced_accuracy": 1 - np.add(*corrected) / 2,
        }

    def _line(self, probe: Probe) -> tuple[Line | None, dict[str, Any]]:
        """Return the line through the parallel sentences' scores, unless it cannot be trusted."""
        if self._labelled is self._reference or (pairs := self._pairs) is None:
            return None, {
                "forecast": names.TRAINED_IN if self._labelled is self._reference else names.NO_TEXT
            }
        facts = {"parallel_text": pairs.corpus, "n_parallel": len(pairs.places[0]), "kind_gap": pairs.gap}
        if pairs.fault:
            return None, facts | {"forecast": pairs.fault}
        own, reference = (
            _scores(pairs.own, probe)[pairs.places[0]],
            _scores(pairs.reference, probe)[pairs.places[1]],
        )
        line = Line.fit(reference, own, self._pair_weights, wording_variance(*self._in_training(probe)))
        facts |= {"intercept": line.intercept[0], "slope": line.slope[0], "noise": line.noise[0]}
        threshold = line.carried(probe.threshold)[0]
        return line, facts | {"forecast": names.OK, "language_threshold": threshold}

    def outcome(self, probe: Probe) -> Outcome:
        line, facts = self._line(probe)
        facts = {"language_threshold": probe.threshold} | facts
        drawn = self._measured(self._labelled, probe, line) if self._labelled else {}
        if self._labelled:
            facts |= {
                "n": len(self._labelled),
                "n_positive": (self._labelled.column("label") == probe.label).sum(),
            }
        return Outcome(drawn | (self._forecast(probe, line) if line else {}), facts)

    def mistakes(self, probe: Probe, is_shown: bool) -> Iterator[Mapping[str, Any]]:
        """Yield the misses and the false alarms that lie furthest on the wrong side of the threshold."""
        if not (part := self._labelled):
            return
        scores, labels, places = _scores(part, probe), part.column("label"), part.column("place")
        is_positive, spread = labels == probe.label, _scores(self._reference, probe).std() or 1
        is_wrong, margins = (
            (scores > probe.threshold) != is_positive,
            np.abs(scores - probe.threshold) / spread,
        )
        for kind, side in (("miss", is_positive), ("false_alarm", ~is_positive)):
            for at in sorted(np.flatnonzero(is_wrong & side), key=lambda at: -margins[at])[:_WORST]:
                row = {"mistake": kind, "place": places[at], "true_label": labels[at], "score": scores[at]}
                yield row | {"margin": margins[at], "text": part.texts[at] if is_shown else None}

    def tokenised(self) -> dict[str, Any]:
        """Return the share of unknown tokens in the language's sentences, and how many sentences were cut."""
        parts = [part for part in (self._labelled, self._pairs and self._pairs.own) if part]
        if not parts:
            return {}
        tokens, unknown = (
            np.concatenate([part.stored(name) for part in parts]) for name in ("tokens", "unknown")
        )
        return {
            "unknown_share": unknown.sum() / max(tokens.sum(), 1),
            "n_cut": (tokens > parts[0].stored("room")).sum(),
        }
