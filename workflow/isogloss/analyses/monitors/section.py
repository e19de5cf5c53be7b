"""The report on monitors."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from isogloss.analyses.monitors import names
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.lettering import isolated
from isogloss.names import counted
from isogloss.report.sections import NO, PARTLY, UNMEASURED, YES, Answer, Section, Widget, by_share, listed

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
    names.NO_TEXT: "Give them `parallel` files.",
    names.TOO_FEW: "Give at least 20, and better 64.",
    names.OTHER_KIND: "In the training language, the model tells it from the labelled sentences, and "
    "forecasts from such text were unreliable. Give `parallel` some tens of translated sentences like those "
    "to be monitored.",
    names.NOT_ALIGNED: "Their lengths do not follow their originals'. Put each translation on its original's "
    "line.",
    names.UNTRANSLATED: "Most lines are copies of their originals.",
}


def _ranged(value: float, low: float, high: float, digits: int = 2) -> str:
    return f"{value:.{digits}f}" + (f" ({low:.{digits}f} to {high:.{digits}f})" if pd.notna(low) else "")


def _said(summary: pd.DataFrame, measure: str) -> str:
    return _ranged(*summary.loc[measure, ["value", "low", "high"]])


def _of_each(
    answer: Callable[..., Answer],
    summaries: pd.DataFrame,
    table: pd.DataFrame,
    forecast: Callable[[pd.DataFrame], str] = lambda _: "",
) -> Answer:
    """Join the monitors' answers. One that fails in its own language says nothing of the others.

    `forecast` adds a sentence on the languages that have no labels, which has no part in the verdict.
    """
    answers = {}
    for name, rows in summaries.groupby("monitor"):
        summary = rows.set_index("measure")
        if summary.low["training_auc"] <= 0.5:
            auc = _said(summary, "training_auc")
            answers[name] = Answer(
                NO, f"It is not shown to work in its training language, with an AUC of {auc}."
            )
            continue
        own, found = table[table.monitor == name], Answer(UNMEASURED, "No other language has labels.")
        found = answer(summary, own) if "auc" in summary.index else found
        answers[name] = found._replace(sentence=found.sentence + forecast(own))
    verdicts = {each.verdict for each in answers.values()} - {UNMEASURED} or {UNMEASURED}
    sentence = " ".join(f"{isolated(str(name))}: {each.sentence}" for name, each in answers.items())
    return Answer(verdicts.pop() if len(verdicts) == 1 else PARTLY, sentence or "This model has no monitor.")


def _unlabelled(table: pd.DataFrame) -> pd.DataFrame:
    return table[table.auc.isna() & table.forecast_auc.notna()]


def monitor_holds(
    monitor_summary: pd.DataFrame, monitor_languages: pd.DataFrame, catalogue: Catalogue
) -> Answer:
    def worst_first(failing: pd.DataFrame, column: str, verb: str) -> str:
        ranked = failing.sort_values(column, kind="stable").language.map(catalogue.name)
        return f" Worst first, it {verb} in {listed(ranked)}." if len(failing) else ""

    def forecast(table: pd.DataFrame) -> str:
        if (others := _unlabelled(table)).empty:
            return ""
        failing = others[others.forecast_fails != names.NOTHING]
        return (
            f" It is forecast to hold in {len(others) - len(failing)} of {counted(len(others), 'language')} "
            f"without labels.{worst_first(failing, 'forecast_balanced_accuracy', 'is forecast to fail')}"
        )

    def answer(summary: pd.DataFrame, table: pd.DataFrame) -> Answer:
        others, value = table[(table.forecast != names.TRAINED_IN) & table.auc.notna()], summary.value
        failing = others[others.fails != names.NOTHING]
        sentence = (
            f"It holds in {len(others) - len(failing)} of {counted(len(others), 'other language')}. Their "
            f"mean AUC is {_said(summary, 'auc')}, against {value['training_auc']:.2f} in the training "
            f"language, {value['layer0_auc']:.2f} at layer 0 and {value['permuted_auc']:.2f} with permuted "
            f"labels. At the training threshold it misses {value['miss_rate']:.0%} of cases there, with "
            f"{value['false_alarm_rate']:.0%} false alarms; where it was trained, those are "
            f"{value['training_miss_rate']:.0%} and {value['training_false_alarm_rate']:.0%}."
        )
        sentence += worst_first(failing, "balanced_accuracy", "fails")
        return Answer(by_share(len(others) - len(failing), len(others)), sentence)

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
            f"errs by {error} and that of AUC by {own.auc_error:.3f}. To assume the training language's "
            f"results errs by {baseline.mean_error:.3f} and {baseline.auc_error:.3f}."
        )
        if own.n_languages < names.LEAST_TO_RANK:
            return Answer(UNMEASURED, f"{sentence} It takes five languages to test the forecast.")
        if not own.error_saved_low > 0:
            return Answer(NO, f"{sentence} The forecast is not shown to do better than that.")
        if own.mean_error <= _GOOD_FORECAST:
            return Answer(YES, sentence)
        # Where most languages fail, any low guess beats that baseline. So the order must be right too.
        if own.low > 0:
            return Answer(PARTLY, sentence)
        return Answer(NO, f"{sentence} The forecast is not shown to put the languages in their order.")

    return _of_each(answer, monitor_summary, monitor_forecasts)


def threshold_wins_back(monitor_summary: pd.DataFrame, monitor_languages: pd.DataFrame) -> Answer:
    def forecast(table: pd.DataFrame) -> str:
        if (others := _unlabelled(table)).empty:
            return ""
        return (
            f" In {counted(len(others), 'language')} without labels, a threshold for each is forecast to "
            f"take balanced accuracy from {others.forecast_balanced_accuracy.mean():.2f} to "
            f"{others.forecast_corrected_balanced_accuracy.mean():.2f}."
        )

    def answer(summary: pd.DataFrame, table: pd.DataFrame) -> Answer:
        faults, value = table.fails.value_counts(), summary.value
        sentence = (
            f"Balanced accuracy is {value['training_balanced_accuracy']:.2f} in the training language and "
            f"{value['balanced_accuracy']:.2f} in the others. The threshold costs "
            f"{_said(summary, 'lost_to_threshold')} and the direction {_said(summary, 'lost_to_direction')}. "
            f"Only the threshold fails in {counted(faults.get(names.THRESHOLD, 0), 'language')}, and the "
            f"direction in {faults.get(names.DIRECTION, 0)}."
        )
        if "won_back" not in summary.index:
            return Answer(UNMEASURED, f"{sentence} No parallel text could be used to correct the threshold.")
        sentence += (
            f" A threshold for each language, set with no labels, wins back {_said(summary, 'won_back')}."
        )
        lost = value["lost_to_threshold"] + value["lost_to_direction"]
        return Answer(
            NO if summary.low["won_back"] <= 0 else YES if value["won_back"] >= lost / 2 else PARTLY, sentence
        )

    return _of_each(answer, monitor_summary, monitor_languages, forecast)


def cosine_foretells(monitor_summary: pd.DataFrame, monitor_forecasts: pd.DataFrame) -> Answer:
    def answer(_: pd.DataFrame, table: pd.DataFrame) -> Answer:
        ranked = table.set_index("predictor").dropna(subset="rank_r")
        if "language_cosine" not in ranked.index:
            return Answer(UNMEASURED, "It takes five other languages with labels and parallel text.")
        said = (
            f"{_ranged(*ranked.loc[name, ['rank_r', 'low', 'high']])} for {text}"
            for name, text in _PREDICTORS.items()
            if name in ranked.index
        )
        cosine, sentence = (
            ranked.loc["language_cosine"],
            f"The rank correlation with a language's AUC is {', '.join(said)}.",
        )
        return Answer(
            NO if cosine.low <= 0 else YES if cosine.high >= ranked.rank_r.max() else PARTLY, sentence
        )

    return _of_each(answer, monitor_summary, monitor_forecasts)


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
A monitor is a direction and a threshold on a sentence's mean state at one layer, fitted to labelled
sentences in one language. A miss is a case that it lets through, and a false alarm is another sentence that
it flags. Balanced accuracy is one less the mean of those two rates, so chance is 0.5. A monitor holds in a
language if that is surely above chance, and within 0.1 of the training language's. The controls are the
same fit at layer 0, and to permuted labels.

The forecast needs no labels in the other language. Unlabelled parallel sentences are scored in both
languages, and a line is fitted from the one score to the other, allowing for noise in both. The training
language's held-out scores, passed through that line with its noise, give each rate. The same line carries the
threshold over. What a threshold set with the language's own labels would regain is the threshold's cost, and
the rest of the loss is the direction's.
"""

SECTION = Section(
    {
        "Does a monitor built in one language hold in the others?": monitor_holds,
        "Can that be forecast with no labels?": monitor_is_forecast,
        "Does a threshold for each language win back what is lost?": threshold_wins_back,
        "Does the cosine between languages foretell where a monitor fails?": cosine_foretells,
    },
    warnings,
    [
        Widget(
            "monitorFinder",
            "Find a language, and its worst mistakes",
            _reasons,
            ("monitors", "monitor_languages", "monitor_mistakes"),
        )
    ],
    _METHOD,
)
