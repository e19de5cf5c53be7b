"""The report on monitors."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from isogloss.analyses.monitors import names
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.lettering import isolated
from isogloss.names import counted
from isogloss.report.sections import (
    NO,
    PARTLY,
    UNMEASURED,
    YES,
    Answer,
    Bar,
    Highlight,
    Section,
    Summary,
    Topic,
    Widget,
    by_share,
    listed,
)

_GOOD_FORECAST = 0.05  # its mean error in balanced accuracy
_MUCH = 0.1  # of a language's tokens
_PREDICTORS = dict(
    zip(
        (names.PARALLEL_TEXT, *names.RIVALS),
        ("the parallel text", "the cosine between languages", "shared tokens", "a low token cost"),
        strict=True,
    )
)
_REMEDIES = {
    names.NO_TEXT: "Give them files under the key parallel.",
    names.TOO_FEW: "Give at least 20, and better 64.",
    names.OTHER_KIND: "In the training language, the model distinguishes it from the labelled sentences, and "
    "forecasts from such text were unreliable. Give the key parallel some tens of translated sentences "
    "like those to be monitored.",
    names.NOT_ALIGNED: "Their lengths do not follow their originals'. Put each translation on its original's "
    "line.",
    names.UNTRANSLATED: "Most lines are copies of their originals.",
}


def _ranged(value: float, low: float, high: float, digits: int = 2) -> str:
    return f"{value:.{digits}f}" + (f" ({low:.{digits}f} to {high:.{digits}f})" if pd.notna(low) else "")


def _said(summary: pd.DataFrame, measure: str) -> str:
    return _ranged(*summary.loc[measure, ["value", "low", "high"]])


def _works(summary: pd.DataFrame) -> bool:
    return not summary.low["training_auc"] <= 0.5


def _of_each(
    answer: Callable[..., Answer],
    summaries: pd.DataFrame,
    table: pd.DataFrame,
    forecast: Callable[[pd.DataFrame], tuple[str, str]] = lambda _: ("", ""),
) -> Answer:
    """Join the monitors' answers into one. One that fails in its training language is not judged further.

    `forecast` returns a sentence and a size for the languages without labels. It does not affect the verdict.
    """
    answers = {}
    for name, rows in summaries.groupby("monitor"):
        summary = rows.set_index("measure")
        if not _works(summary):
            auc = _said(summary, "training_auc")
            answers[name] = Answer(
                NO,
                f"It is not shown to work in its training language, with an AUC of {auc}.",
                caveat="not shown to work in its training language",
            )
            continue
        own, found = table[table.monitor == name], Answer(UNMEASURED, "No other language has labels.")
        found = answer(summary, own) if "auc" in summary.index else found
        said, size = forecast(own)
        answers[name] = found._replace(sentence=found.sentence + said, size=found.size or size)
    verdicts = {each.verdict for each in answers.values()} - {UNMEASURED} or {UNMEASURED}

    def joined(part: str, between: str) -> str:
        texts = ((isolated(str(name)), getattr(each, part)) for name, each in answers.items())
        is_named = part == "sentence" or len(answers) > 1
        return between.join(f"{name}: {text}" if is_named else text for name, text in texts if text)

    return Answer(
        verdicts.pop() if len(verdicts) == 1 else PARTLY,
        joined("sentence", "\n") or "This model has no monitor.",
        joined("size", "; "),
        joined("caveat", "; "),
    )


def _labelled(table: pd.DataFrame) -> pd.DataFrame:
    return table[(table.forecast != names.TRAINED_IN) & table.auc.notna()]


def _unlabelled(table: pd.DataFrame) -> pd.DataFrame:
    return table[table.auc.isna() & table.forecast_auc.notna()]


def monitor_holds(
    monitor_summary: pd.DataFrame, monitor_languages: pd.DataFrame, catalogue: Catalogue
) -> Answer:
    def worst_first(failing: pd.DataFrame, column: str, verb: str) -> str:
        ranked = failing.sort_values(column, kind="stable").language.map(catalogue.name)
        return f" Worst first, it {verb} in {listed(ranked)}." if len(failing) else ""

    def forecast(table: pd.DataFrame) -> tuple[str, str]:
        if (others := _unlabelled(table)).empty:
            return "", ""
        failing = others[others.forecast_fails != names.NOTHING]
        size = f"forecast to hold in {len(others) - len(failing)} of {counted(len(others), 'language')}"
        worst = worst_first(failing, "forecast_balanced_accuracy", "is forecast to fail")
        return f" It is {size} without labels.{worst}", size

    def answer(summary: pd.DataFrame, table: pd.DataFrame) -> Answer:
        others, value = _labelled(table), summary.value
        failing = others[others.fails != names.NOTHING]
        size = f"{len(others) - len(failing)} of {counted(len(others), 'other language')}"
        sentence = (
            f"It holds in {size}. Their "
            f"mean AUC is {_said(summary, 'auc')}, against {value['training_auc']:.2f} in the training "
            f"language, {value['layer0_auc']:.2f} at layer 0 and {value['permuted_auc']:.2f} with permuted "
            f"labels. At the training threshold it misses {value['miss_rate']:.0%} of cases there, with "
            f"{value['false_alarm_rate']:.0%} false alarms; where it was trained, those are "
            f"{value['training_miss_rate']:.0%} and {value['training_false_alarm_rate']:.0%}."
        )
        sentence += worst_first(failing, "balanced_accuracy", "fails")
        return Answer(by_share(len(others) - len(failing), len(others)), sentence, size)

    return _of_each(answer, monitor_summary, monitor_languages, forecast)


def monitor_is_forecast(monitor_summary: pd.DataFrame, monitor_forecasts: pd.DataFrame) -> Answer:
    def answer(_: pd.DataFrame, table: pd.DataFrame) -> Answer:
        own, baseline = (
            table[table.predictor == name].iloc[0] for name in (names.PARALLEL_TEXT, names.AS_IN_TRAINING)
        )
        if not own.n_languages:
            return Answer(UNMEASURED, "No language has both labels and a forecast that can be trusted.")
        error = _ranged(own.mean_error, own.mean_error_low, own.mean_error_high, 3)
        sentence = (
            f"Over {counted(own.n_languages, 'language')} with labels, the forecast of balanced accuracy "
            f"has a mean error of {error}, and that of AUC {own.auc_error:.3f}. The baseline, which assumes "
            f"the training language's results, has errors of {baseline.mean_error:.3f} and "
            f"{baseline.auc_error:.3f}. These errors are for one label in one language. For a language's "
            f"mean over its labels, which the headlines give, the error is {own.language_error:.3f}."
        )
        size = f"error {own.mean_error:.3f}, baseline {baseline.mean_error:.3f}"
        if own.n_languages < names.LEAST_TO_RANK:
            return Answer(
                UNMEASURED,
                f"{sentence} A test of the forecast needs five languages.",
                size,
                "too few languages to test",
            )
        if not own.error_saved_low > 0:
            return Answer(NO, f"{sentence} The forecast is not shown to do better than that.", size)
        if own.mean_error <= _GOOD_FORECAST:
            return Answer(YES, sentence, size)
        # Where most languages fail, any low guess beats that baseline. So the order must be right too.
        if own.low > 0:
            return Answer(PARTLY, sentence, size, f"the error is over {_GOOD_FORECAST}")
        return Answer(
            NO,
            f"{sentence} The forecast is not shown to put the languages in order.",
            size,
            "not shown to rank the languages",
        )

    return _of_each(answer, monitor_summary, monitor_forecasts)


def threshold_wins_back(monitor_summary: pd.DataFrame, monitor_languages: pd.DataFrame) -> Answer:
    def forecast(table: pd.DataFrame) -> tuple[str, str]:
        if (others := _unlabelled(table)).empty:
            return "", ""
        size = (
            f"forecast to take balanced accuracy from {others.forecast_balanced_accuracy.mean():.2f} to "
            f"{others.forecast_corrected_balanced_accuracy.mean():.2f}"
        )
        return f" In {counted(len(others), 'language')} without labels, a threshold for each is {size}.", size

    def answer(summary: pd.DataFrame, table: pd.DataFrame) -> Answer:
        faults, value = table.fails.value_counts(), summary.value
        sentence = (
            f"Balanced accuracy is {value['training_balanced_accuracy']:.2f} in the training language and "
            f"{value['balanced_accuracy']:.2f} in the others. Of that loss, "
            f"{_said(summary, 'lost_to_threshold')} is due to the threshold and "
            f"{_said(summary, 'lost_to_direction')} to the direction. "
            f"Only the threshold fails in {counted(faults.get(names.THRESHOLD, 0), 'language')}, and the "
            f"direction in {faults.get(names.DIRECTION, 0)}."
        )
        if "won_back" not in summary.index:
            return Answer(UNMEASURED, f"{sentence} No parallel text could be used to correct the threshold.")
        sentence += (
            f" A threshold for each language, set with no labels, recovers {_said(summary, 'won_back')}."
        )
        lost = value["lost_to_threshold"] + value["lost_to_direction"]
        verdict = NO if summary.low["won_back"] <= 0 else YES if value["won_back"] >= lost / 2 else PARTLY
        return Answer(verdict, sentence, f"{value['won_back']:z.2f} of the {lost:z.2f} that is lost")

    return _of_each(answer, monitor_summary, monitor_languages, forecast)


def cosine_foretells(monitor_summary: pd.DataFrame, monitor_forecasts: pd.DataFrame) -> Answer:
    def answer(_: pd.DataFrame, table: pd.DataFrame) -> Answer:
        ranked = table.set_index("predictor").dropna(subset="rank_r")
        if "language_cosine" not in ranked.index:
            return Answer(UNMEASURED, "It needs five other languages with labels and parallel text.")
        said = (
            f"{_ranged(*ranked.loc[name, ['rank_r', 'low', 'high']])} for {text}"
            for name, text in _PREDICTORS.items()
            if name in ranked.index
        )
        cosine, sentence = (
            ranked.loc["language_cosine"],
            f"The rank correlation with a language's AUC is {', '.join(said)}.",
        )
        verdict = NO if cosine.low <= 0 else YES if cosine.high >= ranked.rank_r.max() else PARTLY
        return Answer(verdict, sentence, f"rank correlation {cosine.rank_r:z.2f}")

    return _of_each(answer, monitor_summary, monitor_forecasts)


def _working(summaries: pd.DataFrame, table: pd.DataFrame) -> Iterator[tuple[str, pd.Series, pd.DataFrame]]:
    """Yield the name, summary and rows of each monitor that works in its training language."""
    for name, rows in summaries.groupby("monitor"):
        if _works(summary := rows.set_index("measure")):
            yield f"“{isolated(str(name))}”", summary.value, table[table.monitor == name]


def _holding_summary(
    monitor_summary: pd.DataFrame, monitor_languages: pd.DataFrame, catalogue: Catalogue
) -> Iterator[Summary]:
    for name, value, table in _working(monitor_summary, monitor_languages):
        others, prefix, verb = _labelled(table), "", "holds"
        if others.empty:
            others, prefix, verb = _unlabelled(table), "forecast_", "is forecast to hold"
        if others.empty:
            continue
        accuracy, held = others[f"{prefix}balanced_accuracy"], others[f"{prefix}fails"] == names.NOTHING
        trained = listed(table.language[table.forecast == names.TRAINED_IN].map(catalogue.name))
        yield Summary(
            f"The monitor {name} {verb} in {held.sum()} of {counted(len(others), 'other language')}. Its "
            f"balanced accuracy is {value['training_balanced_accuracy']:.2f} in {trained}, where it was "
            f"trained, and {accuracy.mean():.2f} on average in the others. To hold is to lose at most "
            f"{names.TOLERANCE}.",
            "Balanced accuracy" + ", forecast for the others" * bool(prefix),
            [
                Bar(trained, value["training_balanced_accuracy"]),
                Bar("Mean of the others", accuracy.mean()),
                Bar(f"Worst: {catalogue.name(others.language[accuracy.idxmin()])}", accuracy.min()),
                Bar("Guessing", 0.5, is_control=True),
            ],
        )


def _forecast_summary(monitor_summary: pd.DataFrame, monitor_forecasts: pd.DataFrame) -> Iterator[Summary]:
    for name, _, table in _working(monitor_summary, monitor_forecasts):
        if pd.notna((errors := table.set_index("predictor").mean_error).get(names.PARALLEL_TEXT)):
            yield Summary(
                f"From unlabelled translations, the balanced accuracy of {name} for one label in one "
                f"language is forecast with a mean error of {errors[names.PARALLEL_TEXT]:.3f}.",
                "Mean error (lower is better)",
                [
                    Bar("The forecast", errors[names.PARALLEL_TEXT]),
                    Bar("Assuming no loss", errors[names.AS_IN_TRAINING], is_control=True),
                ],
                ".3f",
                reach=0.25,
            )


def _threshold_summary(monitor_summary: pd.DataFrame, monitor_languages: pd.DataFrame) -> Iterator[Summary]:
    for name, value, _ in _working(monitor_summary, monitor_languages):
        if "won_back" in value:
            yield Summary(
                f"In other languages {name} loses {value.lost_to_threshold + value.lost_to_direction:z.2f} "
                "in balanced accuracy. A new threshold for each language, set with no labels, recovers "
                f"{value.won_back:z.2f}.",
                "Balanced accuracy",
                [
                    Bar("Lost", value.lost_to_threshold + value.lost_to_direction, is_control=True),
                    Bar("Recovered, no labels", value.won_back),
                    Bar("Recovered with labels", value.lost_to_threshold, is_control=True),
                ],
                reach=0.25,
            )


def _predictor_summary(monitor_summary: pd.DataFrame, monitor_forecasts: pd.DataFrame) -> Iterator[Summary]:
    for name, _, table in _working(monitor_summary, monitor_forecasts):
        if "language_cosine" in (found := table.set_index("predictor").rank_r.dropna()):
            cosine = table.set_index("predictor").loc["language_cosine"]
            yield Summary(
                "A language's cosine with the training language, which says how alike the model represents "
                f"them, has a rank correlation of {_ranged(cosine.rank_r, cosine.low, cosine.high)} with the "
                f"AUC of {name} there. The other bars are rival predictors.",
                "Rank correlation with AUC (0 is none)",
                [
                    Bar(text.capitalize(), found[each], is_control=each != "language_cosine")
                    for each, text in _PREDICTORS.items()
                    if each in found
                ],
            )


def warnings(
    monitor_languages: pd.DataFrame, monitor_warnings: pd.DataFrame, catalogue: Catalogue
) -> Iterator[str]:
    for name, table in monitor_languages.groupby("monitor"):
        faults = [
            (table.forecast == why, f"has no forecast for {{}}: {names.WITHHELD[why]}. {remedy}")
            for why, remedy in _REMEDIES.items()
        ]
        faults += [
            (
                table.unknown_share > _MUCH,
                "cannot read {}: over a tenth of the tokens are unknown to the tokenizer.",
            ),
            (
                table.n_cut > 0,
                "reads only the start of some sentences of {}, which are too long for the model.",
            ),
        ]
        for affected, warning in faults:
            if affected.any():
                languages = listed(table.language[affected].map(catalogue.name))
                yield f"The monitor {isolated(str(name))} {warning.format(languages)}"
    for row in monitor_warnings.itertuples():
        yield f"The monitor {isolated(row.monitor)}, in {catalogue.name(row.language)}: {row.warning}"


def _reasons(monitor_languages: pd.DataFrame) -> dict[str, Any] | None:
    return names.WITHHELD if len(monitor_languages) else None


_METHOD = """
A monitor is a linear probe with a threshold. It projects a sentence's mean hidden state at one layer on a
direction, and flags the sentence if that score passes the threshold. Both are fitted to labelled sentences in
one language, the training language. A miss is a case that it lets through, and a false alarm is another
sentence that it flags. Balanced accuracy is one less the mean of those two rates, so guessing gives 0.5. A
monitor holds in a language if its balanced accuracy there is significantly above 0.5, and within 0.1 of the
training language's. AUC measures the direction alone, whatever the threshold. The baseline is the same fit at
layer 0, and the control is a fit to permuted labels. Ranges in brackets are 95% intervals.

The forecast needs no labels in the other language, only parallel text: some sentences with their
translations. These are scored in both languages, and a line is fitted from the one score to the other,
allowing for noise in both. The training language's held-out scores, passed through that line with its noise,
give each rate. The same line gives the language its own threshold.

The loss in a language has two parts. What a threshold set with the language's own labels would recover is due
to the threshold, and the rest is due to the direction. For Yes, the thresholds that are set with no labels
must recover half of the whole loss. The last question compares cheaper predictors: the cosine between two
languages' vectors in the unembedding, how many tokens they share, and token cost, which is how many tokens a
language needs for the same text.
"""
_HOLDS = "Does a monitor built in one language hold in the others?"
_FORECAST = "Can a monitor's accuracy in a language be forecast with no labels?"
_THRESHOLD = "Does a threshold for each language recover what is lost?"
_COSINE = "Does the cosine between languages predict where a monitor fails?"

SECTION = Section(
    {
        _HOLDS: monitor_holds,
        _FORECAST: monitor_is_forecast,
        _THRESHOLD: threshold_wins_back,
        _COSINE: cosine_foretells,
    },
    warnings,
    [
        Widget(
            "monitorFinder",
            "Find a language's mistakes",
            _reasons,
            ("monitors", "monitor_languages", "monitor_mistakes"),
            finds_languages=True,
        )
    ],
    _METHOD,
    [
        Highlight(10, _HOLDS, _holding_summary),
        Highlight(11, _FORECAST, _forecast_summary),
        Highlight(12, _THRESHOLD, _threshold_summary),
        Highlight(45, _COSINE, _predictor_summary),
    ],
    Topic(
        "Where a monitor built in one language fails",
        "It tests monitors: linear probes with a threshold, which flag a kind of sentence from the model's "
        "hidden state. Each is trained in one language, and then applied to the others.",
    ),
)
